#include "console/dispatch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "console/gate.h"

#define MAX_THREADS 64
/* An upload always leaves this much of the disk, so that the store can go on being written. */
#define SPARE_DISK_BYTES (64 << 20)
/* Left to the kernel, an upload piles up unwritten, and the store's next sync waits for it all. */
#define WRITE_BACK_BYTES (4 << 20)
/* A refused body of up to this size is read and dropped, which keeps the connection. */
#define MAX_DROPPED_BYTES (64 << 10)
#define LINGER_SECONDS 2

typedef struct {
    Call *call;
    pthread_t thread;
    bool abandoned; /* by the client */
} Job;

static int thread_count;

static void append_header(const char *name, const char *value, void *text)
{
    g_string_append_printf(text, "%s: %s\r\n", name, value);
}

static void drain(GObject *input, GAsyncResult *result, void *stream)
{
    if (!result || g_input_stream_skip_finish(G_INPUT_STREAM(input), result, NULL) > 0)
        g_input_stream_skip_async(G_INPUT_STREAM(input), MAX_DROPPED_BYTES, G_PRIORITY_LOW,
                                  g_object_get_data(stream, "linger"), drain, stream);
    else
        g_object_unref(stream);
}

static void stop_lingering(void *cancellable)
{
    g_cancellable_cancel(cancellable);
    g_object_unref(cancellable);
}

/*
 * libsoup answers only once it has read the whole body, so this answers in its place. It reads on
 * for a moment, since closing on unread data would reset the connection and lose the answer.
 */
static void refuse_at_once(Call *call)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gsize size;
    const char *content = g_bytes_get_data(call->content, &size);
    g_string_printf(text, "HTTP/1.1 %u Refused\r\nConnection: close\r\nContent-Length: %zu\r\n",
                    call->status, size);
    soup_message_headers_foreach(soup_server_message_get_response_headers(call->message),
                                 append_header, text);
    soup_message_headers_foreach(call->headers, append_header, text);
    g_string_append_len(g_string_append(text, "\r\n"), content, (gssize)size);

    GIOStream *stream = soup_server_message_steal_connection(call->message);
    g_pollable_output_stream_write_nonblocking(
        G_POLLABLE_OUTPUT_STREAM(g_io_stream_get_output_stream(stream)), text->str, text->len, NULL,
        NULL);
    GCancellable *linger = g_cancellable_new();
    g_object_set_data_full(G_OBJECT(stream), "linger", g_object_ref(linger), g_object_unref);
    g_timeout_add_once(LINGER_SECONDS * 1000, stop_lingering, linger);
    drain(G_OBJECT(g_io_stream_get_input_stream(stream)), NULL, stream);
}

static bool fail_to_store(Call *call, int cause)
{
    call_fail(call, SOUP_STATUS_INSUFFICIENT_STORAGE, "The kiosk cannot store that: %s.",
              g_strerror(cause));
    return false;
}

static bool has_room(Call *call, int64_t bytes)
{
    struct statvfs disk;
    return fstatvfs(call->body_fd, &disk) < 0 ||
           (uint64_t)disk.f_bavail * disk.f_frsize >= (uint64_t)bytes + SPARE_DISK_BYTES ||
           fail_to_store(call, ENOSPC);
}

static bool open_body_file(Call *call, int64_t bytes)
{
    g_autofree char *path = g_build_filename(call->console->state_dir, UPLOADS, "XXXXXX", NULL);
    call->body_fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (call->body_fd < 0)
        return fail_to_store(call, errno);
    call->body_path = g_steal_pointer(&path);
    return has_room(call, bytes);
}

