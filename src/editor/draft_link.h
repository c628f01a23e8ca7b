/*
 * The console's side of diorama-draft, the process that plays and checks the draft. It starts when
 * it is asked something. Any thread.
 */
#pragma once

#include "base/json_text.h"

typedef struct DraftLink DraftLink;

DraftLink *draft_link_new(const char *folder);
void draft_link_free(DraftLink *link);

/* The folder is changed between these two. `content` names what it then holds. */
void draft_link_begin_change(DraftLink *link);
void draft_link_end_change(DraftLink *link, const char *content);

/* `method` is one of draft_service.c's. A JPEG that comes with the answer is its `picture`. */
json_object *draft_link_ask(DraftLink *link, const char *method, json_object *request,
                            GError **error);
/* Ends the process if it has not been asked anything for a while. Never waits. */
void draft_link_rest(DraftLink *link);
