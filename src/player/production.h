/* A show with its art baked for one panel and its sounds decoded: all the slow work, done. */
#pragma once

#include "show/show.h"

typedef struct Production Production;

/* Any thread. Refers to `show`. Returns NULL exactly when it adds to `problems`. */
Production *production_new(Show *show, Panel panel, Problems *problems);
/* Any thread. */
void production_free(Production *production);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Production, production_free)

Show *production_show(const Production *production);
Panel production_panel(const Production *production);
