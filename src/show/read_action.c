#include "show/read_action.h"

#include <string.h>

#include "show/references.h"
#include "show/values.h"

#define SPACES " \t\n\r\f"
#define OPERATOR_MARKS "<>=!"
#define IF_WORDS 4
#define MAX_WORDS (IF_WORDS * (LIMIT_ACTION_DEPTH + 2))

const char *const verb_words[] = {
    [VERB_STATE] = "state",   [VERB_LAYER_STATE] = "state",
    [VERB_REMOVE] = "remove", [VERB_SPAWN] = "spawn",
    [VERB_BURST] = "burst",   [VERB_SET] = "set",
    [VERB_ADD] = "add",       [VERB_SCENE] = "scene",
    [VERB_PLAY] = "play",     [VERB_EMIT] = "emit",
    [VERB_IF] = "if",         [VERB_RECORD] = "record",
    [VERB_DRAW] = "draw",     NULL,
};

static const struct {
    const char *form;
    int argument_count;
    bool needs_object;
} verbs[] = {
    [VERB_STATE] = {"\"state NAME\" or \"state LAYER NAME\"", 1, true},
    [VERB_LAYER_STATE] = {"\"state LAYER NAME\"", 2, false},
    [VERB_REMOVE] = {"\"remove\"", 0, true},
    [VERB_SPAWN] = {"\"spawn ACTOR\"", 1, true},
    [VERB_BURST] = {"\"burst ACTOR N\"", 2, true},
    [VERB_SET] = {"\"set COUNTER N\"", 2, false},
    [VERB_ADD] = {"\"add COUNTER N\"", 2, false},
    [VERB_SCENE] = {"\"scene NAME\"", 1, false},
    [VERB_PLAY] = {"\"play SOUND\"", 1, false},
    [VERB_EMIT] = {"\"emit NAME\"", 1, false},
    [VERB_IF] = {"\"if COUNTER OP N ACTION\", like \"if score >= 10 scene won\"", IF_WORDS, false},
    [VERB_RECORD] = {"\"record COUNTER\"", 1, false},
    [VERB_DRAW] = {"\"draw POOL\"", 1, false},
};

typedef struct {
    Loader *loader;
    const Node *node;
    bool objectless;
    const char *words[MAX_WORDS];
    int word_count;
} Sentence;

/* A comparison needs no spaces round it. Words past the most that can make sense are dropped. */
static void split_words(Sentence *sentence)
{
    g_autoptr(GString) plain = g_string_new(sentence->node->string);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_string_replace(plain, "\u3000", " ", 0);
    const char *text = plain->str;
    while (*(text += strspn(text, SPACES)) && sentence->word_count < MAX_WORDS) {
        const size_t length = strspn(text, OPERATOR_MARKS) ?: strcspn(text, SPACES OPERATOR_MARKS);
        g_autofree char *word = g_strndup(text, length);
        sentence->words[sentence->word_count++] = arena_intern(sentence->loader->scratch, word);
        text += length;
    }
}

G_GNUC_PRINTF(2, 3) static bool refuse(const Sentence *sentence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *action = quote_excerpt(sentence->node->string);
    return loader_fail(sentence->loader, sentence->node->origin, "%s in \"%s\": %s", action,
                       sentence->node->key, message);
}

/* For an action too garbled to tell which counters it was meant to set. */
static bool give_up(const Sentence *sentence)
{
    loader_doubt_text(sentence->loader, sentence->node->string);
    return false;
}

static bool refuse_objectless(const Sentence *sentence, const char *word)
{
    return refuse(
        sentence,
        "\"%s\" needs an object, and there is none here; write it on a layer or an actor, "
        "or reach one with \"state LAYER NAME\"",
        word);
}

static bool parse_variable(const Sentence *sentence, const char *word, bool written,
                           Operand *operand)
{
    const Builtin builtin = builtin_named(word);
    if (builtin == BUILTIN_HP) {
        operand->kind = OPERAND_HP;
        return !sentence->objectless || refuse_objectless(sentence, word);
    }
    if (builtin == BUILTIN_TIME_LEFT) {
        operand->kind = OPERAND_TIME_LEFT;
        return !written || refuse(sentence, "time_left can only be read; it follows the scene's "
                                            "\"duration\"");
    }
    Loader *loader = sentence->loader;
    operand->kind = OPERAND_COUNTER;
    operand->number = written && !loader->counters_closed
                          ? counter_define(loader, word, sentence->node)
                          : counter_refer(loader, word, sentence->node);
    return operand->number >= 0;
}

