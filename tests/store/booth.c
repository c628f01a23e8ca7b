#include "booth.h"

#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/wall_clock.h"
#include "player/internal.h"
#include "store/client_internal.h"

#define NOON_SECONDS 1801915200 /* 6 February 2027, in UTC */
#define FRAME_USEC (USEC_PER_SEC / 10)
#define PATIENCE_MSEC 60000
#define WIDTH 32
#define HEIGHT 18

static _Atomic int64_t wall_usec, uptime_usec;
static atomic_bool clock_trusted, disk_stalled;
static atomic_int disk_error;
static atomic_uint boots;
static _Atomic uint64_t random_bytes_given;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME)
        return (int)syscall(SYS_clock_gettime, clock, time);
    const int64_t usec = clock == CLOCK_REALTIME ? wall_usec : uptime_usec;
    *time = (struct timespec){usec / USEC_PER_SEC, usec % USEC_PER_SEC * 1000};
    return 0;
}

int gettimeofday(struct timeval *time, void *zone G_GNUC_UNUSED)
{
    const int64_t usec = wall_usec;
    *time = (struct timeval){usec / USEC_PER_SEC, usec % USEC_PER_SEC};
    return 0;
}

/* So that a seed that fails once fails again. */
int getentropy(void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_next(&(Random){++random_bytes_given});
    return 0;
}

uint32_t wall_clock_boot(void)
{
    return boots;
}

bool wall_clock_is_trusted(void)
{
    return clock_trusted;
}

/* No power is really cut here, and waiting for the disk would take most of the time. */
int fsync(int fd G_GNUC_UNUSED)
{
    return 0;
}

