/* The show as JSON: dumps, status and events. */
#include "base/clock.h"
#include "player/internal.h"
#include "player/videos.h"

#define MAX_LISTED_FAULTS 20

static void put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
}

static json_object *string_or_null(const char *string)
{
    return string ? json_object_new_string(string) : NULL;
}

/* Rounded, so that 0.1 reads as 0.1 and not as its nearest float. */
static json_object *number(double value, double steps_per_unit)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const double rounded =
        isfinite(value) ? rint(value * steps_per_unit) / steps_per_unit + 0.0 : 0;
    return json_object_new_double_s(rounded, g_ascii_formatd(text, sizeof text, "%.15g", rounded));
}

static json_object *measure(float value)
{
    return number(value, 1000);
}

static json_object *seconds(int64_t usec)
{
    return number(usec_to_seconds(usec), USEC_PER_SEC);
}

static void put_value(void *object, Name name, Value value)
{
    char room[VALUE_NUMBER_BYTES];
    if (value.text)
        put(object, name, json_object_new_string(value.text));
    else if (value.kind == VALUE_DECIMAL)
        put(object, name, json_object_new_double_s(value.decimal, value_spell(value, room)));
    else
        put(object, name, json_object_new_int64(value.whole));
}

static json_object *describe_show(const Player *player)
{
    const Show *const show = baked_show_show(player->baked);
    const WorldStatus status = world_status(player->world);
    json_object *const counters = json_object_new_object();
    for (int i = 0; i < show->counter_count; i++)
        put_value(counters, show->counters[i].name, status.counters[i]);

    json_object *const description = json_object_new_object();
    put(description, "time", seconds(status.time_usec));
    put(description, "scene", json_object_new_string(player_scene(player)->name));
    put(description, "counters", counters);
    return description;
}

static void put_content(json_object *object, const World *world, const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    if (sprite && sprite->text_count) {
        char text[LIMIT_TEXT_BYTES];
        world_format_text(world, figure, text);
        put(object, sprite->kind == SPRITE_FILE ? "file" : "text", json_object_new_string(text));
    } else if (sprite && sprite->clip && figure->state->is_part &&
               clip_path(sprite->clip, figure->frame)) {
        g_autofree char *path = g_utf8_make_valid(clip_path(sprite->clip, figure->frame), -1);
        put(object, "file", json_object_new_string(path));
    }
}

/* It belongs to the last of `objects`. */
static void add_part(json_object *objects, const World *world, const LayerView *view,
                     const Figure *figure)
{
    json_object *const whole =
        json_object_array_get_idx(objects, json_object_array_length(objects) - 1);
    json_object *const part = json_object_new_object();
    const Point offset = layer_view_offset(view);
    put(part, "x", measure(figure->at.x + offset.x));
    put(part, "y", measure(figure->at.y + offset.y));
    put_content(part, world, figure);
    json_object_array_add(json_object_object_get(whole, "parts"), part);
}

static json_object *describe_figure(const World *world, const Snapshot *snapshot,
                                    const LayerView *view, const Figure *figure)
{
    const int layer = view->layer;
    const Name layer_name = snapshot->scene->layers[layer].name;
    const Point offset = layer_view_offset(view);
    json_object *const object = json_object_new_object();
    put(object, "id", json_object_new_uint64(figure->id));
    put(object, "layer", string_or_null(layer_name) ?: json_object_new_int(layer));
    put(object, "actor", string_or_null(world_actor_of(world, figure)->name));
    put(object, "state", string_or_null(figure->state->name));
    put(object, "frame", json_object_new_int(figure->frame));
    put(object, "x", measure(figure->at.x + offset.x));
    put(object, "y", measure(figure->at.y + offset.y));
    put(object, "alpha", measure(figure->alpha));
    put(object, "angle", measure(figure->angle));
    put(object, "scale", measure(figure->scale));
    put(object, "mirrored", json_object_new_boolean(figure->mirrored));
    json_object *const values = json_object_new_object();
    world_list_values(world, figure, put_value, values);
    put(object, "values", values);
    put_content(object, world, figure);
    if (figure->state->parts)
        put(object, "parts", json_object_new_array());
    return object;
}