static bool parse_amount(const Sentence *sentence, const char *word, Operand *operand)
{
    if (!strchr("0123456789+-.", *word))
        return parse_variable(sentence, word, false, operand);
    g_autofree char *digits = g_strdup(word);
    char *point = strchr(digits, '.');
    if (point && !point[1 + strspn(point + 1, "0")])
        *point = '\0';
    gint64 number;
    if (!g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, &number, NULL))
        return refuse(sentence,
                      "N must be a counter's name or a whole number of up to 18 digits, "
                      "not \"%s\"",
                      word);
    *operand = (Operand){OPERAND_NUMBER, number};
    return true;
}

static bool parse_comparison(const Sentence *sentence, const char *word, Comparison *comparison)
{
    static const char *const operators[] = {
        [COMPARE_LESS] = "<",     [COMPARE_AT_MOST] = "<=",  [COMPARE_EQUAL] = "==",
        [COMPARE_UNEQUAL] = "!=", [COMPARE_AT_LEAST] = ">=", [COMPARE_MORE] = ">",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (strcmp(word, operators[i]) == 0) {
            *comparison = (Comparison)i;
            return true;
        }
    }
    return refuse(sentence, "the comparison must be <, <=, ==, !=, >= or >, not \"%s\"", word);
}

static bool parse_entry(const Sentence *sentence, const Catalog *catalog, const char *word,
                        Action *action)
{
    action->index = catalog_require(sentence->loader, catalog, word, sentence->node->origin);
    return action->index >= 0;
}

static bool parse_spawn(const Sentence *sentence, const char *const *arguments, Action *action)
{
    Loader *loader = sentence->loader;
    if (!parse_entry(sentence, &loader->actors, arguments[0], action))
        return false;
    loader->named_actors[action->index].spawned = true;
    if (action->verb == VERB_SPAWN)
        return true;
    if (!parse_amount(sentence, arguments[1], &action->amount))
        return false;
    if (action->amount.kind == OPERAND_NUMBER &&
        (action->amount.number < 0 || action->amount.number > LIMIT_BURST))
        return refuse(sentence, "a burst makes from 0 objects up to the limit of %d", LIMIT_BURST);
    return true;
}

static bool parse_record(const Sentence *sentence, const char *word, Action *action)
{
    action->index = counter_refer(sentence->loader, word, sentence->node);
    if (action->index < 0)
        return false;
    counter_get(sentence->loader, action->index)->recorded = true;
    return true;
}

static bool parse_words(const Sentence *sentence, int first, Action *action);

static bool parse_if(const Sentence *sentence, int first, Action *action)
{
    const char *const *arguments = &sentence->words[first + 1];
    if (first / IF_WORDS >= LIMIT_ACTION_DEPTH)
        return refuse(sentence, "actions are nested past the limit of %d deep", LIMIT_ACTION_DEPTH);
    Action *then = ARENA_NEW(sentence->loader->keep, Action, 1);
    action->then = then;
    bool valid = parse_variable(sentence, arguments[0], false, &action->target);
    valid &= parse_comparison(sentence, arguments[1], &action->comparison);
    valid &= parse_amount(sentence, arguments[2], &action->amount);
    return parse_words(sentence, first + IF_WORDS, then) && valid;
}

static bool parse_arguments(const Sentence *sentence, int first, Action *action)
{
    Loader *loader = sentence->loader;
    const char *const *arguments = &sentence->words[first + 1];
    switch (action->verb) {
    case VERB_STATE:
    case VERB_EMIT:
        action->name = loader_name(loader, arguments[0]);
        return true;
    case VERB_LAYER_STATE:
        action->layer = loader_name(loader, arguments[0]);
        action->name = loader_name(loader, arguments[1]);
        layer_refer(loader, action->layer, action->name, sentence->node);
        return true;
    case VERB_REMOVE:
        return true;
    case VERB_SPAWN:
    case VERB_BURST:
        return parse_spawn(sentence, arguments, action);
    case VERB_SET:
    case VERB_ADD:
        return parse_variable(sentence, arguments[0], true, &action->target) &&
               parse_amount(sentence, arguments[1], &action->amount);
    case VERB_SCENE:
        return parse_entry(sentence, &loader->scenes, arguments[0], action);
    case VERB_PLAY:
        return parse_entry(sentence, &loader->sounds, arguments[0], action);
    case VERB_IF:
        return parse_if(sentence, first, action);
    case VERB_RECORD:
        return parse_record(sentence, arguments[0], action);
    case VERB_DRAW:
        return parse_entry(sentence, &loader->pools, arguments[0], action);
    }
    return false;
}

static bool parse_verb(const Sentence *sentence, const char *word, Verb *verb)
{
    for (int i = 0; verb_words[i]; i++) {
        if (g_ascii_strcasecmp(word, verb_words[i]) == 0) {
            *verb = (Verb)i;
            return true;
        }
    }
    Choices choices = {.nearest.typed = word};
    for (int i = 0; verb_words[i]; i++)
        choices_offer(&choices, verb_words[i]);
    g_autofree char *list = choices_list(&choices);
    if (choices.nearest.best)
        return refuse(sentence, "unknown action \"%s\"; did you mean \"%s\"?", word,
                      choices.nearest.best);
    return refuse(sentence, "unknown action; start with %s", list);
}

