#include "sound/sample_file.h"

#include <errno.h>
#include <fcntl.h>
#include <mpg123.h>
#include <sndfile.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fence.h"
#include "base/file_name.h"
#include "video/remote.h"

#define CUT_SHORT "is cut short; copy it again"
/* Some programs count a header in its own length, or strip a tag and leave the length be. */
#define SPARE_BYTES 256
/* Those that write to a pipe put a length past this, for "unknown". */
#define UNKNOWN_LENGTH 0x7f000000
#define HEAD_BYTES 4096

enum {
    OGG_FLAGS_AT = 5,
    OGG_SERIAL_AT = 14,
    OGG_HEADER_BYTES = 27,
    OGG_LAST_PAGE = 4
};
enum {
    OGG_TAIL_BYTES = 128 << 10
}; /* two of the largest pages */
enum {
    ID3_HEADER_BYTES = 10,
    XING_WITHIN_BYTES = 64,
    XING_HAS_FRAMES = 1,
    XING_HAS_BYTES = 2
};

struct SampleFile {
    int fd;
    off_t size;
    SF_INFO info;
    /* One of these. libsndfile ends an MP3 with no index where it guessed that it would. */
    SNDFILE *sndfile;
    mpg123_handle *mpeg;
    char *aac_path; /* read through diorama-video */
    int64_t aac_position, aac_frames;
};

static const char *const aac_endings[] = {"m4a", "m4b", "aac", NULL};
/* Slow to start, so every file shares one, for as long as this process lasts. */
static Helper *aac_helper;

static uint32_t big_endian_at(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static bool falls_short(const SampleFile *file, uint32_t claimed_bytes)
{
    return claimed_bytes < UNKNOWN_LENGTH && claimed_bytes > file->size + SPARE_BYTES;
}

static bool is_whole_ogg_page(const uint8_t *page, size_t room)
{
    if (memcmp(page, "OggS", 4) != 0)
        return false;
    const size_t segments = page[OGG_HEADER_BYTES - 1];
    size_t length = OGG_HEADER_BYTES + segments;
    for (size_t i = 0; i < segments && length <= room; i++)
        length += page[OGG_HEADER_BYTES + i];
    return length <= room;
}

static const char *find_ogg_fault(const SampleFile *file, const uint8_t *head)
{
    g_autofree uint8_t *tail = g_malloc(OGG_TAIL_BYTES);
    const ssize_t length =
        pread(file->fd, tail, OGG_TAIL_BYTES, MAX(0, file->size - OGG_TAIL_BYTES));
    for (ssize_t at = length - OGG_HEADER_BYTES; at >= 0; at--) {
        if (!is_whole_ogg_page(tail + at, length - at))
            continue;
        if (!memmem(head, HEAD_BYTES, tail + at + OGG_SERIAL_AT, sizeof(uint32_t)))
            return "is several sounds joined end to end, and only the first would play; export it "
                   "again as one";
        return tail[at + OGG_FLAGS_AT] & OGG_LAST_PAGE ? NULL : CUT_SHORT;
    }
    return CUT_SHORT;
}

/* Only an index, in the first frame, tells how long an MP3 should be. */
static bool is_mpeg_cut_short(const SampleFile *file, const uint8_t *head)
{
    const bool tagged = memcmp(head, "ID3", 3) == 0;
    const off_t start =
        tagged ? ID3_HEADER_BYTES + (head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]) : 0;
    uint8_t frame[XING_WITHIN_BYTES + 16] = {0};
    if (pread(file->fd, frame, sizeof frame, start) < 0)
        return true;
    const uint8_t *index =
        memmem(frame, XING_WITHIN_BYTES, "Xing", 4) ?: memmem(frame, XING_WITHIN_BYTES, "Info", 4);
    const uint32_t flags = index ? big_endian_at(index + 4) : 0;
    return (flags & XING_HAS_BYTES) &&
           falls_short(file, big_endian_at(index + (flags & XING_HAS_FRAMES ? 12 : 8)));
}

static bool reaches_last_frame(const SampleFile *file)
{
    g_autofree float *frame = g_new(float, file->info.channels);
    return sf_seek(file->sndfile, file->info.frames - 1, SEEK_SET) >= 0 &&
           sf_readf_float(file->sndfile, frame, 1) == 1 && sf_seek(file->sndfile, 0, SEEK_SET) == 0;
}

/* libsndfile plays whatever is left of such files without complaint. */
static const char *find_fault(const SampleFile *file)
{
    uint8_t head[HEAD_BYTES] = {0};
    if (pread(file->fd, head, sizeof head, 0) < 0)
        return g_strerror(errno);
    const uint32_t length = big_endian_at(head + 4);
    switch (file->info.format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
    case SF_FORMAT_AIFF:
        return falls_short(file, memcmp(head, "RIFF", 4) ? length : GUINT32_SWAP_LE_BE(length))
                   ? CUT_SHORT
                   : NULL;
    case SF_FORMAT_OGG:
        return find_ogg_fault(file, head);
    case SF_FORMAT_MPEG:
        return is_mpeg_cut_short(file, head) ? CUT_SHORT : NULL;
    case SF_FORMAT_FLAC:
        return file->info.frames == SF_COUNT_MAX || reaches_last_frame(file) ? NULL : CUT_SHORT;
    default:
        return NULL;
    }
}

