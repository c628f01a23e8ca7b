/*
 * diorama-draft: plays and checks the console's draft, at a low priority and fenced into its
 * folder. A request is the folder, a name for what it now holds, and JSON; so is the answer JSON.
 */
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "art/jpeg_writer.h"
#include "base/error.h"
#include "base/fence.h"
#include "base/helper.h"
#include "editor/draft_view.h"
#include "editor/tree.h"

#define NICENESS 10
#define MAX_VIEWS 4
#define MIN_SIDE 160
#define MAX_SIDE 1280
#define MAX_STEP_USEC (USEC_PER_SEC / 4)
/* A scene that is begun while paused is shown this far in, when most entrances are over. */
#define SETTLE_USEC (USEC_PER_SEC * 3 / 4)
#define MAX_MISTAKES 100
#define STRIP_SIDE 320
#define STRIP_FRAMES 24
#define STRIP_STEP_USEC (USEC_PER_SEC / 8)

typedef struct {
    int64_t id; /* the browser's choice */
    DraftView view;
    const Show *tried;
} Viewer;

typedef struct {
    char *content;
    Show *show;         /* the last that had no mistake; or NULL */
    Problems *mistakes; /* of `content` */
    Viewer viewers[MAX_VIEWS];
} Service;

static json_object *open_request(Service *service, GVariant *arguments, GError **error)
{
    const char *folder, *content, *text;
    g_variant_get(arguments, "(^&ay&s^&ay)", &folder, &content, &text);
    if (chdir(folder) < 0) {
        error_set(error, "%s: %s", folder, g_strerror(errno));
        return NULL;
    }
    if (g_strcmp0(content, service->content) != 0) {
        g_free(service->content);
        service->content = g_strdup(content);
        g_clear_pointer(&service->mistakes, g_ptr_array_unref);
    }
    return json_text_parse("request", text, strlen(text), error);
}

static json_object *list_problems(const Problems *problems)
{
    json_object *const list = json_object_new_array();
    for (guint i = 0; i < MIN(problems->len, MAX_MISTAKES); i++)
        json_object_array_add(list, json_object_new_string(problems->pdata[i]));
    return list;
}

/* `picture` may be NULL. */
static bool answer_with(json_object *answer, const Picture *picture, HelperReply *reply)
{
    reply->value = g_variant_new_bytestring(json_object_to_json_string(answer));
    if (picture)
        reply->data = g_bytes_unref_to_data(jpeg_encode(picture->pixels, JPEG_FROM_PICTURE,
                                                        (Size){picture->width, picture->height}),
                                            &reply->data_size);
    return true;
}

static void load(Service *service)
{
    if (service->mistakes)
        return;
    service->mistakes = problems_new();
    Show *const show = show_load(SHOW_FILE, service->mistakes);
    if (!show)
        return;
    show_unref(service->show);
    service->show = show;
    for (int i = 0; i < MAX_VIEWS; i++)
        service->viewers[i].tried = NULL;
}

/* A newcomer takes the place of whoever has looked least lately. */
static Viewer *find_viewer(Service *service, int64_t id, int64_t now_usec)
{
    Viewer *found = NULL, *oldest = service->viewers;
    for (Viewer *viewer = service->viewers; viewer < service->viewers + MAX_VIEWS; viewer++) {
        if (viewer->id == id)
            found = viewer;
        else if (now_usec - viewer->view.asked_usec > DRAFT_UNWATCHED_USEC)
            draft_view_finish(&viewer->view);
        if (viewer->view.asked_usec < oldest->view.asked_usec)
            oldest = viewer;
    }
    if (found)
        return found;
    draft_view_finish(&oldest->view);
    *oldest = (Viewer){.id = id};
    return oldest;
}

static bool flag(json_object *request, const char *name)
{
    return json_object_get_boolean(json_object_object_get(request, name));
}

/* Returns whether it began afresh. */
static bool keep_up(Service *service, Viewer *viewer, json_object *request)
{
    DraftView *const view = &viewer->view;
    const char *const scene = json_text_of(request, "scene");
    const int wanted_side = json_object_get_int(json_object_object_get(request, "side"));
    const int side = CLAMP(wanted_side, MIN_SIDE, MAX_SIDE);
    if (!service->show)
        return false;
    const bool has_strayed = view->player && flag(request, "hold") &&
                             show_find_scene(service->show, scene) >= 0 &&
                             !g_str_equal(scene, player_scene(view->player)->name);
    if (view->player && viewer->tried == service->show && side == view->side && !has_strayed &&
        !flag(request, "restart"))
        return false;
    viewer->tried = service->show;
    return draft_view_start(view, service->show, scene, side, service->mistakes);
}

