#include "sound/stream.h"

#include <stdatomic.h>
#include <string.h>

#define HELPER_MEGABYTES 64
#define LOAD_SECONDS 60
#define READ_SECONDS 5
#define FRAMES_PER_REQUEST (SOUND_RATE_HZ / 20)

struct SoundStream {
    Helper *helper;
    char *path;
    unsigned id;
    bool loop, begun;
    HelperReply block;
    size_t used_bytes;
};

Helper *sound_helper_new(void)
{
    return helper_new("diorama-sound");
}

static bool ask(Helper *helper, const char *path, HelperRequest request, HelperReply *reply,
                GError **error)
{
    request.reply_type = "()";
    request.megabytes = HELPER_MEGABYTES;
    if (helper_call(helper, request, reply, error))
        return true;
    if (error && (*error)->domain == HELPER_LOST)
        g_prefix_error(error, "%s: ", path);
    return false;
}

bool sound_helper_load(Helper *helper, const char *path, int max_frames, SoundFrame **frames,
                       int *count, GError **error)
{
    g_auto(HelperReply) reply = {0};
    const HelperRequest request = {"load", g_variant_new("(^ayi)", path, max_frames),
                                   .seconds = LOAD_SECONDS};
    if (!ask(helper, path, request, &reply, error))
        return false;
    *frames = g_steal_pointer(&reply.data);
    *count = (int)(reply.data_size / sizeof(SoundFrame));
    return true;
}

SoundStream *sound_stream_new(Helper *helper, const char *path, bool loop)
{
    static atomic_uint streams_made;
    SoundStream *const stream = g_new(SoundStream, 1);
    *stream =
        (SoundStream){.helper = helper, .path = g_strdup(path), .id = streams_made++, .loop = loop};
    return stream;
}

void sound_stream_free(SoundStream *stream)
{
    if (!stream)
        return;
    helper_reply_finish(&stream->block);
    g_auto(HelperReply) reply = {0};
    if (stream->begun)
        ask(stream->helper, stream->path,
            (HelperRequest){"close", g_variant_new_uint32(stream->id), .seconds = READ_SECONDS},
            &reply, NULL);
    g_free(stream->path);
    g_free(stream);
}

static bool fetch_block(SoundStream *stream, GError **error)
{
    helper_reply_finish(&stream->block);
    stream->block.data_size = stream->used_bytes = 0;
    GVariant *const arguments = g_variant_new("(u^aybbi)", stream->id, stream->path, stream->loop,
                                              stream->loop || !stream->begun, FRAMES_PER_REQUEST);
    stream->begun = true;
    return ask(stream->helper, stream->path,
               (HelperRequest){"read", arguments, .seconds = READ_SECONDS}, &stream->block,
               error) &&
           stream->block.data_size > 0;
}

int sound_stream_read(SoundStream *stream, SoundFrame *frames, int count, GError **error)
{
    const size_t wanted = count * sizeof *frames;
    size_t done = 0;
    while (done < wanted &&
           (stream->used_bytes < stream->block.data_size || fetch_block(stream, error))) {
        const size_t part = MIN(wanted - done, stream->block.data_size - stream->used_bytes);
        memcpy((char *)frames + done, (char *)stream->block.data + stream->used_bytes, part);
        stream->used_bytes += part;
        done += part;
    }
    return (int)(done / sizeof *frames);
}
