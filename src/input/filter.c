/*
 * A press is one or more contacts in a row on one place. Landings and moves on a sound panel are
 * passed on at once. Only a lift waits, to see whether the contact closes again.
 *
 *   FREE      lands                                 -> COUNTED   the finger lands
 *   FREE      lands where brief phantoms are        -> DOUBTED
 *   FREE      lands where lasting phantoms are      -> PHANTOM
 *   DOUBTED   lasts as a finger does                -> COUNTED   the finger lands
 *   COUNTED   stays where it is for too long        -> STUCK     the finger is cancelled
 *   PHANTOM, STUCK  moves away                      -> COUNTED   the finger lands
 *   any       stays open for longer than a bounce   -> FREE      a counted finger lifts
 */
#include "input/filter.h"

#include "base/log.h"
#include "input/phantoms.h"
#include "input/settler.h"

/* In fractions of the panel. */
#define STILL_RADIUS 0.02F
#define BOUNCE_RADIUS 0.025F
#define RESISTIVE_BOUNCE_RADIUS 0.06F

/* A finger that is held still trembles, though not every panel reports that. */
#define SILENT_USEC (90 * USEC_PER_SEC)
#define TREMBLING_USEC (300 * USEC_PER_SEC)
/* Samples that come closer than this were sent in a batch, and say nothing of speed. */
#define SHORTEST_SAMPLE_USEC (4 * USEC_PER_MSEC)

typedef enum {
    PRESS_FREE,
    PRESS_COUNTED,
    PRESS_DOUBTED,
    PRESS_PHANTOM,
    PRESS_STUCK,
} PressState;

typedef struct {
    PressState state;
    bool is_open; /* it has no contact, since `heard_usec` */
    bool has_travelled;
    Point at, resting_at;
    float speed; /* in panels a second */
    int64_t landed_usec, resting_since_usec, heard_usec;
} Press;

struct TouchFilter {
    char *name;
    Sensor sensor;
    uint32_t first_finger;
    TouchHandler *pass;
    void *data;
    int64_t passed_usec;
    bool expects_one_finger;

    Settler settler;
    Phantoms phantoms;
    Press presses[FILTER_MAX_CONTACTS];
    int press_count; /* how many have ever been used */
    Press *press_in_slot[FILTER_MAX_CONTACTS];
};

static char *describe(const char *what, Point at)
{
    return g_strdup_printf("%s %.0f%% across and %.0f%% down the panel", what, at.x * 100,
                           at.y * 100);
}

static char *describe_stuck(const Press *press)
{
    return describe("a stuck contact", press->resting_at);
}

static char *describe_spot(const TouchFilter *filter, const Spot *spot)
{
    return spot == &filter->phantoms.everywhere
               ? g_strdup("brief phantom touches all over the panel")
               : describe("phantom touches", spot->at);
}

static void pass_on(TouchFilter *filter, const Press *press, Touch touch)
{
    touch.finger = filter->first_finger + (uint32_t)(press - filter->presses);
    touch.at = press->at;
    touch.time_usec = filter->passed_usec = MAX(touch.time_usec, filter->passed_usec);
    filter->pass(filter->data, &touch);
}

static void count(TouchFilter *filter, Press *press, int64_t time_usec)
{
    press->state = PRESS_COUNTED;
    pass_on(filter, press, (Touch){.phase = TOUCH_DOWN, .time_usec = time_usec});
}

static void stop_counting(TouchFilter *filter, Press *press, PressState state, Touch lift)
{
    const bool was_counted = press->state == PRESS_COUNTED;
    press->state = state;
    lift.phase = TOUCH_UP;
    if (was_counted)
        pass_on(filter, press, lift);
}

static void finish(TouchFilter *filter, Press *press)
{
    stop_counting(filter, press, PRESS_FREE, (Touch){.time_usec = press->heard_usec});
    if (press->has_travelled)
        return;
    const Spot *const spot = phantoms_note(&filter->phantoms, press->resting_at, press->landed_usec,
                                           press->heard_usec, filter->sensor == SENSOR_POINTER);
    if (spot) {
        g_autofree char *description = describe_spot(filter, spot);
        log_warning("%s: ignoring %s until they stop", filter->name, description);
    }
}

