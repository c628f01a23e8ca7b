#include "video/remote.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

#define PROGRAM "diorama-video"
/* Enough for 4K at ten bits. The art budget is what keeps a show within a small board. */
#define HELPER_MEGABYTES 1024
#define PROOF_SECONDS 1800
#define READ_SECONDS 60

Helper *video_helper_new(void)
{
    return helper_new(PROGRAM);
}

typedef struct {
    const char *name;
    const void *order;
    size_t order_bytes;
    void *answer;
    size_t answer_bytes; /* the most that there may be */
    int seconds;
} Question;

static void explain_loss(const char *path, GError **error)
{
    g_autofree char *program = file_find_program(PROGRAM);
    if (access(program, X_OK) == 0) {
        g_prefix_error(error, "%s: ", path);
        return;
    }
    g_clear_error(error);
    error_set(error, "%s: needs the package " PROGRAM "; run \"sudo apt install " PROGRAM "\"",
              path);
}

/* Returns the bytes of the answer, or -1. */
static ssize_t ask(Helper *helper, const char *path, Question question, GError **error)
{
    GVariant *const order =
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, question.order, question.order_bytes, 1);
    const HelperRequest request = {question.name, g_variant_new("(^ay@ay)", path, order), "()",
                                   HELPER_MEGABYTES, question.seconds ?: READ_SECONDS};
    g_auto(HelperReply) reply = {0};
    if (!helper_call(helper, request, &reply, error)) {
        if (error && (*error)->domain == HELPER_LOST)
            explain_loss(path, error);
        return -1;
    }
    const size_t bytes = MIN(reply.data_size, question.answer_bytes);
    if (bytes)
        memcpy(question.answer, reply.data, bytes);
    return (ssize_t)bytes;
}

bool video_probe(Helper *helper, const char *path, VideoHeader *header, GError **error)
{
    const Question question = {"probe", .answer = header, .answer_bytes = sizeof *header};
    return ask(helper, path, question, error) >= 0;
}

bool video_prove(Helper *helper, const char *path, VideoHeader *header, GError **error)
{
    const Question question = {"prove", .answer = header, .answer_bytes = sizeof *header,
                               .seconds = PROOF_SECONDS};
    return ask(helper, path, question, error) >= 0;
}

bool video_decode_frame(Helper *helper, const char *path, const FrameOrder *order,
                        FrameReceipt *receipt, GError **error)
{
    const Question question = {"frame", order, sizeof *order, receipt,
                               .answer_bytes = sizeof *receipt};
    return ask(helper, path, question, error) >= 0;
}

bool video_probe_sound(Helper *helper, const char *path, int64_t *length_usec, GError **error)
{
    *length_usec = 0;
    const Question question = {"probe sound", .answer = length_usec,
                               .answer_bytes = sizeof *length_usec};
    return ask(helper, path, question, error) >= 0;
}

int video_decode_sound(Helper *helper, const char *path, SoundOrder order, SoundFrame *frames,
                       GError **error)
{
    const size_t wanted_bytes = order.count * sizeof *frames;
    const Question question = {"sound", &order, sizeof order, frames, .answer_bytes = wanted_bytes};
    memset(frames, 0, wanted_bytes);
    const ssize_t bytes = ask(helper, path, question, error);
    return bytes < 0 ? -1 : (int)(bytes / sizeof *frames);
}