static bool parse_words(const Sentence *sentence, int first, Action *action)
{
    const int count = sentence->word_count - first - 1;
    const char *word = count < 0 ? "" : sentence->words[first];
    *action = (Action){.origin = sentence->node->origin};
    if (!parse_verb(sentence, word, &action->verb))
        return give_up(sentence);
    if (action->verb == VERB_STATE && count == verbs[VERB_LAYER_STATE].argument_count)
        action->verb = VERB_LAYER_STATE;

    const int wanted = verbs[action->verb].argument_count;
    if (count < wanted || (count > wanted && action->verb != VERB_IF)) {
        refuse(sentence, "write %s%s", verbs[action->verb].form,
               count > wanted ? "; several actions make a list, like (\"add score 1\", \"remove\")"
                              : "");
        return give_up(sentence);
    }
    if (sentence->objectless && verbs[action->verb].needs_object)
        return refuse_objectless(sentence, word);
    return parse_arguments(sentence, first, action);
}

/* Appends those in a string or a list, which may hold lists in turn. */
static bool gather_actions(Loader *loader, const Node *node, const Key *key, GArray *actions)
{
    if (node->type == NODE_LIST) {
        bool valid = true;
        for (int i = 0; i < node->count; i++)
            valid &= gather_actions(loader, &node->items[i], key, actions);
        return valid;
    }
    if (node->type != NODE_STRING)
        return loader_expected(loader, node,
                               "an action in quotes, like \"add score 1\", or a list "
                               "of them");
    Sentence sentence = {.loader = loader, .node = node, .objectless = key->objectless};
    Action action;
    split_words(&sentence);
    if (!parse_words(&sentence, 0, &action))
        return false;
    g_array_append_val(actions, action);
    return true;
}

bool read_actions(Loader *loader, const Node *node, const Key *key, void *field)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Action));
    bool valid = gather_actions(loader, node, key, list);
    const Actions actions = {arena_copy(loader->keep, list->data, list->len, sizeof(Action)),
                             (int)list->len};
    *(Actions *)field = actions;

    /* Draws under conditions may follow one another, to choose between pools. */
    for (int i = 0; i + 1 < actions.count; i++) {
        const Action *action = &actions.items[i];
        if (action_outcome(action)->verb == VERB_DRAW &&
            (action->verb == VERB_DRAW || action_outcome(action + 1)->verb != VERB_DRAW))
            valid = loader_fail(loader, action->origin,
                                "\"draw\" must end its list in \"%s\"; move it to the last place",
                                node->key);
    }
    return valid;
}

static bool read_timer(Loader *loader, const Node *row, const Key *key, Timer *timer)
{
    if (row->type != NODE_LIST || row->count < 2 || node_item(row, 0)->type != NODE_NUMBER)
        return loader_expected(loader, row,
                               "(seconds, ACTIONS), like (0.5, \"add score 1\"), or a "
                               "list of such");
    Node *actions = arena_copy(loader->scratch, row, 1, sizeof(Node));
    actions->items++;
    actions->count--;
    const bool timed = read_seconds(loader, node_item(row, 0), key, &timer->time_usec);
    return read_actions(loader, actions, key, &timer->actions) && timed;
}

static int compare_timers(const void *a, const void *b)
{
    const Timer *first = a, *second = b;
    return (first->time_usec > second->time_usec) - (first->time_usec < second->time_usec);
}

static bool read_timers(Loader *loader, const Node *node, const Key *key, bool sorted,
                        Timers *timers)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Timer));
    bool valid = true;
    for (int i = 0; i < node_row_count(node); i++) {
        Timer timer = {.time_usec = USEC_NEVER};
        valid &= read_timer(loader, node_row(node, i), key, &timer);
        g_array_append_val(list, timer);
    }
    /* The sort is stable, so cues at one time run as written. */
    if (sorted)
        g_array_sort(list, compare_timers);
    *timers =
        (Timers){arena_copy(loader->keep, list->data, list->len, sizeof(Timer)), (int)list->len};
    return valid;
}

bool read_cues(Loader *loader, const Node *node, const Key *key, void *field)
{
    return read_timers(loader, node, key, true, field);
}

bool read_every(Loader *loader, const Node *node, const Key *key, void *field)
{
    const Key periodic = {.min = MIN_PERIOD_SECONDS, .objectless = key->objectless};
    const bool valid = read_timers(loader, node, &periodic, false, field);
    if (node_row_count(node) > LIMIT_TIMERS)
        return loader_expected(loader, node, "within the limit of %d timers", LIMIT_TIMERS);
    return valid;
}
