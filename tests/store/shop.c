#include "shop.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <unistd.h>

int shop_count(int quick, int full)
{
    return g_getenv("DIORAMA_FULL_TESTS") ? full : quick;
}

Show *shop_show(const char *pools)
{
    g_autofree char *text = g_strdup_printf("scenes = { shop = { }; };\nprizes = { %s };\n", pools);
    g_autoptr(Problems) problems = problems_new();
    Show *show = show_load_text("shop.conf", text, problems);
    problems_print(problems);
    assert_non_null(show);
    return show;
}

Show *shop_coffee_show(const char *limits)
{
    g_autofree char *pool =
        g_strdup_printf("lucky = ({ name = \"coffee\"; label = \"A coffee\"; weight = 1; %s },"
                        " { name = \"nothing\"; label = \"Try again\"; weight = 0; });",
                        limits);
    return shop_show(pool);
}

const char *shop_folder(void)
{
    static int count;
    g_autofree char *name = g_strdup_printf("state-%d", count++);
    return scratch_path(name);
}

const char *shop_file(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, STORE_FILE_NAME, NULL);
    return g_intern_string(path);
}

GBytes *shop_read_file(const char *folder)
{
    char *bytes;
    gsize size;
    assert_true(g_file_get_contents(shop_file(folder), &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static int keep_value(void *data, int count G_GNUC_UNUSED, char **values,
                      char **names G_GNUC_UNUSED)
{
    *(int64_t *)data = values[0] ? g_ascii_strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t shop_sql(const char *folder, const char *sql)
{
    sqlite3 *database;
    int64_t value = 0;
    if (sqlite3_open(shop_file(folder), &database) || sqlite3_busy_timeout(database, 30000) ||
        sqlite3_exec(database, sql, keep_value, &value, NULL))
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
    sqlite3_close(database);
    return value;
}

Moment shop_moment(const char *local, int64_t uptime_seconds)
{
    g_autofree char *text = g_strconcat(local, ":00", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(8 * 3600);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    assert_non_null(time);
    return moment_from(time, uptime_seconds, true);
}

int shop_set_pools(Store *store, const Show *show)
{
    g_autoptr(Problems) doubts = problems_new();
    assert_true(store_set_pools(store, show, doubts, NULL));
    return (int)doubts->len;
}

Win shop_draw(Store *store, const Show *show, Moment now)
{
    Win win;
    g_autoptr(GError) error = NULL;
    if (!store_draw(store, &(DrawRequest){.show = show, .now = now, .day_progress = 1}, &win,
                    &error))
        fail_msg("%s", error->message);
    return win;
}

int shop_draw_all(Store *store, const Show *show, Moment now)
{
    int count = 0;
    while (shop_draw(store, show, now).prize != show->pools[0].fallback)
        assert_in_range(++count, 1, 1000);
    return count;
}

static ShopDiskHook *_Atomic disk_hook;

static bool disk_fails(bool writing)
{
    ShopDiskHook *hook = disk_hook;
    const int code = hook ? hook(writing) : 0;
    if (code)
        errno = code;
    return code;
}

static ssize_t hooked_pread(int fd, void *bytes, size_t size, off64_t offset)
{
    return disk_fails(false) ? -1 : pread64(fd, bytes, size, offset);
}

static ssize_t hooked_pwrite(int fd, const void *bytes, size_t size, off64_t offset)
{
    return disk_fails(true) ? -1 : pwrite64(fd, bytes, size, offset);
}

void shop_hook_disk(ShopDiskHook *hook)
{
    static bool installed;
    if (!installed) {
        sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
        assert_non_null(vfs->xGetSystemCall(vfs, "pwrite64"));
        vfs->xSetSystemCall(vfs, "pread64", (sqlite3_syscall_ptr)hooked_pread);
        vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)hooked_pwrite);
        installed = true;
    }
    disk_hook = hook;
}
