/* The mistakes found in a show, each as "file:line: what is wrong, what would be right". */
#pragma once

#include <glib.h>

typedef struct {
    const char *file; /* NULL: the message names it */
    int line;         /* 0: the file as a whole */
} Origin;

/* An array of strings, in order of file and line. */
typedef GPtrArray Problems;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problems, g_ptr_array_unref)

Problems *problems_new(void);
/* A repeat of an earlier one is left out. */
void problems_add(Problems *problems, Origin origin, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* One a line, on standard error. */
void problems_print(const Problems *problems);
/* The first `most`, one a line, and how many more there are. NULL if there are none. */
char *problems_join(const Problems *problems, unsigned most);
