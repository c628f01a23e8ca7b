/*
 * A helper is a process that does risky work for us, one request at a time, under a memory cap. It
 * starts at the first request and again whenever it has died, so a request must say all that is
 * needed to answer it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One thread uses it at a time. */
typedef struct Helper Helper;

/* `program` is a string constant: the name of one of our own programs. */
Helper *helper_new(const char *program);
/* Ends the process. */
void helper_free(Helper *helper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Helper, helper_free)

/* Takes `fd`, which each of its processes from now on finds open as HELPER_SHARED_FD. */
void helper_share_file(Helper *helper, int fd);
#define HELPER_SHARED_FD 3

/* Gives the process the priority of the calling thread, if that is lower than its own. */
void helper_share_priority(const Helper *helper);

typedef struct {
    const char *name;
    GVariant *arguments; /* taken, if it is floating */
    const char *reply_type;
    int megabytes, seconds; /* that the helper may use */
} HelperRequest;

typedef struct {
    GVariant *value;
    void *data; /* pixels or samples, from g_malloc; may be NULL */
    size_t data_size;
} HelperReply;

void helper_reply_finish(HelperReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HelperReply, helper_reply_finish)

/*
 * Waits for the answer. An error is either the helper's own, word for word, or is in HELPER_LOST
 * and gives only the cause: the helper could not start, kept dying, or ran out of time.
 */
bool helper_call(Helper *helper, HelperRequest request, HelperReply *reply, GError **error);
#define HELPER_LOST g_quark_from_static_string("helper-lost")

/* The helper's side. */
typedef struct {
    const char *name, *argument_type;
    /* `reply->value` may be floating, or left NULL for "()". */
    bool (*answer)(void *state, GVariant *arguments, HelperReply *reply, GError **error);
} HelperMethod;

/* Answers requests on standard input until it closes. Returns the exit status. */
int helper_serve(const HelperMethod *methods, size_t count, void *state);
