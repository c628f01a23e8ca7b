#include "editor/draft_link.h"

#include <pthread.h>

#include "base/helper.h"
#include "editor/draft_view.h"

#define PROGRAM "diorama-draft"
#define MEGABYTES 1024
#define SECONDS 120

struct DraftLink {
    pthread_mutex_t lock;
    char *folder, *content;
    Helper *helper; /* NULL at rest */
    int64_t asked_usec;
};

DraftLink *draft_link_new(const char *folder)
{
    DraftLink *const link = g_new(DraftLink, 1);
    *link = (DraftLink){PTHREAD_MUTEX_INITIALIZER, .folder = g_strdup(folder)};
    return link;
}

void draft_link_free(DraftLink *link)
{
    helper_free(link->helper);
    g_free(link->folder);
    g_free(link->content);
    g_free(link);
}

void draft_link_begin_change(DraftLink *link)
{
    pthread_mutex_lock(&link->lock);
}

void draft_link_end_change(DraftLink *link, const char *content)
{
    g_free(link->content);
    link->content = g_strdup(content);
    pthread_mutex_unlock(&link->lock);
}

json_object *draft_link_ask(DraftLink *link, const char *method, json_object *request,
                            GError **error)
{
    g_auto(HelperReply) reply = {0};
    pthread_mutex_lock(&link->lock);
    link->helper = link->helper ?: helper_new(PROGRAM);
    GVariant *const arguments = g_variant_new("(^ays^ay)", link->folder, link->content ?: "",
                                              json_object_to_json_string(request));
    const bool answered = helper_call(
        link->helper, (HelperRequest){method, arguments, "ay", MEGABYTES, SECONDS}, &reply, error);
    link->asked_usec = g_get_monotonic_time();
    pthread_mutex_unlock(&link->lock);
    if (!answered)
        return NULL;
    const char *const text = g_variant_get_bytestring(reply.value);
    json_object *const answer = json_text_parse(PROGRAM, text, strlen(text), error);
    if (answer && reply.data_size) {
        g_autofree char *picture = g_base64_encode(reply.data, reply.data_size);
        json_add_text(answer, "picture", picture);
    }
    return answer;
}

void draft_link_rest(DraftLink *link)
{
    if (pthread_mutex_trylock(&link->lock) != 0)
        return;
    if (g_get_monotonic_time() - link->asked_usec > DRAFT_UNWATCHED_USEC)
        g_clear_pointer(&link->helper, helper_free);
    pthread_mutex_unlock(&link->lock);
}
