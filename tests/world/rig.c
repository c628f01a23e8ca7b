#include "rig.h"

#include "base/limits.h"

static const char sprites[] =
    "sprites = {"
    " dot = { pixels = 'w'; palette = { w = 'white'; }; };"
    " block = { pixels = 'w'; palette = { w = 'white'; }; size = (20, 20); };"
    " packet = { pixels = 'r'; palette = { r = 'red'; }; size = (60, 80); };"
    " ring = { pixels = ('www', 'w.w', 'www'); palette = { w = 'white'; }; size = (30, 30); };"
    " walker = { pixels = 'wwwwwwww'; palette = { w = 'white'; }; cell = (1, 1);"
    "            size = (49, 83); fps = 16.666667; };"
    "};";

Show *rig_load(const char *text)
{
    g_autofree char *whole = g_strdelimit(g_strconcat(sprites, text, NULL), "'", '"');
    g_autoptr(Problems) problems = problems_new();
    Show *const show = show_load_text("rig.conf", whole, problems);
    problems_print(problems);
    assert_non_null(show);
    return show;
}

static void note_event(void *data, const Event *event)
{
    g_array_append_vals(data, event, 1);
}

Rig *rig_new_seeded(const char *text, uint64_t seed)
{
    Rig *const rig = g_new(Rig, 1);
    rig->show = rig_load(text);
    rig->events = g_array_new(FALSE, FALSE, sizeof(Event));
    rig->world = world_new(rig->show, &(WorldOptions){.seed = seed,
                                                      .scene = rig->show->start,
                                                      .on_event = note_event,
                                                      .event_data = rig->events});
    rig->snapshot = world_snapshot(rig->world);
    return rig;
}

Rig *rig_new(const char *text)
{
    return rig_new_seeded(text, 1);
}

void rig_free(Rig *rig)
{
    world_free(rig->world);
    show_unref(rig->show);
    g_array_unref(rig->events);
    g_free(rig);
}

void rig_run_to(Rig *rig, double seconds)
{
    while (!world_advance(rig->world, usec_from_seconds(seconds)))
        continue;
    rig->snapshot = world_snapshot(rig->world);
}

void rig_press(Rig *rig, uint32_t finger, float x, float y)
{
    const Snapshot now = world_snapshot(rig->world);
    g_autofree Target *targets = g_new(Target, now.figure_count + 1);
    TapFrame seen = {.scene_serial = now.scene_serial, .targets = targets};
    for (const LayerView *view = now.layers; view < now.layers + now.view_count; view++) {
        for (int i = view->first; i < view->first + view->count; i++) {
            Figure figure = now.figures[now.order[i]];
            figure.at.x += layer_view_offset(view).x;
            figure.at.y += layer_view_offset(view).y;
            targets[seen.target_count++] = (Target){figure, figure_size(&figure), view->layer};
        }
    }
    world_finger_down(rig->world, finger, (Point){x, y}, &seen);
    rig->snapshot = world_snapshot(rig->world);
}

void rig_tap(Rig *rig, float x, float y)
{
    rig_press(rig, 99, x, y);
    world_finger_up(rig->world, 99);
    rig->snapshot = world_snapshot(rig->world);
}

void rig_send(Rig *rig, const char *action)
{
    g_autoptr(Action) parsed = show_parse_action(rig->show, action, NULL);
    assert_non_null(parsed);
    world_perform(rig->world, parsed);
    rig->snapshot = world_snapshot(rig->world);
}

int rig_count(const Rig *rig, int layer)
{
    return rig->snapshot.layers[layer].count;
}

Figure rig_figure(const Rig *rig, int layer, int index)
{
    assert_true(index >= 0 && index < rig_count(rig, layer));
    return rig->snapshot.figures[rig->snapshot.order[rig->snapshot.layers[layer].first + index]];
}

const char *rig_text(const Rig *rig, int layer)
{
    const Figure figure = rig_figure(rig, layer, 0);
    char text[LIMIT_TEXT_BYTES];
    world_format_text(rig->world, &figure, text);
    return g_intern_string(text);
}

int64_t rig_counter(const Rig *rig, const char *name)
{
    const int index = show_find_counter(rig->show, name);
    assert_true(index >= 0);
    return world_status(rig->world).counters[index].whole;
}

int rig_event_count(const Rig *rig, EventKind kind)
{
    int count = 0;
    for (unsigned i = 0; i < rig->events->len; i++)
        count += g_array_index(rig->events, Event, i).kind == kind;
    return count;
}

const char *rig_scene(const Rig *rig)
{
    return rig->snapshot.scene->name;
}
