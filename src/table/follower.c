#include "table/follower.h"

#include "base/clock.h"
#include "base/error.h"
#include "table/compare.h"

/* Longer than a second, the pace of the busiest tills, yet a change shows within two. */
#define DOUBT_USEC (1400 * USEC_PER_MSEC)
/* A file that has been shorter for this long is shorter, though its length keeps changing. */
#define LONGEST_DOUBT_USEC (5 * USEC_PER_SEC)

void table_follower_init(TableFollower *follower, const TableSpec *spec)
{
    *follower = (TableFollower){spec, table_ref(spec->first), .seen = spec->fingerprint,
                                .read = spec->fingerprint};
}

void table_follower_finish(TableFollower *follower)
{
    table_unref(follower->good);
    table_unref(follower->doubted);
    g_free(follower->problem);
}

static void set_problem(TableFollower *follower, char *problem)
{
    g_free(follower->problem);
    follower->problem = problem;
}

static Table *accept_version(TableFollower *follower, Table *table)
{
    Table *before = follower->good;
    follower->good = table_ref(table);
    g_clear_pointer(&follower->doubted, table_unref);
    set_problem(follower, NULL);
    return before;
}

static Table *read_version(const TableSpec *spec, GError **error)
{
    g_autoptr(Table) table = table_source_read(&spec->source, error);
    for (int i = 0; table && i < spec->use_count; i++) {
        if (!table_check_use(table, spec->uses[i], error))
            return NULL;
    }
    return g_steal_pointer(&table);
}

/* Returns whether enough versions have now been as short for it to be meant. */
static bool doubt(TableFollower *follower, Table *table, int64_t now_usec)
{
    if (!follower->doubted)
        follower->first_doubt_usec = now_usec;
    if (!follower->doubted || follower->doubted->row_count != table->row_count)
        follower->same_length_usec = now_usec;
    follower->doubted_usec = now_usec;
    table_unref(follower->doubted);
    follower->doubted = table_ref(table);
    set_problem(follower, g_strdup_printf("%s: may be half-written; waiting for the rest",
                                          follower->spec->source.path));
    return now_usec - follower->same_length_usec >= DOUBT_USEC ||
           (table->row_count && now_usec - follower->first_doubt_usec >= LONGEST_DOUBT_USEC);
}

static Table *take_change(TableFollower *follower, int64_t now_usec)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = read_version(follower->spec, &error);
    const uint64_t before_reading = follower->seen;
    follower->seen = table_source_fingerprint(&follower->spec->source);
    if (follower->seen != before_reading)
        return NULL;
    follower->read = follower->seen;

    const TableWholeness wholeness =
        table ? table_judge_wholeness(follower->good, table) : TABLE_IS_CUT;
    const bool is_busy = follower->writer == WRITER_BUSY;
    if (wholeness == TABLE_LOOKS_WHOLE ||
        (wholeness == TABLE_MAY_BE_CUT && doubt(follower, table, now_usec) && !is_busy))
        return accept_version(follower, table);
    if (wholeness == TABLE_MAY_BE_CUT)
        return NULL;
    if (table)
        error_set(&error, "%s: looks half-written, as it %s", table->path,
                  table->column_count ? "stops in the middle of a line; if it is whole, press "
                                        "Enter after its last line"
                                      : "is blank; to show no rows, leave the header in it");
    g_clear_pointer(&follower->doubted, table_unref);
    set_problem(follower, g_strdup(error->message));
    return NULL;
}

Table *table_follower_look(TableFollower *follower, int64_t now_usec)
{
    const TableSource *source = &follower->spec->source;
    const uint64_t earlier = follower->seen;
    follower->seen = table_source_fingerprint(source);
    const bool is_busy = follower->writer == WRITER_BUSY;
    const bool is_at_rest = follower->seen == earlier || follower->writer == WRITER_DONE;
    if (follower->writer == WRITER_DONE)
        follower->writer = WRITER_UNKNOWN;

    /* A program may keep its CSV open for good, but half a photo is of no use. */
    if (follower->seen != follower->read)
        return is_at_rest && !(is_busy && source->pattern) ? take_change(follower, now_usec) : NULL;
    if (follower->doubted && !is_busy && now_usec - follower->doubted_usec >= DOUBT_USEC)
        return accept_version(follower, follower->doubted);
    return NULL;
}

bool table_follower_is_unsettled(const TableFollower *follower)
{
    return follower->seen != follower->read || follower->doubted;
}