static bool write_body(Call *call, const void *data, size_t size)
{
    errno = ENOSPC;
    if (write(call->body_fd, data, size) != (ssize_t)size)
        return fail_to_store(call, errno);
    if (call->body_bytes % WRITE_BACK_BYTES >= (int64_t)size)
        return true;
    sync_file_range(call->body_fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
    return has_room(call, 0);
}

static void on_piece(SoupServerMessage *message G_GNUC_UNUSED, GBytes *piece, void *data)
{
    Call *call = data;
    gsize size;
    const void *bytes = g_bytes_get_data(piece, &size);
    call->body_bytes += (int64_t)size;
    if (!gate_admit_size(call, call->body_bytes) ||
        (call->body_path && !write_body(call, bytes, size)))
        refuse_at_once(call);
    else if (!call->body_path)
        g_byte_array_append(call->body, bytes, size);
}

static bool parse_json(Call *call)
{
    const size_t size = call->body->len;
    g_byte_array_append(call->body, (const guint8 *)"", 1);
    call->json = size ? json_text_parse("", (const char *)call->body->data, size, NULL)
                      : json_object_new_object();
    if (!json_object_is_type(call->json, json_type_object))
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "The request must be a JSON object.");
    return !call->status;
}

static gboolean finish_job(void *data)
{
    g_autofree Job *job = data;
    pthread_join(job->thread, NULL);
    thread_count--;
    g_autoptr(SoupServerMessage) message = job->call->message;
    g_signal_handlers_disconnect_by_data(message, job);
    if (!job->abandoned) {
        call_deliver(job->call);
        soup_server_message_unpause(message);
    }
    return G_SOURCE_REMOVE;
}

static void *run_job(void *data)
{
    Job *job = data;
    job->call->route->handle(job->call);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish_job, job, NULL);
    return NULL;
}

static void abandon_job(Job *job)
{
    job->abandoned = true;
}

static bool start_job(Call *call)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.call = call};
    if (thread_count == MAX_THREADS || pthread_create(&job->thread, NULL, run_job, job) != 0) {
        g_free(job);
        call_fail(call, SOUP_STATUS_SERVICE_UNAVAILABLE, "The kiosk is busy. Try again.");
        return false;
    }
    thread_count++;
    g_signal_connect_swapped(call->message, "finished", G_CALLBACK(abandon_job), job);
    g_signal_connect_swapped(call->message, "disconnected", G_CALLBACK(abandon_job), job);
    soup_server_message_pause(g_object_ref(call->message));
    return true;
}

static void on_body(SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message,
                    const char *path G_GNUC_UNUSED, GHashTable *query G_GNUC_UNUSED,
                    void *data G_GNUC_UNUSED)
{
    Call *call = g_object_get_data(G_OBJECT(message), "call");
    if (call->route->body != BODY_JSON || parse_json(call)) {
        if (!call->route->waits)
            call->route->handle(call);
        else if (start_job(call))
            return;
    }
    call_deliver(call);
}

static void on_headers(SoupServerMessage *message, void *console)
{
    Call *call = call_new(console, message);
    g_object_set_data_full(G_OBJECT(message), "call", call, (GDestroyNotify)call_free);
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), false);
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    const int64_t bytes = soup_message_headers_get_content_length(headers);
    if (gate_admit(call) && (call->route->body != BODY_FILE || open_body_file(call, bytes)))
        g_signal_connect(message, "got-chunk", G_CALLBACK(on_piece), call);
    else if (bytes > MAX_DROPPED_BYTES ||
             soup_message_headers_get_encoding(headers) == SOUP_ENCODING_CHUNKED)
        refuse_at_once(call);
    else
        call_deliver(call);
}

/* Last, because this may take the connection away from libsoup. */
static void on_request(SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message, void *console)
{
    g_signal_connect_after(message, "got-headers", G_CALLBACK(on_headers), console);
}

SoupServer *dispatch_new_server(const Console *console)
{
    SoupServer *server = soup_server_new("raw-paths", true, NULL);
    g_signal_connect(server, "request-started", G_CALLBACK(on_request), (void *)console);
    soup_server_add_handler(server, NULL, on_body, NULL, NULL);
    return server;
}

void dispatch_finish(void)
{
    while (thread_count)
        g_main_context_iteration(NULL, true);
}
