#include "daemon/volume.h"

#include "base/file.h"

#define FILE_NAME "volume"
#define MAX_FILE_BYTES 16

typedef struct {
    const char *state_dir;
    int percent;
    Client *client;
    GError *error;
} Change;

int volume_load(const char *state_dir)
{
    g_autofree char *path = g_build_filename(state_dir, FILE_NAME, NULL);
    g_autoptr(GBytes) text = file_read(path, MAX_FILE_BYTES, NULL);
    gint64 percent = FULL_VOLUME;
    if (text)
        g_ascii_string_to_signed(g_bytes_get_data(text, NULL), 10, 0, FULL_VOLUME, &percent, NULL);
    return (int)percent;
}

static void write_change(void *data)
{
    Change *change = data;
    g_autofree char *path = g_build_filename(change->state_dir, FILE_NAME, NULL);
    g_autofree char *text = g_strdup_printf("%d", change->percent);
    g_mkdir_with_parents(change->state_dir, 0770);
    g_file_set_contents(path, text, -1, &change->error);
}

static void report_change(void *data)
{
    g_autofree Change *change = data;
    g_prefix_error(&change->error, "the volume is set, but a restart will forget it: ");
    if (change->error)
        client_fail(change->client, change->error->message);
    else
        client_succeed(change->client, NULL);
    g_clear_error(&change->error);
    client_unref(change->client);
}

void volume_store(Worker *worker, const char *state_dir, int percent, Client *client)
{
    Change *change = g_new(Change, 1);
    *change = (Change){state_dir, percent, client_ref(client), NULL};
    worker_submit(worker, write_change, report_change, change);
}