static bool switch_to_mpg123(SampleFile *file)
{
    g_clear_pointer(&file->sndfile, sf_close);
    file->mpeg = mpg123_new(NULL, NULL);
    /* Files that were joined end to end may differ in rate, so all is brought to the first's. */
    return file->mpeg && lseek(file->fd, 0, SEEK_SET) == 0 &&
           mpg123_param(file->mpeg, MPG123_ADD_FLAGS, MPG123_QUIET, 0) == MPG123_OK &&
           mpg123_param(file->mpeg, MPG123_FORCE_RATE, file->info.samplerate, 0) == MPG123_OK &&
           mpg123_format_none(file->mpeg) == MPG123_OK &&
           mpg123_format(file->mpeg, file->info.samplerate,
                         file->info.channels == 1 ? MPG123_MONO : MPG123_STEREO,
                         MPG123_ENC_FLOAT_32) == MPG123_OK &&
           mpg123_open_fd(file->mpeg, file->fd) == MPG123_OK;
}

static const char *open_file(SampleFile *file, const char *path)
{
    static const char unknown[] = "is not a sound that can be played; save it as WAV, Ogg or MP3";
    struct stat status;
    if (!fence_allows(path))
        return FENCE_REASON;
    file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return g_strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "is not a file";
    file->size = status.st_size;
    /* It closes the descriptor even if it fails. */
    file->sndfile = sf_open_fd(fcntl(file->fd, F_DUPFD_CLOEXEC, 0), SFM_READ, &file->info, true);
    const char *fault = file->sndfile ? find_fault(file) : unknown;
    if (fault || (file->info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG)
        return fault;
    return switch_to_mpg123(file) ? NULL : unknown;
}

static bool open_aac(SampleFile *file, const char *path, GError **error)
{
    aac_helper = aac_helper ?: video_helper_new();
    int64_t length_usec;
    if (!video_probe_sound(aac_helper, path, &length_usec, error))
        return false;
    file->aac_path = g_strdup(path);
    file->aac_frames = sound_frames_in(length_usec + 1);
    file->info = (SF_INFO){.frames = file->aac_frames, .samplerate = SOUND_RATE_HZ, .channels = 2};
    return true;
}

/* Its last packet is padded, so the length in the file is what ends it. */
static int read_aac(SampleFile *file, float *samples, int frame_count)
{
    const SoundOrder order = {file->aac_position,
                              (int)MIN(frame_count, file->aac_frames - file->aac_position)};
    g_autofree SoundFrame *frames = g_new(SoundFrame, frame_count);
    const int count = video_decode_sound(aac_helper, file->aac_path, order, frames, NULL);
    for (int i = 0; i < count; i++) {
        *samples++ = frames[i].left / -(float)INT16_MIN;
        *samples++ = frames[i].right / -(float)INT16_MIN;
    }
    file->aac_position += MAX(count, 0);
    return MAX(count, 0);
}

SampleFile *sample_file_open(const char *path, SampleFormat *format, GError **error)
{
    g_autoptr(SampleFile) file = g_new0(SampleFile, 1);
    const char *fault = open_file(file, path);
    if (fault && !file->sndfile &&
        (file_name_has_ending(path, aac_endings) || file_name_is_video(path))) {
        if (!open_aac(file, path, error))
            return NULL;
    } else if (fault) {
        error_set(error, "%s: %s", path, fault);
        return NULL;
    }
    *format = (SampleFormat){file->info.samplerate, file->info.channels,
                             (double)file->info.frames / file->info.samplerate};
    return g_steal_pointer(&file);
}

void sample_file_free(SampleFile *file)
{
    if (!file)
        return;
    g_clear_pointer(&file->sndfile, sf_close);
    g_clear_pointer(&file->mpeg, mpg123_delete);
    g_free(file->aac_path);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file);
}

int sample_file_read(SampleFile *file, float *samples, int frame_count)
{
    if (file->aac_path)
        return read_aac(file, samples, frame_count);
    if (file->sndfile)
        return (int)sf_readf_float(file->sndfile, samples, frame_count);
    const size_t frame_bytes = sizeof *samples * file->info.channels;
    size_t done = 0;
    while (mpg123_read(file->mpeg, samples, frame_count * frame_bytes, &done) ==
               MPG123_NEW_FORMAT &&
           done == 0)
        continue;
    return (int)(done / frame_bytes);
}

bool sample_file_rewind(SampleFile *file)
{
    file->aac_position = 0;
    if (file->aac_path)
        return true;
    return file->sndfile ? sf_seek(file->sndfile, 0, SEEK_SET) == 0
                         : mpg123_seek(file->mpeg, 0, SEEK_SET) == 0;
}
