/*
 * The life of a win. store/wins.h keeps each step on the disk.
 *
 *  drawn   An action has asked the store, and further draws are ignored. If no answer comes in
 *          time, or the show closes first, whatever the store goes on to give is returned.
 *  stored  world_award: the world holds it. It follows its visitor from scene to scene, and through
 *          reloads and restarts, for as long as there is more of it to show.
 *  seen    A frame on a lit screen had its code or its name; or, where no such text lies ahead,
 *          the scene that stands for it (see sighting.c). From here on it stays spent.
 *  gone    Its code's scene is left, a new visit begins, nobody has touched the screen for two
 *          minutes, the show closes, or another draw takes its place. Unless it was seen, it goes
 *          back to stock.
 */
#include "world/internal.h"

/* How long a touch cannot draw over a limited prize once it is seen, or over any before. */
#define READING_USEC (5 * USEC_PER_SEC)
/* A limited prize may take longer to reveal. */
#define REVEAL_USEC (30 * USEC_PER_SEC)
/* Fingers that land this close together, with the first still down, are one hand. */
#define ONE_TOUCH_USEC USEC_PER_SEC
/* A win that is seen this soon was there from the start, whatever the frame rate. */
#define FIRST_FRAME_USEC (USEC_PER_SEC / 4)
#define UNATTENDED_USEC (120 * USEC_PER_SEC)

static int current_scene(const World *world)
{
    return (int)(world->written_scene - world->show->scenes);
}

static SceneReach reach_of(const World *world, int scene)
{
    const SceneReach *const reaches = world->show->prize_reach.scenes;
    return reaches ? reaches[scene] : (SceneReach){0};
}

SceneReach prize_reach(const World *world)
{
    return reach_of(world, current_scene(world));
}

const char *prize_label(const World *world)
{
    const Award *const award = &world->draws.award;
    const Prize *const prize = award->prize;
    return prize ? prize->labels[world_language(world, prize->label_count)] : award->label;
}

bool prize_is_in_own_scene(const World *world)
{
    const Prize *const prize = world->draws.award.prize;
    return prize && prize->scene == current_scene(world);
}

static bool is_on_display(const World *world)
{
    return prize_is_in_own_scene(world) || prize_reach(world).shows;
}

static void note_parts(World *world, PrizeParts parts)
{
    Award *const award = &world->draws.award;
    const PrizeParts news = parts & ~award->seen;
    if (!news)
        return;
    if (!award->seen)
        world_report(world, (Event){.kind = EVENT_PRIZE_SEEN});
    award->seen |= news;
    const int64_t placed_usec = MAX(award->awarded_usec, world->scene_start_usec);
    const int64_t seen_usec =
        world->now_usec - placed_usec < FIRST_FRAME_USEC ? placed_usec : world->now_usec;
    award->protected_usec = award->limited ? seen_usec + READING_USEC : 0;
}

static void release(World *world)
{
    if (!world->draws.award.held)
        return;
    world->draws.award = (Award){0};
    world->stirred = true;
    world->watch.changed |= READS_REST;
    world_report(world, (Event){.kind = EVENT_PRIZE_GONE});
}

/* Its scene has run its course, so whatever that had to tell by a formula has been told. */
void prize_let_go(World *world)
{
    if (world->draws.award.glimpsed)
        note_parts(world, PRIZE_SCENE);
    release(world);
}

void world_end_visit(World *world)
{
    world->draws.pending = false;
    release(world);
}

static bool is_protected(const World *world)
{
    const Draws *const draws = &world->draws;
    if (draws->insisting || draws->awarding ||
        world->now_usec - world->last_input_usec > READING_USEC)
        return false;
    return (draws->award.held && world->now_usec < draws->award.protected_usec) ||
           (world->finger_count > 1 && world->now_usec < draws->drawn_usec + ONE_TOUCH_USEC);
}

/* A win that has no text to be seen by shares the fate of the one that follows it. */
static bool leads_to_next(const World *world)
{
    return !world->draws.award.seen && !prize_reach(world).shows &&
           (world->draws.awarding || !world->show->prize_reach.any_shows);
}

