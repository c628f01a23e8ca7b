#include "show/read_parts.h"

#include "show/values.h"

static const Key keys[] = {
    {"sprite", read_sprite, FIELD(PartSpec, sprite), .required = true,
     ABOUT(SPRITE, "What it shows")},
    {"at", read_point, FIELD(PartSpec, at), ANY_DISTANCE, .unit = "px", .initial = "(0, 0)",
     .formula = WORKED_OUT_LIVE,
     ABOUT(POINT, "Where its anchor goes, from the object's own place")},
    {"visible", read_live_formula, FIELD(PartSpec, visible), .cancels = true, .otherwise = "always",
     ABOUT(FORMULA, "While this is false the part is left out")},
};

const KeyTable part_keys = {.name = "part", .what = "a part", KEYS(keys)};

bool read_parts(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    const int count = node_length(node);
    if (count > LIMIT_PARTS)
        return loader_expected(loader, node, "within the limit of %d parts", LIMIT_PARTS);
    PartSpec *const parts = ARENA_NEW(loader->scratch, PartSpec, count);
    bool valid = true;
    for (int i = 0; i < count; i++) {
        const Node *const item = node_item(node, i);
        valid &= keys_read(loader, item, &part_keys, &parts[i]) &&
                 keys_require(loader, item, &part_keys, "sprite", "\"picture.png\"") &&
                 parts[i].sprite.sprite;
    }
    if (valid)
        *(SpriteUse *)field =
            (SpriteUse){parts[0].sprite.sprite, .parts = parts, .part_count = count};
    return valid;
}

static float plain_or_zero(float number)
{
    return deferred_in_float(number) < 0 ? number : 0;
}

/* With the usual hit shape each part is hit as it would be alone; any other is the whole's. */
static State make_part(const PartSpec *spec, const State *whole)
{
    const Sprite *const sprite = spec->sprite.sprite;
    const HitShape own_shape = sprite->kind == SPRITE_CLIP ? HIT_PIXELS : HIT_BOX;
    State part = *whole;
    part.is_part = true;
    state_set_sprite(&part, sprite, spec->sprite.live_color);
    part.anchor = spec->sprite.anchor_given ? spec->sprite.anchor : whole->anchor;
    part.part_at = spec->at;
    part.visible = spec->visible;
    part.is_live = spec->visible || sprite_is_live(sprite);
    part.hit = (Hit){.shape = whole->hit.shape == HIT_PIXELS ? own_shape : HIT_NONE,
                     .is_written = whole->hit.is_written};
    part.scratch_radius = 0;
    return part;
}

void parts_attach(Loader *loader, const SpriteUse *use, State *state)
{
    State *const parts = ARENA_NEW(loader->keep, State, use->part_count);
    Point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int i = 0; i < use->part_count; i++) {
        const State *const part = &parts[i];
        parts[i] = make_part(&use->parts[i], state);
        const Extent size = part->sprite->size;
        const Point corner = {plain_or_zero(part->part_at.x) - part->anchor.x * size.width,
                              plain_or_zero(part->part_at.y) - part->anchor.y * size.height};
        low = (Point){MIN(low.x, corner.x), MIN(low.y, corner.y)};
        high = (Point){MAX(high.x, corner.x + size.width), MAX(high.y, corner.y + size.height)};
    }
    loader->cast_size += use->part_count;

    state->parts = parts;
    state->part_count = use->part_count;
    state->parts_size = (Extent){MAX(high.x - low.x, 1), MAX(high.y - low.y, 1)};
    state->anchor = (Point){-low.x / state->parts_size.width, -low.y / state->parts_size.height};
    if (state->hit.radius == 0)
        state->hit.radius = MAX(state->parts_size.width, state->parts_size.height) / 2;
}
