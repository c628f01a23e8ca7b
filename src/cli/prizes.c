/* `diorama prizes`: what staff do with the store, whether or not the daemon is running. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "store/backup.h"
#include "store/export.h"
#include "store/group.h"
#include "store/redeem.h"
#include "store/stock.h"

#define COLUMNS 8

typedef struct {
    Store *store;
    const char *state_dir;
    bool force;
    Moment now;
    char **arguments; /* those after the verb; NULL-terminated */
} Request;

static int text_width(const char *text)
{
    int width = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c))
        width += g_unichar_iswide(g_utf8_get_char(c)) ? 2 : 1;
    return width;
}

static void print_table(const GPtrArray *cells)
{
    int widths[COLUMNS] = {0};
    for (unsigned i = 0; i < cells->len; i++)
        widths[i % COLUMNS] = MAX(widths[i % COLUMNS], text_width(cells->pdata[i]));
    for (unsigned i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        if (i % COLUMNS == COLUMNS - 1)
            puts(cell);
        else
            printf("%s%*s", cell, widths[i % COLUMNS] - text_width(cell) + 2, "");
    }
}

static void add_text(GPtrArray *cells, const char *text)
{
    g_ptr_array_add(cells, g_strdelimit(g_utf8_make_valid(text, -1), "\t\r\n", ' '));
}

static void add_number(GPtrArray *cells, int64_t number)
{
    g_ptr_array_add(cells, g_strdup_printf("%" PRId64, number));
}

static void add_line(GPtrArray *cells, const StockLine *line)
{
    add_text(cells, line->pool);
    add_text(cells, line->name);
    if (line->stock == PRIZE_UNLIMITED)
        add_text(cells, "-");
    else
        add_number(cells, line->stock);
    add_number(cells, line->won);
    if (line->elsewhere && !line->shared)
        add_text(cells, "elsewhere");
    else if (!line->offered && !line->elsewhere)
        add_text(cells, "withdrawn");
    else if (line->stock == PRIZE_UNLIMITED)
        add_text(cells, "unlimited");
    else
        add_number(cells, MAX(line->stock - line->won, 0));
    if (line->per_day == PRIZE_UNLIMITED)
        add_number(cells, line->won_today);
    else
        g_ptr_array_add(cells,
                        g_strdup_printf("%" PRId64 "/%" PRId64, line->won_today, line->per_day));
    add_number(cells, line->redeemed);
    add_text(cells, line->label);
}

/* Takes `caveat`, which may be NULL. */
static int succeed_with(char *caveat)
{
    fflush(stdout);
    if (caveat)
        fprintf(stderr, "diorama: %s\n", caveat);
    g_free(caveat);
    return EXIT_SUCCESS;
}

static void print_scope(const StockLine *line)
{
    if (line->offered && line->shared && line->group_won < 0)
        printf("\"%s\" is shared, and is left out until this kiosk has joined a group\n",
               line->name);
    else if (line->group_won > line->won)
        printf("\"%s\" is not shared, so its row is this kiosk's. At all kiosks: %" PRId64
               " won, %" PRId64 " redeemed\n",
               line->name, line->group_won, line->group_redeemed);
}

static int list(const Request *request)
{
    static const char *const headings[COLUMNS] = {"POOL", "NAME",  "STOCK",    "WON",
                                                  "LEFT", "TODAY", "REDEEMED", "LABEL"};
    g_autoptr(GError) error = NULL;
    g_autofree char *caveat = group_refresh(request->store);
    g_autoptr(GArray) lines = store_list(request->store, &request->now, &error);
    if (!lines)
        return command_fail(error);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < COLUMNS; i++)
        add_text(cells, headings[i]);
    for (unsigned i = 0; i < lines->len; i++)
        add_line(cells, &g_array_index(lines, StockLine, i));
    print_table(cells);
    for (unsigned i = 0; i < lines->len; i++)
        print_scope(&g_array_index(lines, StockLine, i));
    return succeed_with(g_steal_pointer(&caveat));
}

static int export(const Request *request)
{
    const char *what = request->arguments[0] ?: "wins";
    ExportTable table;
    if (!export_table_parse(what, &table))
        return command_misuse(
            "export takes \"wins\", \"days\" or \"hours\", not \"%s\"; to write a file, "
            "add > and its name",
            what);
    g_autoptr(GError) error = NULL;
    g_autofree char *caveat = NULL;
    if (!store_export(request->store, table, STDOUT_FILENO, &caveat, &error))
        return command_fail(error);
    return succeed_with(g_steal_pointer(&caveat));
}

static int redeem(const Request *request)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *typed = g_strjoinv(" ", request->arguments);
    g_autofree char *prize = store_redeem(request->store, typed, &request->now, &error);
    if (!prize)
        return command_fail(error);
    printf("Redeemed %s\n", prize);
    return EXIT_SUCCESS;
}

