/* The shipped shows that a draft can start from. */
#pragma once

#include "editor/workspace.h"

/* Each has its `name`, and `about`: the first paragraph of its file. */
json_object *templates_list(const Workspace *workspace);
Tree *templates_read(const Workspace *workspace, const char *name, GError **error);
/* A few seconds of it, as the draft's process gives them. They are made once. Any thread. */
json_object *templates_strip(const Workspace *workspace, const char *name, GError **error);