static bool answer_frame(void *state, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = state;
    g_autoptr(json_object) request = open_request(service, arguments, error);
    if (!request)
        return false;
    load(service);
    const int64_t now_usec = g_get_monotonic_time();
    Viewer *const viewer = find_viewer(
        service, json_object_get_int64(json_object_object_get(request, "viewer")), now_usec);
    DraftView *const view = &viewer->view;
    const bool is_fresh = keep_up(service, viewer, request);
    const int64_t step_usec = flag(request, "paused") ? (is_fresh ? SETTLE_USEC : 0)
                              : is_fresh && flag(request, "hold")
                                  ? SETTLE_USEC
                                  : MIN(now_usec - view->asked_usec, MAX_STEP_USEC);
    view->asked_usec = now_usec;

    g_autoptr(json_object) answer = json_object_new_object();
    g_autoptr(Picture) picture = NULL;
    if (view->player) {
        draft_view_touch(view, json_object_object_get(request, "touches"));
        draft_view_scan(view, json_text_of(request, "line"));
        if (draft_view_advance(view, step_usec) || is_fresh || flag(request, "redraw"))
            picture = player_capture(view->player);
        draft_view_describe(view, answer);
    }
    json_add_text(answer, "content", service->content);
    json_object_object_add(answer, "mistakes", list_problems(service->mistakes));
    return answer_with(answer, picture, reply);
}

/* As `diorama check`. */
static bool answer_check(void *state, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = state;
    g_autoptr(json_object) request = open_request(service, arguments, error);
    if (!request)
        return false;
    g_autoptr(Problems) mistakes = problems_new();
    g_autoptr(Show) show = show_check(SHOW_FILE, mistakes);
    g_autoptr(BakedShow) baked =
        show ? baked_show_new(show, (Panel){show->stage.size, ROTATION_0}, mistakes) : NULL;
    if (baked)
        baked_show_prove(baked, mistakes);
    g_autoptr(json_object) answer = json_object_new_object();
    json_add_text(answer, "content", service->content);
    json_object_object_add(answer, "mistakes", list_problems(mistakes));
    return answer_with(answer, NULL, reply);
}

/* A few seconds of a template, each frame below the last, with a tap to set it going. */
static bool answer_strip(void *state, GVariant *arguments, HelperReply *reply, GError **error)
{
    g_autoptr(json_object) request = open_request(state, arguments, error);
    if (!request)
        return false;
    g_autofree char *path =
        g_build_filename(TEMPLATES_LINK, json_text_of(request, "name"), SHOW_FILE, NULL);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(path, problems);
    g_auto(DraftView) view = {0};
    if (!show || !draft_view_start(&view, show, "", STRIP_SIDE, problems))
        return error_set(error, "%s", (const char *)problems->pdata[0]);
    const Size size = baked_show_panel(player_baked_show(view.player)).size,
               stage = show->stage.size;
    g_autoptr(Picture) strip = picture_new(size.width, size.height * STRIP_FRAMES);
    draft_view_advance(&view, SETTLE_USEC);
    for (int i = 0; i < STRIP_FRAMES; i++) {
        if (i == STRIP_FRAMES / 2)
            player_tap(view.player, (Point){(float)stage.width / 2, (float)stage.height / 2},
                       view.show_usec);
        draft_view_advance(&view, STRIP_STEP_USEC);
        g_autoptr(Picture) frame = player_capture(view.player);
        picture_blend(strip, frame, 0, i * size.height);
    }
    g_autoptr(json_object) answer = json_object_new_object();
    json_add_integer(answer, "frames", STRIP_FRAMES);
    json_add_integer(answer, "milliseconds", STRIP_STEP_USEC / USEC_PER_MSEC);
    return answer_with(answer, strip, reply);
}

int main(void)
{
    static const HelperMethod methods[] = {
        {"frame", "(aysay)", answer_frame},
        {"check", "(aysay)", answer_check},
        {"strip", "(aysay)", answer_strip},
    };
    static Service service;
    setpriority(PRIO_PROCESS, 0, NICENESS);
    fence_raise(TEMPLATES_LINK);
    return helper_serve(methods, G_N_ELEMENTS(methods), &service);
}