static int64_t press_deadline_usec(const Press *press)
{
    if (press->state != PRESS_FREE && press->is_open)
        return press->heard_usec + FILTER_BOUNCE_USEC;
    if (press->state == PRESS_DOUBTED)
        return press->landed_usec + PHANTOM_BRIEF_USEC;
    if (press->state == PRESS_COUNTED)
        return MIN(press->heard_usec + SILENT_USEC, press->resting_since_usec + TREMBLING_USEC);
    return USEC_NEVER;
}

static void on_deadline(TouchFilter *filter, Press *press, int64_t deadline_usec)
{
    if (press->is_open) {
        finish(filter, press);
    } else if (press->state == PRESS_DOUBTED) {
        count(filter, press, press->landed_usec);
    } else {
        stop_counting(filter, press, PRESS_STUCK,
                      (Touch){.time_usec = deadline_usec, .cancelled = true});
        g_autofree char *description = describe_stuck(press);
        log_warning("%s: ignoring %s until it moves or lifts", filter->name, description);
    }
}

/* The index of the press whose deadline comes first. */
static int most_urgent(const TouchFilter *filter)
{
    int first = 0;
    for (int i = 1; i < filter->press_count; i++) {
        if (press_deadline_usec(&filter->presses[i]) < press_deadline_usec(&filter->presses[first]))
            first = i;
    }
    return first;
}

static void advance_presses(TouchFilter *filter, int64_t now_usec)
{
    for (;;) {
        Press *const press = &filter->presses[most_urgent(filter)];
        const int64_t deadline_usec = press_deadline_usec(press);
        if (deadline_usec > now_usec || deadline_usec == USEC_NEVER)
            return;
        on_deadline(filter, press, deadline_usec);
    }
}

static void finish_open_presses(TouchFilter *filter)
{
    for (Press *press = filter->presses; press < filter->presses + filter->press_count; press++) {
        if (press->state != PRESS_FREE && press->is_open)
            finish(filter, press);
    }
}

static void on_move(TouchFilter *filter, Press *press, const Touch *contact)
{
    const float step = point_distance(press->at, contact->at);
    press->speed = step / (float)usec_to_seconds(
                              MAX(contact->time_usec - press->heard_usec, SHORTEST_SAMPLE_USEC));
    press->at = contact->at;
    press->heard_usec = contact->time_usec;
    const bool has_left = point_distance(press->resting_at, press->at) > STILL_RADIUS;
    if (has_left) {
        press->has_travelled = true;
        press->resting_at = press->at;
        press->resting_since_usec = contact->time_usec;
    }
    if (press->state == PRESS_COUNTED && step > 0)
        pass_on(filter, press, (Touch){.phase = TOUCH_MOVE, .time_usec = contact->time_usec});
    else if (has_left && (press->state == PRESS_PHANTOM || press->state == PRESS_STUCK))
        count(filter, press, contact->time_usec);
}

/* The nearest open press that could have got to where `contact` lands, or NULL. */
static Press *find_bounced(TouchFilter *filter, const Touch *contact)
{
    const float radius =
        filter->sensor == SENSOR_RESISTIVE ? RESISTIVE_BOUNCE_RADIUS : BOUNCE_RADIUS;
    Press *nearest = NULL;
    float least = INFINITY;
    for (Press *press = filter->presses; press < filter->presses + filter->press_count; press++) {
        if (press->state == PRESS_FREE || !press->is_open)
            continue;
        const float distance = point_distance(press->at, contact->at);
        /* The samples on either side of the gap add about as long again. */
        const float travel = press->speed * (float)usec_to_seconds(2 * FILTER_BOUNCE_USEC);
        if (distance < least && distance <= radius + (press->has_travelled ? travel : 0)) {
            nearest = press;
            least = distance;
        }
    }
    return nearest;
}

/* A finger has its slot's number, unless another that may yet bounce still has that. */
static Press *find_free(TouchFilter *filter, uint32_t slot)
{
    for (uint32_t i = 0; i < FILTER_MAX_CONTACTS; i++) {
        const int index = (int)((slot + i) % FILTER_MAX_CONTACTS);
        if (filter->presses[index].state == PRESS_FREE) {
            filter->press_count = MAX(filter->press_count, index + 1);
            return &filter->presses[index];
        }
    }
    return NULL;
}