static int restock(const Request *request)
{
    const char *pool = request->arguments[0], *name = request->arguments[1];
    gint64 amount;
    if (!g_ascii_string_to_signed(request->arguments[2], 10, 1, MAX_RESTOCK, &amount, NULL))
        return command_misuse("restock adds a whole number from 1 to %d, not \"%s\"", MAX_RESTOCK,
                              request->arguments[2]);
    g_autoptr(GError) error = NULL;
    int64_t left;
    if (!store_restock(request->store, pool, name, amount, &request->now, &left, &error))
        return command_fail(error);
    printf("Added %" PRId64 " to %s %s: %" PRId64 " left\n", (int64_t)amount, pool, name,
           MAX(left, 0));
    if (left < amount)
        printf("The show's stock is %" PRId64 " below what was won already, which used that many "
               "up\n",
               amount - left);
    return succeed_with(group_refresh(request->store));
}

static int backup(const Request *request)
{
    g_autoptr(GError) error = NULL;
    if (!store_backup(request->store, request->arguments[0], &error))
        return command_fail(error);
    printf("Saved %s. Keep it private: it holds unused codes\n", request->arguments[0]);
    return EXIT_SUCCESS;
}

static int restore(const Request *request)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *aside = NULL;
    if (!store_restore(request->state_dir, request->arguments[0], request->force, &aside, &error))
        return command_fail(error);
    printf("Restored %s\n", request->arguments[0]);
    if (aside)
        printf("The store that it replaced is now %s\n", aside);
    return EXIT_SUCCESS;
}

static int forget(const Request *request)
{
    g_autoptr(GError) error = NULL;
    if (!group_forget(request->store, request->arguments[0], &error))
        return command_fail(error);
    printf("The group no longer waits for %s. The wins that it sent still count\n",
           request->arguments[0]);
    return EXIT_SUCCESS;
}

static int leave(const Request *request)
{
    g_autoptr(GError) error = NULL;
    if (!group_leave(request->store, &error))
        return command_fail(error);
    puts("This kiosk is on its own. It redeems its own codes, and cannot tell the group's tills");
    return EXIT_SUCCESS;
}

static const struct Verb {
    const char *name, *parameters;
    int min_arguments, max_arguments;
    StoreAccess access;
    int (*run)(const Request *request);
} verbs[] = {
    {"list", "nothing more", 0, 0, STORE_READ, list},
    {"export", "\"wins\", \"days\" or \"hours\"", 0, 1, STORE_READ, export},
    {"redeem", "CODE", 1, G_MAXINT, STORE_WRITE, redeem},
    {"restock", "POOL NAME N", 3, 3, STORE_WRITE, restock},
    {"backup", "FILE", 1, 1, STORE_READ, backup},
    {"restore", "FILE", 1, 1, STORE_WRITE, restore},
    {"forget", "KIOSK", 1, 1, STORE_READ, forget},
    {"leave", "nothing more", 0, 0, STORE_WRITE, leave},
};

static int run_verb(const struct Verb *verb, const char *state_dir, bool force, int count,
                    char **arguments)
{
    if (count < verb->min_arguments || count > verb->max_arguments)
        return command_misuse("%s takes %s", verb->name, verb->parameters);
    g_autoptr(Store) store = store_new(state_dir, verb->access);
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    return verb->run(&(Request){store, state_dir, force, moment_now(local), arguments});
}

int command_prizes(int argc, char **argv)
{
    g_autofree char *state_dir = NULL;
    gboolean force = false;
    const GOptionEntry entries[] = {
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state_dir,
         "The state folder (default: " STORE_DEFAULT_FOLDER ")", "DIR"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Restore even a backup that lacks later wins",
         NULL},
        {0},
    };
    const Usage usage = {
        .parameters = "VERB",
        .summary =
            "Looks after a promotion. Safe while the show is running.\n\n"
            "  list                  Each prize's stock, wins and what is left\n"
            "  redeem CODE           Use up a winner's code; fails the second time\n"
            "  restock POOL NAME N   Add N to a prize's stock\n"
            "  export [WHAT]         As CSV: wins (the default), or the play by days or hours\n"
            "  backup FILE           Copy the whole store to a private file\n"
            "  restore FILE          Put such a copy in the store's place\n"
            "  forget KIOSK          Tell this kiosk's group that another has gone for good\n"
            "  leave                 Take this kiosk out of its group",
        .examples = "  diorama prizes redeem K7M3P-XW94C\n"
                    "  diorama prizes restock lucky coffee 50\n"
                    "  diorama prizes export > wins.csv\n",
        .entries = entries,
        .min_arguments = 1,
        .max_arguments = G_MAXINT,
    };
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;

    Nearest nearest = {.typed = argv[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (g_ascii_strcasecmp(argv[1], verbs[i].name) == 0)
            return run_verb(&verbs[i], state_dir ?: store_default_folder(), force, argc - 2,
                            argv + 2);
        nearest_offer(&nearest, verbs[i].name);
    }
    if (nearest.best)
        return command_misuse("prizes has no verb \"%s\"; did you mean \"%s\"?", argv[1],
                              nearest.best);
    return command_misuse(
        "prizes takes list, redeem, restock, export, backup, restore, forget or leave, not \"%s\"",
        argv[1]);
}