void prize_request_draw(World *world, int pool, const char *once)
{
    Draws *const draws = &world->draws;
    /* A key that was just refused would be refused again, for ever. */
    if (draws->pending || (once && draws->refusing) || replay_repeats(world))
        return;
    if (is_protected(world)) {
        /* The scene that was to reveal the result would have none. */
        world->next_scene = -1;
        world->goes_back = false;
        return;
    }
    /* A prize's scene that draws again by itself would empty the shop. */
    draws->draws_in_a_row = draws->awarding ? draws->draws_in_a_row + 1 : 0;
    if ((draws->awarding && draws->award.pool == &world->show->pools[pool]) ||
        draws->draws_in_a_row >= LIMIT_ACTION_DEPTH) {
        world_drop(world, "one draw from a pool at a time");
        return;
    }
    if (leads_to_next(world))
        draws->award = (Award){0};
    else
        prize_let_go(world);
    draws->pending = draws->begun = true;
    draws->drawn_usec = world->now_usec;
    draws->drawn_in = current_scene(world);
    const Scene *const scene =
        world->next_scene < 0 ? world->written_scene : &world->show->scenes[world->next_scene];
    world_report(world,
                 (Event){.kind = EVENT_DRAW, .index = pool, .name = scene->name, .text = once});
}

static bool has_business_in(const World *world, int scene)
{
    const PrizeParts seen = world->draws.award.seen;
    const SceneReach reach = reach_of(world, scene);
    const bool is_start = scene == world->start_scene;
    if ((seen & PRIZE_CODE) || (is_start && world->draws.idling))
        return false;
    if (is_start || (reach.draws && scene == world->draws.drawn_in))
        return !seen && reach.shows;
    if (reach.draws)
        return reach.shows & ~seen;
    /* Where no text lies ahead, formulas may still ask which prize it was. */
    return !reach.ahead || (reach.ahead & ~seen);
}

bool prize_follow(World *world, int scene)
{
    if (reach_of(world, scene).draws_on_entry && world->last_input_usec == world->now_usec &&
        is_protected(world)) {
        world->goes_back = false;
        return false;
    }
    if (world->draws.award.held && !has_business_in(world, scene))
        prize_let_go(world);
    return true;
}

static void hold(World *world, int pool, int place, const char *code)
{
    Draws *const draws = &world->draws;
    Award *const award = &draws->award;
    const Prize *const prize = &world->show->pools[pool].prizes[place];
    *award = (Award){
        .held = true,
        .pool = &world->show->pools[pool],
        .prize = prize,
        .place = place + 1,
        .limited = prize_is_limited(prize),
        .awarded_usec = world->now_usec,
        .protected_usec = world->now_usec + (prize_is_limited(prize) ? REVEAL_USEC : READING_USEC),
    };
    text_copy(award->name, sizeof award->name, prize->name);
    text_copy(award->label, sizeof award->label, prize_label(world));
    text_copy(award->code, sizeof award->code, code ?: "");
    draws->serial++;
    draws->pending = false;
    world_begin_turn(world);
    world_report(
        world,
        (Event){.kind = EVENT_PRIZE, .pool = award->pool->name, .name = prize->name, .code = code});
}

void world_award(World *world, int pool, int prize, const char *code)
{
    hold(world, pool, prize, code);
    const int scene = world->draws.award.prize->scene;
    /* A slow disk may answer when the show has moved on. */
    const bool moved_on = world->scene_start_usec > world->draws.drawn_usec;
    world->draws.awarding = scene >= 0;
    if (scene >= 0)
        scene_enter(world, scene);
    else if (moved_on && world->show->prize_reach.any_shows &&
             !has_business_in(world, current_scene(world)))
        release(world);
    scene_schedule(world);
    world_end_turn(world);
    world->draws.awarding = false;
}

