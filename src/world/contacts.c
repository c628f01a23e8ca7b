/* Finds the contacts that begin at a step, and then runs the actions of both sides. */
#include <string.h>

#include "world/grid.h"
#include "world/internal.h"

#define MAX_CONTACTS 262144

typedef struct {
    Object *object;
    /* 1 + the index of the last body found to have been touching this one already. */
    int known_to;
    Collider collider;
} Body;

/* One side of a contact: `object` has acted, or is about to act, on meeting `other`. */
typedef struct {
    Object *object, *other;
    uint64_t other_id;
    const Actions *actions; /* NULL if the contact began at an earlier step */
} Contact;

typedef struct {
    Grid grid;
    int first, count; /* in Contacts.entries */
    bool sought;
} Species;

struct Contacts {
    Body *bodies;
    int body_count;
    int *body_of_slot; /* for every live object that collides; -1 while it has no shape */
    Species *species;
    GridEntry *entries, *sorted;
    int *cell_starts;
    int *neighbours;             /* of the body that is being looked at */
    Contact *current, *previous; /* each object's are together */
    int current_count;
    bool overflowed; /* in this step, so there is no point in looking for more */
};

Contacts *contacts_new(const Show *show)
{
    Contacts *const contacts = g_new(Contacts, 1);
    *contacts = (Contacts){
        .bodies = g_new(Body, LIMIT_OBJECTS),
        .body_of_slot = g_new(int, LIMIT_OBJECTS),
        .species = g_new(Species, show->actor_count + 1),
        .entries = g_new(GridEntry, LIMIT_OBJECTS),
        .sorted = g_new(GridEntry, LIMIT_OBJECTS),
        .cell_starts = g_new(int, LIMIT_OBJECTS + GRID_CELL_ROOM(0) * show->actor_count),
        .neighbours = g_new(int, LIMIT_OBJECTS),
        .current = g_new(Contact, MAX_CONTACTS),
        .previous = g_new(Contact, MAX_CONTACTS),
    };
    return contacts;
}

void contacts_free(Contacts *contacts)
{
    g_free(contacts->bodies);
    g_free(contacts->body_of_slot);
    g_free(contacts->species);
    g_free(contacts->entries);
    g_free(contacts->sorted);
    g_free(contacts->cell_starts);
    g_free(contacts->neighbours);
    g_free(contacts->current);
    g_free(contacts->previous);
    g_free(contacts);
}

static void gather_layer(World *world, int layer)
{
    Contacts *const contacts = world->contacts;
    const Point offset = layer_offset(world, layer);
    FOR_EACH_OBJECT (object, &world->layers[layer]) {
        if (!object->actor->collides)
            continue;
        const Shape shape = object_shape(world, object, offset);
        if (shape.kind == HIT_NONE || !world_layer_is_shown(world, layer)) {
            object->contact_count = 0;
            contacts->body_of_slot[object - world->objects] = -1;
            continue;
        }
        contacts->body_of_slot[object - world->objects] = contacts->body_count;
        contacts->bodies[contacts->body_count++] = (Body){object, 0, collider_of(&shape)};
        if (object->actor->species >= 0)
            contacts->species[object->actor->species].count++;
        for (int i = 0; i < object->state->collision_count; i++)
            contacts->species[object->state->collisions[i].species].sought = true;
    }
}

/* A grid for each species, so that a swarm that ignores its own kind never looks at it. */
static void build_grids(Contacts *contacts, int species_count)
{
    for (int i = 0, first = 0; i < species_count; i++) {
        Species *const species = &contacts->species[i];
        species->first = first;
        first += species->count;
        species->count = 0;
    }
    for (int i = 0; i < contacts->body_count; i++) {
        const int index = contacts->bodies[i].object->actor->species;
        Species *const species = index >= 0 ? &contacts->species[index] : NULL;
        if (species && species->sought)
            contacts->entries[species->first + species->count++] =
                (GridEntry){contacts->bodies[i].collider.bounds, i};
    }
    for (int i = 0; i < species_count; i++) {
        Species *const species = &contacts->species[i];
        species->grid = grid_build(&contacts->entries[species->first], species->count,
                                   &contacts->sorted[species->first],
                                   &contacts->cell_starts[species->first + GRID_CELL_ROOM(0) * i]);
    }
}

static bool note_contact(World *world, const Body *body, const Body *other, const Actions *actions)
{
    Contacts *const contacts = world->contacts;
    if (contacts->current_count == MAX_CONTACTS) {
        world_drop(world, G_STRINGIFY(MAX_CONTACTS) " contacts at once");
        contacts->overflowed = true;
        return false;
    }
    contacts->current[contacts->current_count++] =
        (Contact){body->object, other->object, other->object->id, actions};
    return true;
}

/* These last whatever state the object has gone to, so that each contact acts only once. */
static void carry_old_contacts(World *world, int index)
{
    Contacts *const contacts = world->contacts;
    const Body *const body = &contacts->bodies[index];
    for (int i = 0; i < body->object->contact_count; i++) {
        const Contact *const old = &contacts->previous[body->object->first_contact + i];
        const int other_index = contacts->body_of_slot[old->other - world->objects];
        if (old->other->id != old->other_id || other_index < 0)
            continue;
        Body *const other = &contacts->bodies[other_index];
        other->known_to = index + 1;
        if (box_overlaps(body->collider.bounds, other->collider.bounds) &&
            colliders_touch(&body->collider, &other->collider))
            note_contact(world, body, other, NULL);
    }
}

static void find_new_contacts(World *world, int index, const Collision *collision)
{
    Contacts *const contacts = world->contacts;
    const Body *const body = &contacts->bodies[index];
    const Grid *const grid = &contacts->species[collision->species].grid;
    const int count =
        contacts->overflowed ? 0 : grid_find(grid, body->collider.bounds, contacts->neighbours);
    for (int i = 0; i < count; i++) {
        const Body *const other = &contacts->bodies[contacts->neighbours[i]];
        if (other != body && other->known_to != index + 1 &&
            colliders_touch(&body->collider, &other->collider) &&
            !note_contact(world, body, other, &collision->actions))
            return;
    }
}

void contacts_step(World *world)
{
    Contacts *const contacts = world->contacts;
    contacts->body_count = 0;
    memset(contacts->species, 0, world->show->actor_count * sizeof *contacts->species);
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->layers[i].collider_count)
            gather_layer(world, i);
    }
    build_grids(contacts, world->show->actor_count);

    Contact *const spare = contacts->previous;
    contacts->previous = contacts->current;
    contacts->current = spare;
    contacts->current_count = 0;
    contacts->overflowed = false;
    for (int i = 0; i < contacts->body_count; i++) {
        Object *const object = contacts->bodies[i].object;
        const int first = contacts->current_count;
        carry_old_contacts(world, i);
        for (int j = 0; j < object->state->collision_count; j++)
            find_new_contacts(world, i, &object->state->collisions[j]);
        object->first_contact = first;
        object->contact_count = contacts->current_count - first;
    }

    for (int i = 0; i < contacts->current_count; i++) {
        const Contact *const contact = &contacts->current[i];
        if (contact->actions) {
            actions_run_meeting(world, contact->object, contact->other, *contact->actions);
            world->stirred = true;
        }
    }
}
