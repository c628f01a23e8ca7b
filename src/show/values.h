/* Readers of the plain kinds of value. Each comment names the type of the field. */
#pragma once

#include "base/clock.h"
#include "show/keys.h"

#define ANY_DISTANCE .min = -LIMIT_DISTANCE, .max = LIMIT_DISTANCE
#define MIN_PERIOD_SECONDS ((double)LIMIT_MIN_PERIOD_USEC / USEC_PER_SEC)

ValueReader read_node;      /* const Node *, to be read later */
ValueReader read_subgroup;  /* the struct that the key's table fills */
ValueReader read_name_node; /* const Node *: a name, to be looked up later */
ValueReader read_bool;      /* bool */
ValueReader read_string;    /* Name */
ValueReader read_word;      /* an enum, from the key's words */
ValueReader read_color;     /* Color */

/* These keep within the key's min and max. */
ValueReader read_double;  /* double */
ValueReader read_float;   /* float */
ValueReader read_int;     /* int */
ValueReader read_int64;   /* int64_t */
ValueReader read_seconds; /* int64_t, in microseconds */
ValueReader read_range;   /* Range */
ValueReader read_point;   /* Point */
ValueReader read_size;    /* Size; one number is a square */
ValueReader read_extent;  /* Extent; one number is a square */
ValueReader read_box;     /* Box; min bounds its width and height */

ValueReader read_strings; /* const char *const *: NULL-terminated, at least one, not kept */
ValueReader read_rows;    /* the same, of ASCII letters and all one length */

ValueReader read_scene_name; /* int, an index in Show.scenes */

/* A list of exactly `count` floats. `shape` is how to write it, for the message. */
bool read_floats(Loader *loader, const Node *node, const Key *key, const char *shape,
                 float *numbers, int count);
/* The letter that a member of `palette` or `tiles` defines, or 0 after reporting it. */
int read_letter(Loader *loader, const Node *member);
/* Checks that a group such as `palette` defines every letter in a node that read_rows accepted. */
bool check_letters(Loader *loader, const Node *rows, const Node *legend, const char *legend_name);
