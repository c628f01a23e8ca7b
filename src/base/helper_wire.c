#include "base/helper_wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"

/* The largest picture there can be. */
#define MAX_MESSAGE_BYTES (1U << 30)

/* Sends or receives the whole of `parts`, which it uses up. */
static bool transfer(int fd, bool sending, struct iovec *parts, size_t count)
{
    for (size_t done = 0;;) {
        for (; count > 0 && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
        if (count == 0)
            return true;
        *parts = (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
        struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
        errno = 0;
        const ssize_t moved =
            sending ? sendmsg(fd, &message, MSG_NOSIGNAL) : recvmsg(fd, &message, MSG_WAITALL);
        if (moved <= 0 && errno != EINTR)
            return false;
        done = (size_t)MAX(moved, 0);
    }
}

bool wire_send(int fd, WireHeader header, const HelperReply *message)
{
    GVariant *const value = message->value;
    void *const data = message->data;
    const size_t data_size = message->data_size;
    g_strlcpy(header.type, g_variant_get_type_string(value), sizeof header.type);
    header.value_size = (uint32_t)g_variant_get_size(value);
    header.data_size = (uint32_t)data_size;
    size_t done = MIN(data_size, MEMORY_STEP_BYTES);
    struct iovec parts[] = {{&header, sizeof header},
                            {(void *)g_variant_get_data(value), header.value_size},
                            {data, done}};
    bool sent = transfer(fd, true, parts, G_N_ELEMENTS(parts));
    for (; sent && done < data_size; done += MEMORY_STEP_BYTES) {
        char *const next = (char *)data + done;
        memory_discard(next - MEMORY_STEP_BYTES, MEMORY_STEP_BYTES);
        sent =
            transfer(fd, true, &(struct iovec){next, MIN(data_size - done, MEMORY_STEP_BYTES)}, 1);
    }
    return sent;
}

bool wire_receive(int fd, WireHeader *header, HelperReply *message)
{
    if (!transfer(fd, false, &(struct iovec){header, sizeof *header}, 1) ||
        MAX(header->value_size, header->data_size) > MAX_MESSAGE_BYTES)
        return false;
    header->name[sizeof header->name - 1] = header->type[sizeof header->type - 1] = '\0';
    if (!g_variant_type_string_is_valid(header->type) || strpbrk(header->type, "*?r"))
        return false;
    g_autofree void *value = g_malloc(header->value_size);
    message->data = g_malloc(header->data_size);
    message->data_size = header->data_size;
    struct iovec parts[] = {{value, header->value_size}, {message->data, header->data_size}};
    if (!transfer(fd, false, parts, G_N_ELEMENTS(parts)))
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&value), header->value_size);
    message->value =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(header->type), bytes, false));
    return true;
}

void helper_reply_finish(HelperReply *reply)
{
    g_clear_pointer(&reply->value, g_variant_unref);
    g_clear_pointer(&reply->data, g_free);
}
