/* diorama-sound: the helper that decodes sound files. sound/stream.c asks the questions. */
#include "base/error.h"
#include "base/file.h"
#include "base/helper.h"
#include "sound/decoder.h"

typedef struct {
    SoundDecoder *decoder;
    uint64_t version; /* of the file, when it was opened */
} OpenFile;

static void open_file_free(void *data)
{
    OpenFile *const file = data;
    sound_decoder_free(file->decoder);
    g_free(file);
}

static int read_frames(SoundDecoder *decoder, int count, HelperReply *reply)
{
    reply->data = g_new(SoundFrame, count);
    count = sound_decoder_read(decoder, reply->data, count);
    reply->data_size = count * sizeof(SoundFrame);
    return count;
}

static bool answer_load(void *files G_GNUC_UNUSED, GVariant *arguments, HelperReply *reply,
                        GError **error)
{
    const char *path;
    int max_frames;
    g_variant_get(arguments, "(^&ayi)", &path, &max_frames);
    g_autoptr(SoundDecoder) decoder = sound_decoder_new(path, false, error);
    if (!decoder)
        return false;
    /* The length in a header can be a guess. */
    if (sound_decoder_seconds(decoder) * SOUND_RATE_HZ <= max_frames &&
        read_frames(decoder, max_frames + 1, reply) > max_frames)
        reply->data_size = 0;
    return true;
}

static bool answer_read(void *files, GVariant *arguments, HelperReply *reply, GError **error)
{
    unsigned stream;
    const char *path;
    gboolean loop, may_begin;
    int count;
    g_variant_get(arguments, "(u^&aybbi)", &stream, &path, &loop, &may_begin, &count);
    const uint64_t version = file_version(path);
    OpenFile *file = g_hash_table_lookup(files, GUINT_TO_POINTER(stream));
    /* A file that is only removed can still be read. */
    if (!file || (version && version != file->version)) {
        if (!may_begin)
            return true;
        SoundDecoder *const decoder = sound_decoder_new(path, loop, error);
        if (!decoder)
            return false;
        file = g_memdup2(&(OpenFile){decoder, version}, sizeof *file);
        g_hash_table_insert(files, GUINT_TO_POINTER(stream), file);
    }
    return read_frames(file->decoder, count, reply) == count || !loop ||
           error_set(error, "%s: can no longer be read", path);
}

static bool answer_close(void *files, GVariant *arguments, HelperReply *reply G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    g_hash_table_remove(files, GUINT_TO_POINTER(g_variant_get_uint32(arguments)));
    return true;
}

int main(void)
{
    static const HelperMethod methods[] = {
        {"load", "(ayi)", answer_load},
        {"read", "(uaybbi)", answer_read},
        {"close", "u", answer_close},
    };
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, open_file_free);
    return helper_serve(methods, G_N_ELEMENTS(methods), files);
}