json_object *player_dump(const Player *player)
{
    const Snapshot snapshot = world_snapshot(player->world);
    json_object *const objects = json_object_new_array();
    for (const LayerView *view = snapshot.layers; view < snapshot.layers + snapshot.view_count;
         view++) {
        for (int i = view->first; i < view->first + view->count; i++) {
            const Figure *const figure = &snapshot.figures[snapshot.order[i]];
            if (figure->state->is_part)
                add_part(objects, player->world, view, figure);
            else
                json_object_array_add(objects,
                                      describe_figure(player->world, &snapshot, view, figure));
        }
    }
    json_object *const dump = describe_show(player);
    put(dump, "objects", objects);
    return dump;
}

static json_object *describe_art(const Player *player)
{
    g_autoptr(Problems) problems = problems_new();
    player_list_faults(player, FAULTS_ALL, problems);
    json_object *const faults = json_object_new_array();
    for (guint i = 0; i < MIN(problems->len, MAX_LISTED_FAULTS); i++) {
        g_autofree char *fault = g_utf8_make_valid(problems->pdata[i], -1);
        json_object_array_add(faults, json_object_new_string(fault));
    }
    json_object *const art = json_object_new_object();
    put(art, "state", json_object_new_string(problems->len ? "failing" : "ok"));
    const Videos *const videos = baked_show_videos(player->baked);
    put(art, "megabytes",
        number((double)(art_cache_bytes() + videos_bytes(videos)) / (1 << 20), 10));
    put(art, "waits", json_object_new_uint64(player->art_waits));
    put(art, "faults", faults);
    put(art, "videos", videos_describe(videos));
    return art;
}

json_object *player_status(const Player *player)
{
    const WorldStatus world = world_status(player->world);
    json_object *const status = describe_show(player);
    put(status, "objects", json_object_new_int(world.object_count));
    put(status, "art", describe_art(player));
    put(status, "dropped", json_object_new_uint64(world.dropped));
    put(status, "overloaded_frames", json_object_new_uint64(player->overloaded_frames));
    put(status, "detail", json_object_new_string(world.detail_shed ? "low" : "high"));
    if (player->tables)
        put(status, "tables", table_watcher_describe(player->tables));
    if (player->options.store)
        put(status, "store", store_client_describe(player->options.store));
    if (player->options.sound)
        put(status, "sound", sound_player_describe(player->options.sound));
    return status;
}

json_object *player_describe_event(const Event *event)
{
    static const char *const names[] = {
        [EVENT_SCENE] = "scene", [EVENT_TAP] = "tap",     [EVENT_SECOND] = "second",
        [EVENT_END] = "end",     [EVENT_PRIZE] = "prize", [EVENT_EMIT] = "emit",
    };
    g_assert(event->kind < G_N_ELEMENTS(names));
    json_object *const object = json_object_new_object();
    put(object, "time", seconds(event->time_usec));
    put(object, "event", json_object_new_string(names[event->kind]));
    if (event->pool)
        put(object, "pool", json_object_new_string(event->pool));
    if (event->name)
        put(object, "name", json_object_new_string(event->name));
    if (event->kind == EVENT_PRIZE) {
        put(object, "code", string_or_null(event->code));
    } else if (event->kind == EVENT_SECOND) {
        put(object, "time_left", json_object_new_int64(event->value));
    } else if (event->kind == EVENT_TAP) {
        put(object, "x", measure(event->at.x));
        put(object, "y", measure(event->at.y));
        put(object, "id", event->id ? json_object_new_uint64(event->id) : NULL);
    }
    return object;
}
