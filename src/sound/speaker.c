#include "sound/speaker.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

#include "base/log.h"
#include "sound/mix.h"
#include "sound/output.h"

#define RETRY_SECONDS 2
#define DEFAULT_DEVICE "default"
#define HDMI_PREFIX "HDMI-A-"
/* A television takes a moment to wake for a stream, so the gaps in a game are played as silence. */
#define LINGER_BLOCKS (3 * SOUND_RATE_HZ / MIX_BLOCK_FRAMES)

/* What the caller has asked for. */
typedef struct {
    char *device;
    int hdmi_port;          /* that the picture is on, from 1; or 0 */
    unsigned hdmi_modesets; /* rises when the device must be opened afresh */
    float volume;
    Sound *music;
    Soundtracks soundtracks;
    Sound *effects[MIX_EFFECTS];
    int effect_count;
    bool quit;
} Orders;

struct Speaker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    /* Under the lock. */
    Orders orders;
    bool orders_changed;
    char *trouble;
    char *open_device;

    /* The thread's own. */
    Orders taken;
    Mix *mix;
    SoundOutput *output;
    struct timespec retry_at;
    int linger_blocks;
};

static void clear_effects(Orders *orders)
{
    while (orders->effect_count > 0)
        sound_unref(orders->effects[--orders->effect_count]);
}

static void orders_finish(Orders *orders)
{
    clear_effects(orders);
    sound_unref(orders->music);
    g_free(orders->device);
    soundtracks_assign(&orders->soundtracks, &(Soundtracks){0});
}

/* `error` is NULL when all is well. Logs only a change. */
static void set_trouble(Speaker *speaker, const GError *error)
{
    const char *device = speaker->taken.device;
    char *trouble = error ? g_strdup_printf("device \"%s\": %s", device, error->message) : NULL;
    if (trouble && g_strcmp0(trouble, speaker->trouble) != 0)
        log_warning("no sound from %s", trouble);
    else if (speaker->trouble && speaker->output)
        log_info("sound is back on device \"%s\"", device);
    pthread_mutex_lock(&speaker->lock);
    g_free(speaker->trouble);
    speaker->trouble = trouble;
    pthread_mutex_unlock(&speaker->lock);
}

static void set_open_device(Speaker *speaker, const char *device)
{
    pthread_mutex_lock(&speaker->lock);
    g_free(speaker->open_device);
    speaker->open_device = g_strdup(device);
    pthread_mutex_unlock(&speaker->lock);
}

static void close_output(Speaker *speaker, const GError *error)
{
    set_open_device(speaker, NULL);
    sound_output_close(g_steal_pointer(&speaker->output));
    mix_stop(speaker->mix);
    speaker->linger_blocks = 0;
    clock_gettime(CLOCK_MONOTONIC, &speaker->retry_at);
    speaker->retry_at.tv_sec += error ? RETRY_SECONDS : 0;
    set_trouble(speaker, error);
}

static bool try_device(Speaker *speaker, const char *device, GError **error)
{
    speaker->output = sound_output_open(device, error);
    if (speaker->output)
        set_open_device(speaker, device);
    return speaker->output;
}

/* A Pi has a sound card for each HDMI port, which opens only if the screen there has speakers. */
static bool try_screen(Speaker *speaker)
{
    const int port = speaker->taken.hdmi_port;
    g_autofree char *numbered = g_strdup_printf("default:CARD=vc4hdmi%d", port - 1);
    return (port > 0 && try_device(speaker, numbered, NULL)) ||
           (port == 1 && try_device(speaker, "default:CARD=vc4hdmi", NULL));
}

static bool open_output(Speaker *speaker, GError **error)
{
    if (!g_str_equal(speaker->taken.device, SPEAKER_AUTOMATIC))
        return try_device(speaker, speaker->taken.device, error);
    return try_screen(speaker) || try_device(speaker, DEFAULT_DEVICE, error);
}

static void open_output_if_due(Speaker *speaker)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (speaker->output || !speaker->taken.device || now.tv_sec < speaker->retry_at.tv_sec)
        return;
    g_autoptr(GError) error = NULL;
    if (open_output(speaker, &error))
        set_trouble(speaker, NULL);
    else
        close_output(speaker, error);
}

/* Sleeps while there is nothing to do. */
static void take_orders(Speaker *speaker)
{
    Orders old = speaker->taken;
    const bool retrying =
        !speaker->output && old.device && (old.music || old.soundtracks.tracks[0]);
    pthread_mutex_lock(&speaker->lock);
    if (!speaker->orders_changed && retrying)
        pthread_cond_timedwait(&speaker->wake, &speaker->lock, &speaker->retry_at);
    while (!speaker->orders_changed && !retrying && !speaker->linger_blocks)
        pthread_cond_wait(&speaker->wake, &speaker->lock);
    const bool changed = speaker->orders_changed;
    if (changed) {
        speaker->taken = speaker->orders;
        speaker->taken.device = g_strdup(speaker->orders.device);
        sound_ref(speaker->taken.music);
        speaker->taken.soundtracks = (Soundtracks){0};
        soundtracks_assign(&speaker->taken.soundtracks, &speaker->orders.soundtracks);
        speaker->orders.effect_count = 0;
        speaker->orders_changed = false;
    }
    pthread_mutex_unlock(&speaker->lock);

    if (!changed)
        return;
    if (g_strcmp0(old.device, speaker->taken.device) != 0 ||
        old.hdmi_modesets != speaker->taken.hdmi_modesets)
        close_output(speaker, NULL);
    orders_finish(&old);
}

