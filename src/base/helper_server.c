#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/helper_wire.h"

/* Sanitizers reserve terabytes. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS_MEMORY false
#else
#define CAPS_MEMORY true
#endif

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(value, limit.rlim_max);
    setrlimit(resource, &limit);
}

static void prepare_process(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    set_limit(RLIMIT_CORE, 0);
    /* Left to adapt, malloc would keep the room of the largest picture for good. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    /* Where memory runs out all the same, the kernel is to take this process and not the show. */
    g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0,
                             NULL);
}

static bool answer(const HelperMethod *methods, size_t count, void *state, const char *name,
                   GVariant *arguments, HelperReply *reply, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(methods[i].name, name) &&
            g_variant_is_of_type(arguments, G_VARIANT_TYPE(methods[i].argument_type)))
            return methods[i].answer(state, arguments, reply, error);
    }
    return error_set(error, "the helper is from another version of Diorama; restart it");
}

int helper_serve(const HelperMethod *methods, size_t count, void *state)
{
    if (isatty(STDIN_FILENO)) {
        fputs("This program is started by diorama.\n", stderr);
        return EXIT_FAILURE;
    }
    prepare_process();
    for (int megabytes = 0;;) {
        g_auto(HelperReply) request = {0};
        WireHeader header;
        if (!wire_receive(STDIN_FILENO, &header, &request))
            return EXIT_SUCCESS;
        if (CAPS_MEMORY && header.megabytes != megabytes)
            set_limit(RLIMIT_DATA, (rlim_t)header.megabytes << 20);
        megabytes = header.megabytes;
        /* The caller ends a runaway sooner, unless it has itself been killed. */
        alarm(2 * header.seconds);
        g_autoptr(GError) error = NULL;
        g_auto(HelperReply) reply = {0};
        answer(methods, count, state, header.name, request.value, &reply, &error);
        alarm(0);
        reply.value = g_variant_take_ref(error ? g_variant_new_bytestring(error->message) : reply.value ?: g_variant_new("()"));
        if (!wire_send(STDIN_FILENO, error ? (WireHeader){.name = WIRE_REFUSAL} : (WireHeader){0},
                       &reply))
            return EXIT_SUCCESS;
    }
}
