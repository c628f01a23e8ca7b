/*
 * Who may use the console: people, the browsers that they are signed in on, and one-time links,
 * in console.db. Tokens are stored only as hashes. Any thread, and any number of processes.
 */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_NAME_LETTERS 40
/* A one-time link is the origin, this and a token. */
#define JOIN_PATH "/join/"

/* Each may do all that those before it may. */
typedef enum {
    ROLE_STRANGER,
    ROLE_TILL,
    ROLE_MANAGER,
} Role;

/* All zeros for a stranger. */
typedef struct {
    int64_t id;
    Role role;
    char name[MAX_NAME_LETTERS * 4 + 1];
    bool has_password;
} Person;

typedef struct People People;

People *people_open(const char *state_dir, GError **error);
void people_free(People *people);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(People, people_free)

const char *role_name(Role role);

/* One with a password, who can therefore always get back in. */
bool people_have_manager(People *people);
Person people_identify(People *people, const char *token);
json_object *people_list(People *people);
/* Signs them out everywhere, and cancels the links that they made. */
bool people_remove(People *people, int64_t id, GError **error);

/* The stored hash of the manager of that name, for g_free; or NULL. */
char *people_find_password(People *people, const char *name, int64_t *id);
/* Signs them out everywhere but at `token`. */
bool people_set_password(People *people, int64_t id, const char *name, const char *hash,
                         const char *token, GError **error);

/* Returns the new session's token, for g_free. */
char *people_sign_in(People *people, int64_t id, GError **error);
bool people_sign_out(People *people, const char *token, GError **error);

typedef struct {
    Role role;
    const char *name;
    int64_t made_by; /* a person, or 0 for the kiosk itself */
    bool is_first;   /* it lasts only until there is a manager */
    int seconds;
} Invitation;

/* Returns the link's token, for g_free. */
char *people_invite(People *people, const Invitation *invitation, GError **error);
bool people_invitation_stands(People *people, const char *token);
/* Uses the link up, and returns a session's token for a new person. */
char *people_join(People *people, const char *token, GError **error);

/* Where the console last listened, such as "https://shop.local"; NULL if it never has. */
char *people_origin(People *people);
bool people_set_origin(People *people, const char *origin, GError **error);
