#include "store/offers.h"

#include <string.h>

#include "base/nearest.h"
#include "store/database.h"

/* An entry that some show has offered. */
typedef struct {
    int64_t id;
    int family;
    char *pool, *name, *key, *label_key;
    bool current; /* in the last show */
    bool kept;    /* this show has its key in its pool */
} Row;

typedef struct {
    bool has_history;  /* wins or restocks, which for a shared one may be at other kiosks */
    const char *owner; /* the key under which this show offers it, or NULL */
    const char *heir;  /* the key that it is being renamed to, or NULL */
} Family;

/* What is decided for all of a show's entries with one key. */
typedef struct {
    int family;       /* 0: the name is new */
    bool was_current; /* in the last show */
    int former;       /* the family that it was renamed from, or 0 */
    bool decided, held_back;
} Identity;

typedef struct {
    const char *pool;
    const Prize *prize;
    Identity *identity;
} Offer;

typedef struct {
    GArray *rows, *offers;
    GArray *families;       /* by number */
    GHashTable *family_of;  /* by key */
    GHashTable *identities; /* by key */
    Problems *doubts;
} Plan;

#define FOR_EACH(type, item, array)                                                                \
    for (type *item = (type *)(array)->data; item && item < (type *)(array)->data + (array)->len;  \
         item++)

static void row_finish(void *data)
{
    Row *row = data;
    g_free(row->pool);
    g_free(row->name);
    g_free(row->key);
    g_free(row->label_key);
}

static void plan_finish(Plan *plan)
{
    g_hash_table_unref(plan->identities);
    g_hash_table_unref(plan->family_of);
    g_array_unref(plan->families);
    g_array_unref(plan->offers);
    g_array_unref(plan->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_finish)

static Family *family(const Plan *plan, int number)
{
    return &g_array_index(plan->families, Family, number);
}

static int family_of(const Plan *plan, const char *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(plan->family_of, key));
}

static void read_rows(Store *store, Plan *plan)
{
    sqlite3_stmt *found =
        database_query(store,
                       "SELECT id, dense_rank() OVER (ORDER BY family), pool, name, label,"
                       " position NOTNULL, won > 0 OR shared OR id IN (SELECT prize FROM restocks)"
                       " FROM prizes ORDER BY family, id",
                       NULL);
    while (database_next(store, found)) {
        const Row row = {.id = sqlite3_column_int64(found, 0),
                         .family = sqlite3_column_int(found, 1),
                         .pool = g_strdup(database_text(found, 2)),
                         .name = g_strdup(database_text(found, 3)),
                         .key = prize_key(database_text(found, 3)),
                         .label_key = prize_key(database_text(found, 4)),
                         .current = sqlite3_column_int(found, 5)};
        g_array_append_val(plan->rows, row);
        g_array_set_size(plan->families, row.family + 1);
        family(plan, row.family)->has_history |= sqlite3_column_int(found, 6);
        g_hash_table_insert(plan->family_of, row.key, GINT_TO_POINTER(row.family));
    }
}

static char *entry_key(const char *pool, const char *key)
{
    return g_strconcat(pool, "\n", key, NULL);
}

static void list_offers(Plan *plan, const Show *show)
{
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const PrizePool *pool = show->pools; pool < show->pools + show->pool_count; pool++) {
        for (const Prize *prize = pool->prizes; prize < pool->prizes + pool->prize_count; prize++) {
            Offer offer = {pool->name, prize, g_hash_table_lookup(plan->identities, prize->key)};
            if (!offer.identity) {
                offer.identity = g_new0(Identity, 1);
                offer.identity->family = family_of(plan, prize->key);
                g_hash_table_insert(plan->identities, (char *)prize->key, offer.identity);
            }
            g_array_append_val(plan->offers, offer);
            g_hash_table_add(entries, entry_key(pool->name, prize->key));
        }
    }
    FOR_EACH(Row, row, plan->rows)
    {
        g_autofree char *entry = entry_key(row->pool, row->key);
        Identity *identity = g_hash_table_lookup(plan->identities, row->key);
        row->kept = g_hash_table_contains(entries, entry);
        if (identity && row->current) {
            identity->was_current = true;
            family(plan, row->family)->owner = row->key;
        }
    }
}