void world_resume_award(World *world, int pool, int prize, const char *code, int scene)
{
    hold(world, pool, prize, code);
    if (scene >= 0 && scene != current_scene(world)) {
        replay_begin(world, &world->show->scenes[scene], USEC_NEVER, false);
        scene_enter(world, scene);
    }
    scene_schedule(world);
    world_end_turn(world);
}

void world_refuse_draw(World *world)
{
    world->draws.pending = false;
    world_begin_turn(world);
    /* Wins that were to lead to this one have led nowhere. */
    world_report(world, (Event){.kind = EVENT_PRIZE_GONE});
    world->draws.refusing = true;
    actions_run(world, NULL, world->scene->on_refused);
    world_end_turn(world);
    world->draws.refusing = false;
}

void world_note_seen(World *world, PrizeSighting sighting)
{
    if (!world->draws.award.held || sighting.serial != world->draws.serial)
        return;
    world->draws.award.glimpsed |= sighting.glimpse;
    note_parts(world, sighting.parts);
}

/* A scene that shows it may give its winner longer. */
int64_t prize_expiry_usec(const World *world)
{
    const Award *const award = &world->draws.award;
    if (!award->held)
        return USEC_NEVER;
    const Scene *const scene = world->scene;
    const int64_t touched_usec = MAX(award->awarded_usec, world->last_input_usec);
    int64_t expiry_usec = touched_usec + UNATTENDED_USEC;
    if (is_on_display(world) && scene->idle_usec < USEC_NEVER)
        expiry_usec =
            MAX(expiry_usec, MAX(touched_usec, world->scene_start_usec) + scene->idle_usec);
    if (is_on_display(world) && scene->duration_usec < USEC_NEVER)
        expiry_usec = MAX(expiry_usec, world->scene_start_usec + scene->duration_usec);
    return expiry_usec;
}

/* In the pool of the same name, if it is still there. */
static void find_again(const Show *show, const Award *old, Award *award)
{
    award->pool = NULL;
    award->prize = NULL;
    for (int i = 0; old->prize && i < show->pool_count; i++) {
        const PrizePool *const pool = &show->pools[i];
        for (int j = 0; j < pool->prize_count; j++) {
            if (g_str_equal(pool->prizes[j].key, old->prize->key) &&
                (!award->prize || g_str_equal(pool->name, old->pool->name))) {
                award->pool = pool;
                award->prize = &pool->prizes[j];
                award->place = j + 1;
                text_copy(award->name, sizeof award->name, award->prize->name);
            }
        }
    }
}

int prize_inherit(World *world, const World *predecessor, int scene)
{
    const Draws *const old = &predecessor->draws;
    Draws *const draws = &world->draws;
    draws->serial = old->serial;
    draws->award = old->award;
    if (!old->award.held)
        return scene;
    find_again(world->show, &old->award, &draws->award);
    if (old->drawn_in >= 0)
        draws->drawn_in =
            show_find_scene(world->show, predecessor->show->scenes[old->drawn_in].name);
    if (g_str_equal(world->show->scenes[scene].name, predecessor->scene->name))
        return scene;
    if (draws->award.prize && draws->award.prize->scene >= 0 && prize_engages(predecessor))
        return draws->award.prize->scene;
    release(world);
    return scene;
}

bool prize_is_owed(const World *world)
{
    const Award *const award = &world->draws.award;
    return award->held && (!award->seen || (prize_reach(world).ahead & ~award->seen));
}

/* A result that stays where it was drawn, in a scene with no end, gets only time to be read. */
bool prize_engages(const World *world)
{
    const Award *const award = &world->draws.award;
    if (!award->held)
        return false;
    if (world->now_usec < award->protected_usec || (!award->seen && prize_reach(world).ahead))
        return true;
    const int scene = current_scene(world);
    const bool stays = scene == world->draws.drawn_in && !prize_is_in_own_scene(world) &&
                       !reach_of(world, scene).draws_on_entry;
    return is_on_display(world) &&
           (!stays || world->scene->idle_usec < USEC_NEVER || scene_seconds_left(world) > 0);
}
