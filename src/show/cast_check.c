#include "show/cast_check.h"

#include "show/cast.h"

typedef struct {
    Loader *loader;
    const Actor *actor;
    CastCheck how;
} Checking;

static void check_state_name(const Checking *checking, Name name, Origin origin)
{
    const Actor *actor = checking->actor;
    if (checking->how == CHECK_NOTHING || actor_state_index(actor, name) >= 0)
        return;
    if (checking->how == CHECK_FOR_ANY_LAYER &&
        g_strv_contains(WORDS(CROWD_ARRIVING_STATE, CROWD_SETTLED_STATE, CROWD_LEAVING_STATE),
                        name))
        return;
    /* An action is met once for each state and layer that inherits it. */
    g_autofree char *once = g_strdup_printf("%p %d %s", (void *)origin.file, origin.line, name);
    if (!loader_first_time(checking->loader, once))
        return;

    Choices choices = {.nearest.typed = name};
    for (int i = 0; loader_wants_choices(checking->loader) && i < actor->state_count; i++)
        choices_offer(&choices, actor->states[i].name);
    g_autofree char *where =
        actor->name ? g_strdup_printf(" of the actor \"%s\"", actor->name) : g_strdup("");
    loader_unknown(checking->loader, origin, "state", where, &choices);
}

static bool within_limit(const Checking *checking, int more)
{
    checking->loader->cast_size += more;
    return checking->loader->cast_size <= LIMIT_CAST_SIZE;
}

static void check_actions(const Checking *checking, const Actions *actions)
{
    for (int i = 0; i < actions->count && within_limit(checking, 1); i++) {
        const Action *action = action_outcome(&actions->items[i]);
        if (action->verb == VERB_STATE)
            check_state_name(checking, action->name, action->origin);
    }
}

static void check_timers(const Checking *checking, const Timers *timers)
{
    for (int i = 0; i < timers->count && within_limit(checking, 1); i++)
        check_actions(checking, &timers->items[i].actions);
}

static void check_state(const Checking *checking, const State *state)
{
    const Actions *lists[] = {&state->on_enter,     &state->on_end,  &state->on_tap,
                              &state->on_destroyed, &state->on_gone, &state->on_release};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        check_actions(checking, lists[i]);
    check_timers(checking, &state->cues);
    check_timers(checking, &state->every);
    for (int i = 0; i < state->on_change.count && within_limit(checking, 1); i++)
        check_actions(checking, &state->on_change.items[i].actions);
    for (int i = 0; i < state->collision_count && within_limit(checking, 1); i++)
        check_actions(checking, &state->collisions[i].actions);
    for (int i = 0; i < state->drop_count && within_limit(checking, 1); i++)
        check_actions(checking, &state->drops[i].actions);
}

static void check_dragged(const Checking *checking, Origin origin)
{
    const Actor *actor = checking->actor;
    if (checking->how != CHECK_AS_IT_IS || actor_has_motion(actor, MOTION_DRAG))
        return;
    for (int i = 0; i < actor->state_count; i++) {
        if (actor->states[i].drop_count || actor->states[i].on_release.count) {
            loader_fail(
                checking->loader, origin,
                "\"%s\" would never run, as nothing here can be dragged; add motion = \"drag\";",
                actor->states[i].drop_count ? "on_drop" : "on_release");
            return;
        }
    }
}

void cast_check(Loader *loader, const Actor *actor, const Node *start, Origin origin, CastCheck how)
{
    const Checking checking = {loader, actor, how};
    if (start)
        check_state_name(&checking, loader_name(loader, start->string), start->origin);
    check_timers(&checking, &actor->every);
    check_dragged(&checking, origin);
    for (int i = 0; i < actor->state_count && within_limit(&checking, 1); i++)
        check_state(&checking, &actor->states[i]);
    if (loader->cast_size > LIMIT_CAST_SIZE)
        loader_fail(loader, origin,
                    "the show is past the limit of %d states and actions, counted once for each "
                    "layer that uses them; use fewer",
                    LIMIT_CAST_SIZE);
}
