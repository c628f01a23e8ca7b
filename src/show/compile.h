/* From the texts of a show's files to the show. */
#pragma once

#include "show/loader.h"

/* Takes in one file, whose entries replace earlier ones of the same name. A NUL follows `bytes`. */
void compile_add(Loader *loader, const char *path, const char *bytes, size_t size);
/* Completes loader->show, which is valid if no mistake was counted. `path` is the first file's. */
void compile_finish(Loader *loader, const char *path);