static void play_block(Speaker *speaker)
{
    mix_set_music(speaker->mix, speaker->taken.music);
    for (int i = 0; i < speaker->taken.effect_count; i++)
        mix_play(speaker->mix, speaker->taken.effects[i]);
    mix_add_soundtracks(speaker->mix, &speaker->taken.soundtracks,
                        sound_output_heard_usec(speaker->output));
    if (!mix_is_silent(speaker->mix))
        speaker->linger_blocks = LINGER_BLOCKS;
    if (!speaker->linger_blocks)
        return;

    SoundFrame block[MIX_BLOCK_FRAMES];
    g_autoptr(GError) error = NULL;
    mix_render(speaker->mix, speaker->taken.volume, block);
    if (!sound_output_write(speaker->output, block, MIX_BLOCK_FRAMES, &error))
        close_output(speaker, error);
    else if (--speaker->linger_blocks == 0)
        sound_output_rest(speaker->output);
}

static void *run(void *data)
{
    Speaker *speaker = data;
    for (take_orders(speaker); !speaker->taken.quit; take_orders(speaker)) {
        open_output_if_due(speaker);
        if (speaker->output)
            play_block(speaker);
        clear_effects(&speaker->taken);
    }
    sound_output_close(speaker->output);
    return NULL;
}

Speaker *speaker_new(void)
{
    Speaker *speaker = g_new0(Speaker, 1);
    speaker->mix = mix_new();
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&speaker->wake, &monotonic);
    pthread_mutex_init(&speaker->lock, NULL);
    if (pthread_create(&speaker->thread, NULL, run, speaker) != 0)
        g_error("cannot start the sound thread");
    pthread_setname_np(speaker->thread, "sound");
    return speaker;
}

static Orders *begin_orders(Speaker *speaker)
{
    pthread_mutex_lock(&speaker->lock);
    return &speaker->orders;
}

static void send_orders(Speaker *speaker)
{
    speaker->orders_changed = true;
    pthread_cond_signal(&speaker->wake);
    pthread_mutex_unlock(&speaker->lock);
}

void speaker_free(Speaker *speaker)
{
    if (!speaker)
        return;
    begin_orders(speaker)->quit = true;
    send_orders(speaker);
    pthread_join(speaker->thread, NULL);
    pthread_cond_destroy(&speaker->wake);
    pthread_mutex_destroy(&speaker->lock);
    orders_finish(&speaker->orders);
    orders_finish(&speaker->taken);
    mix_free(speaker->mix);
    g_free(speaker->trouble);
    g_free(speaker->open_device);
    g_free(speaker);
}

void speaker_set_device(Speaker *speaker, const char *device, float volume)
{
    Orders *orders = begin_orders(speaker);
    g_free(orders->device);
    orders->device = g_strdup(device);
    orders->volume = volume;
    send_orders(speaker);
}

void speaker_note_screen(Speaker *speaker, const char *connector)
{
    const int port = g_str_has_prefix(connector, HDMI_PREFIX)
                         ? (int)g_ascii_strtoll(connector + strlen(HDMI_PREFIX), NULL, 10)
                         : 0;
    Orders *orders = begin_orders(speaker);
    orders->hdmi_modesets += port || orders->hdmi_port;
    orders->hdmi_port = port;
    send_orders(speaker);
}

void speaker_play(Speaker *speaker, Sound *effect)
{
    Orders *orders = begin_orders(speaker);
    /* Copies that start together would only be louder. */
    bool wanted = orders->effect_count < MIX_EFFECTS;
    for (int i = 0; i < orders->effect_count; i++)
        wanted = wanted && orders->effects[i] != effect;
    if (wanted)
        orders->effects[orders->effect_count++] = sound_ref(effect);
    send_orders(speaker);
}

void speaker_set_music(Speaker *speaker, Sound *music)
{
    Orders *orders = begin_orders(speaker);
    sound_ref(music);
    sound_unref(orders->music);
    orders->music = music;
    send_orders(speaker);
}

void speaker_set_soundtracks(Speaker *speaker, const Soundtracks *tracks)
{
    soundtracks_assign(&begin_orders(speaker)->soundtracks, tracks);
    send_orders(speaker);
}

char *speaker_open_device(Speaker *speaker)
{
    pthread_mutex_lock(&speaker->lock);
    char *device = g_strdup(speaker->open_device);
    pthread_mutex_unlock(&speaker->lock);
    return device;
}

char *speaker_trouble(Speaker *speaker)
{
    pthread_mutex_lock(&speaker->lock);
    char *trouble = g_strdup(speaker->trouble);
    pthread_mutex_unlock(&speaker->lock);
    return trouble;
}
