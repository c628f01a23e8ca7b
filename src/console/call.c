#include "console/call.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define PIECE_BYTES (128 << 10)

Call *call_new(const Console *console, SoupServerMessage *message)
{
    Call *call = g_new(Call, 1);
    *call = (Call){.console = console,
                   .message = message,
                   .body = g_byte_array_new(),
                   .body_fd = -1,
                   .headers = soup_message_headers_new(SOUP_MESSAGE_HEADERS_RESPONSE),
                   .content_fd = -1};
    return call;
}

void call_free(Call *call)
{
    if (call->body_path) {
        unlink(call->body_path);
        close(call->body_fd);
    }
    if (call->content_fd >= 0)
        close(call->content_fd);
    g_free(call->token);
    g_free(call->address);
    g_free(call->rest);
    g_free(call->body_path);
    g_clear_pointer(&call->query, g_hash_table_unref);
    json_object_put(call->json);
    g_byte_array_unref(call->body);
    soup_message_headers_unref(call->headers);
    g_bytes_unref(call->content);
    g_free(call);
}

const char *call_text(const Call *call, const char *name)
{
    const char *text = json_object_get_string(json_object_object_get(call->json, name));
    if (!text && call->query)
        text = g_hash_table_lookup(call->query, name);
    return text && g_utf8_validate(text, -1, NULL) ? text : "";
}

bool call_integer(Call *call, const char *name, int64_t min, int64_t max, int64_t *number)
{
    g_autofree char *text = g_strstrip(g_strdup(call_text(call, name)));
    char *end;
    const double value = g_ascii_strtod(text, &end);
    if (*text && !*end && value >= (double)min && value <= (double)max &&
        value == (double)(int64_t)value) {
        *number = (int64_t)value;
        return true;
    }
    call_fail(call, SOUP_STATUS_BAD_REQUEST,
              "The %s must be a whole number from %" PRId64 " to %" PRId64 ".", name, min, max);
    return false;
}

bool call_flag(const Call *call, const char *name)
{
    return g_str_equal(call_text(call, name), "true");
}

void call_send(Call *call, const char *type, GBytes *content)
{
    call->status = SOUP_STATUS_OK;
    soup_message_headers_replace(call->headers, "Content-Type", type);
    g_bytes_unref(call->content);
    call->content = content;
}

void call_send_file(Call *call, const char *type, int fd)
{
    call_send(call, type, NULL);
    call->content_fd = fd;
}

void call_answer_with(Call *call, unsigned status, json_object *answer)
{
    size_t size = 2;
    const char *text =
        answer ? json_object_to_json_string_length(answer, JSON_C_TO_STRING_NOSLASHESCAPE, &size)
               : "{}";
    call_send(call, "application/json", g_bytes_new(text, size));
    call->status = status;
    json_object_put(answer);
}

void call_answer(Call *call, json_object *answer)
{
    call_answer_with(call, SOUP_STATUS_OK, answer);
}

void call_fail(Call *call, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object *answer = json_object_new_object();
    json_add_text(answer, "error", text);
    call_answer_with(call, status, answer);
}

void call_name_download(Call *call, const char *file_name)
{
    g_autoptr(GHashTable) parameters = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(parameters, (void *)"filename", (void *)file_name);
    soup_message_headers_set_content_disposition(call->headers, "attachment", parameters);
}

int call_scratch_file(Call *call)
{
    const int fd = open(call->console->state_dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        call_fail(call, SOUP_STATUS_INSUFFICIENT_STORAGE, "The kiosk cannot write to its disk: %s.",
                  g_strerror(errno));
    return fd;
}

static void send_piece(SoupServerMessage *message, void *data)
{
    const Call *call = data;
    char *piece = g_malloc(PIECE_BYTES);
    const ssize_t size = read(call->content_fd, piece, PIECE_BYTES);
    g_autoptr(GBytes) bytes = g_bytes_new_take(piece, MAX(size, 0));
    SoupMessageBody *body = soup_server_message_get_response_body(message);
    if (size > 0)
        soup_message_body_append_bytes(body, bytes);
    else
        soup_message_body_complete(body);
}

static void copy_header(const char *name, const char *value, void *headers)
{
    soup_message_headers_replace(headers, name, value);
}

void call_deliver(Call *call)
{
    if (!call->status)
        return;
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(call->message);
    SoupMessageBody *body = soup_server_message_get_response_body(call->message);
    soup_server_message_set_status(call->message, call->status, NULL);
    soup_message_headers_foreach(call->headers, copy_header, headers);
    if (call->content_fd >= 0) {
        soup_message_headers_set_content_length(headers, lseek(call->content_fd, 0, SEEK_END));
        lseek(call->content_fd, 0, SEEK_SET);
        soup_message_body_set_accumulate(body, false);
        g_signal_connect(call->message, "wrote-chunk", G_CALLBACK(send_piece), call);
        send_piece(call->message, call);
    } else if (call->content && g_bytes_get_size(call->content)) {
        soup_message_body_append_bytes(body, call->content);
    }
}