int fdatasync(int fd G_GNUC_UNUSED)
{
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int misbehave(bool writing)
{
    while (disk_stalled && gettid() != getpid())
        g_usleep(200);
    return writing ? disk_error : 0;
}

void booth_set_disk(bool stalled, int write_error)
{
    disk_error = write_error;
    disk_stalled = stalled;
}

void booth_jump_clock(int64_t seconds)
{
    wall_usec += seconds * USEC_PER_SEC;
}

void booth_trust_clock(bool trusted)
{
    clock_trusted = trusted;
}

void booth_reboot(void)
{
    uptime_usec = 0;
    boots++;
}

static Show *load(const char *text)
{
    g_autofree char *whole = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(Problems) problems = problems_new();
    Show *show = show_load_text("booth.conf", whole, problems);
    problems_print(problems);
    assert_non_null(show);
    return show;
}

static BakedShow *bake(Show *show)
{
    g_autoptr(Problems) problems = problems_new();
    BakedShow *baked = baked_show_new(show, (Panel){.size = {WIDTH, HEIGHT}}, problems);
    assert_non_null(baked);
    return baked;
}

void booth_start(Booth *booth, const char *show)
{
    g_autoptr(Show) loaded = load(show);
    booth->store = store_client_new(&(StoreClientOptions){.state_dir = booth->folder});
    booth->player = player_new(bake(loaded), &(PlayerOptions){.threads = 1, .store = booth->store},
                               booth->now_usec, NULL);
    booth->text[0] = '\0';
    booth_settle(booth);
}

void booth_open(Booth *booth, const char *show)
{
    g_setenv("TZ", "UTC", true);
    shop_hook_disk(misbehave);
    booth_set_disk(false, 0);
    wall_usec = NOON_SECONDS * USEC_PER_SEC;
    uptime_usec = 100 * USEC_PER_SEC;
    clock_trusted = true;
    random_bytes_given = 0;
    booth->folder = shop_folder();
    booth_start(booth, show);
}

void booth_stop(Booth *booth)
{
    disk_stalled = false;
    g_clear_pointer(&booth->player, player_free);
    g_clear_pointer(&booth->store, store_client_free);
}

void booth_kill(Booth *booth)
{
    booth_settle(booth);
    g_autoptr(GBytes) file = shop_read_file(booth->folder);
    booth_stop(booth);
    assert_true(g_file_set_contents(shop_file(booth->folder), g_bytes_get_data(file, NULL),
                                    (gssize)g_bytes_get_size(file), NULL));
}

bool booth_reload(Booth *booth, const char *show)
{
    g_autoptr(Show) loaded = load(show);
    g_autoptr(Problems) problems = problems_new();
    if (!store_client_vet(booth->store, loaded, problems))
        return false;
    baked_show_free(player_adopt(booth->player, bake(loaded), booth->now_usec));
    booth_settle(booth);
    return true;
}

/* Requests are done in turn, so one that asks for nothing marks the end of them. */
void booth_settle(Booth *booth)
{
    if (disk_stalled || !booth->store)
        return;
    StoreThread *thread = booth->store->thread;
    const StoreRequest *last =
        store_thread_send(thread, (StoreRequest){REQUEST_LOAD_SCORES, .day = DAY_NONE});
    for (StoreRequest *done; (done = store_thread_collect(thread)) != last;) {
        if (done)
            g_queue_push_tail(&booth->store->early, done);
        else
            assert_int_equal(
                poll(&(struct pollfd){store_thread_fd(thread), POLLIN, 0}, 1, PATIENCE_MSEC), 1);
    }
    store_request_free((StoreRequest *)last);
}

static void read_frame(Booth *booth)
{
    json_object *dump = player_dump(booth->player);
    json_object *objects = json_object_object_get(dump, "objects");
    booth->text[0] = '\0';
    for (size_t i = 0; i < json_object_array_length(objects); i++) {
        json_object *text = json_object_object_get(json_object_array_get_idx(objects, i), "text");
        g_strlcat(booth->text, " ", sizeof booth->text);
        g_strlcat(booth->text, json_object_get_string(text) ?: "", sizeof booth->text);
    }
    json_object_put(dump);
}

static void play_frame(Booth *booth)
{
    static uint32_t pixels[HEIGHT][WIDTH];
    const Surface surface = {pixels, {WIDTH, HEIGHT}, sizeof pixels[0], PIXEL_FORMAT_XRGB8888, 0};
    bool changed = false;
    /* Art comes in real time, which here takes none. */
    for (;; g_usleep(200)) {
        if (booth->dark)
            player_skim(booth->player, booth->now_usec);
        else
            changed = player_prepare(booth->player, booth->now_usec);
        if (!booth->player->waiting_since_usec)
            break;
    }
    if (booth->dark)
        return;
    if (changed) {
        player_draw(booth->player, &surface, NULL);
        player_presented(booth->player, booth->now_usec, false);
    }
    read_frame(booth);
    if (booth->on_frame)
        booth->on_frame(booth);
}

void booth_pass(Booth *booth, double seconds)
{
    const int64_t end_usec = booth->now_usec + usec_from_seconds(seconds);
    while (booth->now_usec < end_usec) {
        booth_settle(booth);
        const int64_t due_usec = !booth->player             ? USEC_NEVER
                                 : booth->store->early.head ? 0
                                                            : player_next_frame_usec(booth->player);
        const int64_t step_usec =
            MIN(MAX(due_usec - booth->now_usec, FRAME_USEC), end_usec - booth->now_usec);
        booth->now_usec += step_usec;
        wall_usec += step_usec;
        uptime_usec += step_usec;
        if (booth->player)
            play_frame(booth);
    }
    booth_settle(booth);
}

void booth_touch(Booth *booth, int fingers)
{
    for (int i = 0; i < 2 * fingers; i++) {
        const Touch touch = {.phase = i < fingers ? TOUCH_DOWN : TOUCH_UP,
                             .finger = (uint32_t)(i % fingers),
                             .at = {0.5F, 0.5F},
                             .time_usec = booth->now_usec};
        player_touch(booth->player, &touch);
        /* Each finger finds the last one's draw answered, if there is one more to come. */
        if (i + 1 < fingers)
            booth_settle(booth);
    }
}

void booth_send(Booth *booth, const char *action)
{
    assert_true(player_send(booth->player, action, booth->now_usec, NULL));
}

const char *booth_scene(const Booth *booth)
{
    return player_scene(booth->player)->name;
}

const char *booth_code(const Booth *booth)
{
    Code code = {0};
    const char *dash = strchr(booth->text, '-');
    if (dash)
        memcpy(code.text, dash - CODE_SYMBOLS / 2, CODE_SYMBOLS + 1);
    return g_intern_string(code.text);
}

const char *booth_status(const Booth *booth)
{
    json_object *status = store_client_describe(booth->store);
    const char *text = g_intern_string(json_object_to_json_string(status));
    json_object_put(status);
    return text;
}

int64_t booth_count(Booth *booth, const char *from_where)
{
    booth_settle(booth);
    g_autofree char *sql = g_strconcat("SELECT count(*) FROM ", from_where, NULL);
    return shop_sql(booth->folder, sql);
}