static void on_land(TouchFilter *filter, const Touch *contact)
{
    Press *press = find_bounced(filter, contact);
    if (press) {
        filter->press_in_slot[contact->finger] = press;
        press->is_open = false;
        on_move(filter, press, contact);
        return;
    }
    if (filter->sensor != SENSOR_MULTI_TOUCH || filter->expects_one_finger ||
        !find_free(filter, contact->finger))
        finish_open_presses(filter);
    press = filter->press_in_slot[contact->finger] = find_free(filter, contact->finger);
    *press = (Press){.at = contact->at,
                     .resting_at = contact->at,
                     .landed_usec = contact->time_usec,
                     .resting_since_usec = contact->time_usec,
                     .heard_usec = contact->time_usec};
    const Verdict verdict = phantoms_judge(&filter->phantoms, contact->at, contact->time_usec);
    if (verdict == VERDICT_FINGER)
        count(filter, press, contact->time_usec);
    else
        press->state = verdict == VERDICT_PHANTOM ? PRESS_PHANTOM : PRESS_DOUBTED;
}

static void on_contact(void *data, const Touch *contact)
{
    TouchFilter *const filter = data;
    advance_presses(filter, contact->time_usec);
    Press *const press = filter->press_in_slot[contact->finger];
    if (contact->phase == TOUCH_DOWN) {
        on_land(filter, contact);
    } else if (contact->phase == TOUCH_MOVE) {
        on_move(filter, press, contact);
    } else if (contact->cancelled) {
        stop_counting(filter, press, PRESS_FREE, *contact);
    } else {
        press->is_open = true;
        press->heard_usec = contact->time_usec;
    }
}

TouchFilter *touch_filter_new(const char *name, Sensor sensor, uint32_t first_finger,
                              TouchHandler *pass, void *data)
{
    TouchFilter *const filter = g_new0(TouchFilter, 1);
    filter->name = g_strstrip(g_utf8_make_valid(name, -1));
    filter->sensor = sensor;
    filter->first_finger = first_finger;
    filter->pass = pass;
    filter->data = data;
    settler_init(&filter->settler, on_contact, filter);
    return filter;
}

void touch_filter_free(TouchFilter *filter)
{
    if (filter)
        g_free(filter->name);
    g_free(filter);
}

void touch_filter_put(TouchFilter *filter, const Touch *contact)
{
    if (filter->sensor == SENSOR_RESISTIVE) {
        settler_advance(&filter->settler, contact->time_usec);
        settler_put(&filter->settler, contact);
    } else {
        on_contact(filter, contact);
    }
}

/* A press waits for the settler, since what that holds may be its own bounce. */
int64_t touch_filter_deadline_usec(const TouchFilter *filter)
{
    const int64_t deadline_usec = press_deadline_usec(&filter->presses[most_urgent(filter)]);
    return deadline_usec <= settler_held_since_usec(&filter->settler)
               ? deadline_usec
               : filter->settler.deadline_usec;
}

void touch_filter_advance(TouchFilter *filter, int64_t now_usec)
{
    settler_advance(&filter->settler, now_usec);
    advance_presses(filter, MIN(now_usec, settler_held_since_usec(&filter->settler)));
}

void touch_filter_expect_one_finger(TouchFilter *filter, bool expected)
{
    filter->expects_one_finger = expected;
}

GStrv touch_filter_ignored(const TouchFilter *filter, int64_t now_usec)
{
    GPtrArray *const descriptions = g_ptr_array_new();
    const Phantoms *const phantoms = &filter->phantoms;
    for (int i = 0; i <= PHANTOM_SPOTS; i++) {
        const Spot *const spot = i < PHANTOM_SPOTS ? &phantoms->spots[i] : &phantoms->everywhere;
        if (spot_is_ignored(spot, now_usec))
            g_ptr_array_add(descriptions, describe_spot(filter, spot));
    }
    for (int i = 0; i < filter->press_count; i++) {
        if (filter->presses[i].state == PRESS_STUCK)
            g_ptr_array_add(descriptions, describe_stuck(&filter->presses[i]));
    }
    g_ptr_array_add(descriptions, NULL);
    return (GStrv)g_ptr_array_free(descriptions, false);
}
