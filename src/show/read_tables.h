/* The show's tables, and which of their columns it reads. */
#pragma once

#include "show/loader.h"
#include "table/follower.h"

/* Fills in Show.tables from the loader's catalog. One that cannot be read has no `first`. */
void read_tables(Loader *loader);

/* Keeps a table as it was first read: a change to its file then takes a reload. */
void tables_freeze(Loader *loader, int table);

/* Whether it has a column that is typed so, in any letter case. */
bool tables_have_column(const Loader *loader, int table, const char *typed);
/* Whether its columns are not known, as it has no header yet or could not be read. */
bool tables_lack_header(const Loader *loader, int table);
void tables_offer_columns(const Loader *loader, int table, Choices *choices);

/* Notes that the show reads a column. */
void tables_use_column(Loader *loader, int table, const char *typed, bool as_number);

/* Once every formula has been read: each table must have what they read. */
void tables_check(Loader *loader);