/* Nothing hangs on what an unlimited entry is. */
static void hold_back(Plan *plan, const Offer *offer, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void hold_back(Plan *plan, const Offer *offer, const char *format, ...)
{
    offer->identity->decided = true;
    if (!prize_is_limited(offer->prize))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    offer->identity->held_back = true;
    problems_add(plan->doubts, offer->prize->origin, "%s", message);
}

static void doubt(Plan *plan, const Offer *offer, const Row *old)
{
    hold_back(plan, offer,
              "is \"%s\" the prize that was called \"%s\"? If so, add was = \"%s\"; to it, and it "
              "keeps its wins. If it is a new prize, give it a \"label\" unlike the old one's",
              offer->prize->name, old->name, old->name);
}

static void clash(Plan *plan, const Offer *offer, const char *other)
{
    hold_back(plan, offer,
              "\"%s\" and \"%s\" are two names for one prize. Use one of them for both, or give a "
              "new prize a name and a \"label\" that were never used",
              offer->prize->name, other);
}

/* Two names of one prize side by side would each seem to have a stock of their own. */
static void claim_own_family(Plan *plan, const Offer *offer)
{
    Family *own = family(plan, offer->identity->family);
    own->owner = offer->identity->family ? own->owner ?: offer->prize->key : NULL;
    if (own->owner && !g_str_equal(own->owner, offer->prize->key))
        clash(plan, offer, own->owner);
}

static void rename_from(Plan *plan, const Offer *offer, int number)
{
    Family *former = family(plan, number);
    offer->identity->decided = true;
    if (!former->has_history)
        return;
    if (former->owner || former->heir) {
        clash(plan, offer, former->owner ?: former->heir);
        return;
    }
    former->heir = offer->prize->key;
    offer->identity->former = number;
}

static void follow_was(Plan *plan, const Offer *offer)
{
    g_autofree char *key = offer->prize->was ? prize_key(offer->prize->was) : NULL;
    const int former = key ? family_of(plan, key) : 0;
    if (former && former != offer->identity->family)
        rename_from(plan, offer, former);
}

/* Whether this show has dropped that entry, so that `offer` could be it under another name. */
static bool is_vacant(const Plan *plan, const Offer *offer, const Row *row)
{
    const char *owner = family(plan, row->family)->owner;
    return !row->kept && row->family != offer->identity->family &&
           (!owner || (g_str_equal(owner, row->key) && g_str_equal(row->pool, offer->pool)));
}

/* A name that comes back to its own wins, as it left, is itself, whatever else has its label. */
static bool returns_unchanged(const Plan *plan, const Offer *offer, const char *label_key)
{
    if (!family(plan, offer->identity->family)->has_history)
        return false;
    FOR_EACH(Row, row, plan->rows)
    {
        if (g_str_equal(row->key, offer->prize->key) && g_str_equal(row->label_key, label_key))
            return true;
    }
    return false;
}

/* An entry that takes over a label in the very edit that drops its bearer is a rename. */
static void follow_label(Plan *plan, const Offer *offer, bool same_pool)
{
    g_autofree char *label_key = prize_key(offer->prize->labels[0]);
    if (offer->identity->was_current || returns_unchanged(plan, offer, label_key))
        return;
    const Row *match = NULL;
    bool several = false;
    FOR_EACH(Row, row, plan->rows)
    {
        if (!row->current || !g_str_equal(row->label_key, label_key) ||
            (same_pool && !g_str_equal(row->pool, offer->pool)) || !is_vacant(plan, offer, row))
            continue;
        several |= match && match->family != row->family;
        if (!match || family(plan, row->family)->has_history)
            match = row;
    }
    if (several && family(plan, match->family)->has_history)
        doubt(plan, offer, match);
    else if (match)
        rename_from(plan, offer, match->family);
}

static void follow_label_in_pool(Plan *plan, const Offer *offer)
{
    follow_label(plan, offer, true);
}

static void follow_label_anywhere(Plan *plan, const Offer *offer)
{
    follow_label(plan, offer, false);
}

/* Only the characters that `wanted` passes. Decomposed first, so that accents fall away. */
static char *filter(const char *key, gboolean (*wanted)(gunichar))
{
    g_autofree char *decomposed = g_utf8_normalize(key, -1, G_NORMALIZE_NFD);
    GString *kept = g_string_new(NULL);
    for (const char *c = decomposed; *c; c = g_utf8_next_char(c)) {
        if (wanted(g_utf8_get_char(c)))
            g_string_append_unichar(kept, g_utf8_get_char(c));
    }
    return g_string_free(kept, false);
}

/* One slip in a short word, two in a longer one, or a word added. */
static bool are_alike(const char *a_key, const char *b_key)
{
    g_autofree char *a = filter(a_key, g_unichar_isalnum), *b = filter(b_key, g_unichar_isalnum);
    const size_t shorter = MIN(strlen(a), strlen(b));
    const int slips = shorter < 3 ? 0 : shorter < 6 ? 1 : 2;
    Nearest nearest = {.typed = a};
    nearest_offer(&nearest, b);
    return (shorter && nearest.best && nearest.best_distance <= slips) ||
           (shorter >= 4 && (strstr(a, b) || strstr(b, a)));
}

/* "10% off" is no slip for "20% off", and "A large coffee" none for "Coffee". */
static bool is_corrected_label(const char *old_key, const char *key)
{
    g_autofree char *old_digits = filter(old_key, g_unichar_isdigit);
    g_autofree char *digits = filter(key, g_unichar_isdigit);
    return ABS((int)strlen(old_key) - (int)strlen(key)) <= 2 && g_str_equal(old_digits, digits) &&
           are_alike(old_key, key);
}

static void look_for_lookalike(Plan *plan, const Offer *offer)
{
    if (offer->identity->was_current || family(plan, offer->identity->family)->has_history)
        return;
    const Prize *prize = offer->prize;
    g_autofree char *label_key = prize_key(prize->labels[0]);
    const bool unlabelled = g_str_equal(label_key, prize->key);
    FOR_EACH(Row, row, plan->rows)
    {
        const Family *old = family(plan, row->family);
        if (!old->has_history || old->heir || !is_vacant(plan, offer, row))
            continue;
        if (g_str_equal(row->label_key, label_key) ||
            (are_alike(row->key, prize->key) &&
             (unlabelled || is_corrected_label(row->label_key, label_key)))) {
            doubt(plan, offer, row);
            return;
        }
    }
}

static Plan make_plan(Store *store, const Show *show, Problems *doubts)
{
    Plan plan = {.rows = g_array_new(false, false, sizeof(Row)),
                 .offers = g_array_new(false, false, sizeof(Offer)),
                 .families = g_array_new(false, true, sizeof(Family)),
                 .family_of = g_hash_table_new(g_str_hash, g_str_equal),
                 .identities = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                 .doubts = doubts};
    g_array_set_clear_func(plan.rows, row_finish);
    g_array_set_size(plan.families, 1);
    read_rows(store, &plan);
    list_offers(&plan, show);

    /* The surest go first, so that no guess takes a history from the prize that owns it. */
    void (*const steps[])(Plan *, const Offer *) = {
        claim_own_family,      follow_was,         follow_label_in_pool,
        follow_label_anywhere, look_for_lookalike,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        FOR_EACH(Offer, offer, plan.offers)
        {
            if (!offer->identity->decided)
                steps[i](&plan, offer);
        }
    }
    return plan;
}

/* Returns its row's id. `relative` is the id of a row of its family, or 0 to found one. */
static int64_t write_offer(Store *store, const Offer *offer, int position, int64_t relative)
{
    const Prize *prize = offer->prize;
    g_autofree char *was = prize->was ? prize_key(prize->was) : NULL;
    SQL_RUN(store,
            "INSERT INTO prizes (pool, name, label, stock, per_day, position, shared, was, key,"
            "  family) VALUES (?1, ?2, ?3, nullif(?4, ?7), nullif(?5, ?7), ?6, ?9, ?10, ?11,"
            "  coalesce((SELECT family FROM prizes WHERE id = ?8),"
            "   (SELECT max(family) + 1 FROM prizes), 1))"
            " ON CONFLICT (pool, name) DO UPDATE SET (label, stock, per_day, position, shared, was)"
            "  = (?3, excluded.stock, excluded.per_day, ?6, ?9, coalesce(?10, was))"
            " WHERE (label, stock, per_day, position, shared, was) IS NOT"
            "  (?3, excluded.stock, excluded.per_day, ?6, ?9, coalesce(?10, was))",
            SQL_TEXT(offer->pool), SQL_TEXT(prize->name), SQL_TEXT(prize->labels[0]),
            SQL_INT(prize->stock), SQL_INT(prize->per_day), SQL_INT(position),
            SQL_INT(PRIZE_UNLIMITED), SQL_INT(relative), SQL_INT(prize->shared), SQL_TEXT(was),
            SQL_TEXT(prize->key));
    return SQL_NUMBER(store, "SELECT id FROM prizes WHERE pool = ? AND name = ?",
                      SQL_TEXT(offer->pool), SQL_TEXT(prize->name));
}

void offers_note(Store *store, const Show *show, Problems *doubts)
{
    g_auto(Plan) plan = make_plan(store, show, doubts);
    /* For each family, with room for a new one for each offer, the id of one of its rows. */
    g_autofree int64_t *members = g_new0(int64_t, plan.families->len + plan.offers->len);
    FOR_EACH(Row, row, plan.rows)
    members[row->family] = row->id;

    g_autoptr(GHashTable) offered = g_hash_table_new(NULL, NULL);
    int position = 0, next_family = (int)plan.families->len;
    FOR_EACH(Offer, offer, plan.offers)
    {
        Identity *identity = offer->identity;
        if (identity->held_back)
            continue;
        identity->family = identity->family ?: next_family++;
        const int64_t id = write_offer(store, offer, position++, members[identity->family]);
        members[identity->family] = id;
        g_hash_table_add(offered, GINT_TO_POINTER(id));
        if (identity->former)
            SQL_RUN(store,
                    "UPDATE prizes SET family = (SELECT family FROM prizes WHERE id = ?)"
                    " WHERE family = (SELECT family FROM prizes WHERE id = ?)",
                    SQL_INT(id), SQL_INT(members[identity->former]));
    }
    FOR_EACH(Row, row, plan.rows)
    {
        if (row->current && !g_hash_table_contains(offered, GINT_TO_POINTER(row->id)))
            SQL_RUN(store, "UPDATE prizes SET position = NULL WHERE id = ?", SQL_INT(row->id));
    }
}

bool store_set_pools(Store *store, const Show *show, Problems *doubts, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    offers_note(store, show, doubts);
    return database_end(store, error);
}

void store_vet_pools(Store *store, const Show *show, Problems *doubts)
{
    database_begin(store, TRANSACTION_READ);
    Plan plan = make_plan(store, show, doubts);
    plan_finish(&plan);
    database_end(store, NULL);
}
