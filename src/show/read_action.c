#include "show/read_action.h"

#include <string.h>

#include "show/formulas.h"

#include "show/references.h"
#include "show/values.h"

#define OPERATOR_MARKS "<>=!"
#define IF_WORDS 4 /* at most */
#define MAX_WORDS (IF_WORDS * (LIMIT_ACTION_DEPTH + 2))

const char *const verb_words[] = {
    [VERB_STATE] = "state",
    [VERB_LAYER_STATE] = "state",
    [VERB_REMOVE] = "remove",
    [VERB_SPAWN] = "spawn",
    [VERB_BURST] = "burst",
    [VERB_SET] = "set",
    [VERB_ADD] = "add",
    [VERB_SCENE] = "scene",
    [VERB_PLAY] = "play",
    [VERB_EMIT] = "emit",
    [VERB_IF] = "if",
    [VERB_RECORD] = "record",
    [VERB_SHUFFLE] = "shuffle",
    [VERB_DRAW] = "draw",
    NULL,
};

static const struct {
    const char *form;
    int argument_count;
    bool needs_object;
    int more_count; /* of the arguments that its longer form adds */
} verbs[] = {
    [VERB_STATE] = {"\"state NAME\" or \"state LAYER NAME\"", 1, .needs_object = true},
    [VERB_LAYER_STATE] = {"\"state LAYER NAME\"", 2, .needs_object = false},
    [VERB_REMOVE] = {"\"remove\"", 0, .needs_object = true},
    [VERB_SPAWN] = {"\"spawn ACTOR\"", 1, .needs_object = true},
    [VERB_BURST] = {"\"burst ACTOR N\"", 2, .needs_object = true},
    [VERB_SET] = {"\"set COUNTER N\"", 2, .needs_object = false},
    [VERB_ADD] = {"\"add COUNTER N\"", 2, .needs_object = false},
    [VERB_SCENE] = {"\"scene NAME\"", 1, .needs_object = false},
    [VERB_PLAY] = {"\"play SOUND\"", 1, .needs_object = false},
    [VERB_EMIT] = {"\"emit NAME\"", 1, .needs_object = false},
    [VERB_IF] =
        {"\"if COUNTER OP N ACTION\" or \"if {TEST} ACTION\", like \"if score >= 10 scene won\"",
         IF_WORDS, .needs_object = false},
    [VERB_RECORD] = {"\"record COUNTER\" or \"record COUNTER {NAME}\"", 1, .needs_object = false,
                     1},
    [VERB_SHUFFLE] = {"\"shuffle TABLE\"", 1, .needs_object = false},
    [VERB_DRAW] = {"\"draw POOL\" or \"draw POOL once {KEY}\"", 1, .needs_object = false, 2},
};

typedef struct {
    Loader *loader;
    const Node *node;
    bool objectless;
    const char *words[MAX_WORDS];
    int word_count;
} Sentence;

static size_t space_length(const char *text)
{
    return g_unichar_isspace(g_utf8_get_char(text)) ? (size_t)(g_utf8_next_char(text) - text) : 0;
}

/* A {formula} or a 'text' is one word. A comparison needs no spaces round it. */
static size_t word_length(const char *text)
{
    if (*text == '{')
        return formula_find_end(text) ? (size_t)(formula_find_end(text) + 1 - text) : strlen(text);
    const char *end = text;
    for (bool quoted = false;
         *end && (quoted || !(space_length(end) || strchr(OPERATOR_MARKS "{", *end)));
         end = g_utf8_next_char(end))
        quoted ^= *text == '\'' && *end == '\'';
    return strspn(text, OPERATOR_MARKS) ?: (size_t)(end - text);
}

/* Words past the most that can make sense are dropped. */
static void split_words(Sentence *sentence)
{
    for (const char *text = sentence->node->string; *text && sentence->word_count < MAX_WORDS;) {
        const size_t length = space_length(text) ?: word_length(text);
        g_autofree char *word = g_strndup(text, length);
        if (!space_length(text))
            sentence->words[sentence->word_count++] = arena_intern(sentence->loader->scratch, word);
        text += length;
    }
}

#define refuse(sentence, ...) formulas_refuse((sentence)->loader, (sentence)->node, __VA_ARGS__)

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

/* A {formula}, or a number, a name or a 'text' by itself. */
static const Formula *parse_amount(const Sentence *sentence, const char *word, FormulaUse use)
{
    use.node = sentence->node;
    if (*word == '{' && !formula_find_end(word)) {
        refuse(sentence, "a formula is not closed; add }, or the ' that ends a text in it");
        return NULL;
    }
    g_autofree char *text = *word == '{' ? g_strndup(word + 1, strlen(word) - 2) : g_strdup(word);
    return formulas_read(sentence->loader, text, use);
}

static bool parse_assignment(const Sentence *sentence, const char *const *arguments, Action *action)
{
    const char *const name = arguments[0];
    const FormulaType wanted = action->verb == VERB_ADD ? FORMULA_NUMBER : FORMULA_ANY;
    if (g_ascii_strcasecmp(name, "time_left") == 0)
        return refuse(sentence, "time_left can only be read; it follows the scene's \"duration\"");
    if (g_ascii_strcasecmp(name, "hp") != 0 &&
        !counter_check_name(sentence->loader, name, sentence->node->origin))
        return false;
    g_autoptr(Formula) trial = formula_parse(name, NULL);
    if (!trial || trial->lookup_count != 1 || strcmp(trial->lookups[0]->name, name) != 0)
        return refuse(sentence,
                      "\"%s\" cannot be a counter's name; start with a letter, and go on with "
                      "letters, digits, - and _",
                      name);
    action->target = parse_amount(sentence, name, (FormulaUse){.wanted = wanted, .written = true});
    action->amount =
        parse_amount(sentence, arguments[1],
                     (FormulaUse){.wanted = wanted, .assigned_to = action->target->lookups[0]});
    return action->amount != NULL;
}

/* `a > 3` is short for {a > 3}. */
static const Formula *parse_comparison(const Sentence *sentence, const char *const *words)
{
    if (!g_strv_contains(WORDS("<", "<=", "==", "!=", ">=", ">"), words[1])) {
        refuse(sentence, "the comparison must be <, <=, ==, !=, >= or >, not \"%s\"", words[1]);
        return NULL;
    }
    g_autoptr(GString) test = g_string_new(NULL);
    for (int i = 0; i < IF_WORDS - 1; i++) {
        if (*words[i] == '{')
            g_string_append_printf(test, "(%.*s) ", (int)strlen(words[i]) - 2, words[i] + 1);
        else
            g_string_append_printf(test, "%s ", words[i]);
    }
    return parse_amount(sentence, g_strchomp(test->str), (FormulaUse){0});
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
    action->amount = parse_amount(sentence, arguments[1], (FormulaUse){.wanted = FORMULA_NUMBER});
    if (!action->amount)
        return false;
    const Value *const count = formula_constant(action->amount);
    if (count && (count->kind == VALUE_DECIMAL || count->whole < 0 || count->whole > LIMIT_BURST))
        return refuse(sentence, "a burst makes from 0 objects up to the limit of %d", LIMIT_BURST);
    return true;
}

/* `name` may be NULL. */
static bool parse_record(const Sentence *sentence, const char *word, const char *name,
                         Action *action)
{
    action->index = counter_refer(sentence->loader, word, sentence->node);
    if (action->index < 0)
        return false;
    counter_get(sentence->loader, action->index)->recorded = true;
    return !name || (action->amount = parse_amount(sentence, name, (FormulaUse){0}));
}

static bool parse_draw(const Sentence *sentence, const char *const *arguments, int count,
                       Action *action)
{
    if (count > 1 && g_ascii_strcasecmp(arguments[1], "once") != 0)
        return refuse(sentence, "write %s", verbs[VERB_DRAW].form);
    return parse_entry(sentence, &sentence->loader->pools, arguments[0], action) &&
           (count == 1 || (action->amount = parse_amount(sentence, arguments[2], (FormulaUse){0})));
}

static bool parse_words(const Sentence *sentence, int first, Action *action);

/* How many words an `if` and its test take. */
static int test_length(const Sentence *sentence, int first)
{
    const char *const *arguments = &sentence->words[first + 1];
    const bool is_formula =
        first + 1 < sentence->word_count && *arguments[0] == '{' &&
        (first + 2 == sentence->word_count || !strchr(OPERATOR_MARKS, *arguments[1]));
    return is_formula ? 2 : IF_WORDS;
}

static bool parse_if(const Sentence *sentence, int first, Action *action)
{
    const char *const *arguments = &sentence->words[first + 1];
    const int length = test_length(sentence, first);
    int depth = 0;
    for (int i = 0; i < first; i += test_length(sentence, i))
        depth++;
    if (depth >= LIMIT_ACTION_DEPTH)
        return refuse(sentence, "actions are nested past the limit of %d deep", LIMIT_ACTION_DEPTH);
    Action *then = ARENA_NEW(sentence->loader->keep, Action, 1);
    action->then = then;
    action->amount = length == IF_WORDS ? parse_comparison(sentence, arguments)
                                        : parse_amount(sentence, arguments[0],
                                                       (FormulaUse){.wanted = FORMULA_NUMBER});
    return parse_words(sentence, first + length, then) && action->amount;
}

static bool parse_scene(const Sentence *sentence, const char *word, Action *action)
{
    const Catalog *const scenes = &sentence->loader->scenes;
    action->index = SCENE_BACK;
    return (g_ascii_strcasecmp(word, "back") == 0 && catalog_find(scenes, word) < 0) ||
           parse_entry(sentence, scenes, word, action);
}

static bool parse_arguments(const Sentence *sentence, int first, Action *action)
{
    Loader *loader = sentence->loader;
    const char *const *arguments = &sentence->words[first + 1];
    const int count = sentence->word_count - first - 1;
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
        return parse_assignment(sentence, arguments, action);
    case VERB_SCENE:
        return parse_scene(sentence, arguments[0], action);
    case VERB_PLAY:
        return parse_entry(sentence, &loader->sounds, arguments[0], action);
    case VERB_IF:
        return parse_if(sentence, first, action);
    case VERB_RECORD:
        return parse_record(sentence, arguments[0], count > 1 ? arguments[1] : NULL, action);
    case VERB_SHUFFLE:
        return parse_entry(sentence, &loader->tables, arguments[0], action);
    case VERB_DRAW:
        return parse_draw(sentence, arguments, count, action);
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

    const int wanted =
        action->verb == VERB_IF ? test_length(sentence, first) : verbs[action->verb].argument_count;
    const bool is_longer_form = count == wanted + verbs[action->verb].more_count;
    if (count < wanted || (count > wanted && action->verb != VERB_IF && !is_longer_form)) {
        refuse(sentence, "write %s%s", verbs[action->verb].form,
               count > wanted ? "; a formula goes in braces, like {a + 1}, and several actions "
                                "make a list, like (\"add score 1\", \"remove\")"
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

/* The actions that follow a row's first item. */
static bool read_rest(Loader *loader, const Node *row, const Key *key, Actions *actions)
{
    Node *rest = arena_copy(loader->scratch, row, 1, sizeof(Node));
    rest->items++;
    rest->count--;
    return read_actions(loader, rest, key, actions);
}

static bool read_timer(Loader *loader, const Node *row, const Key *key, Timer *timer)
{
    if (row->type != NODE_LIST || row->count < 2 ||
        (node_item(row, 0)->type != NODE_NUMBER && !node_has_formula(node_item(row, 0))))
        return loader_expected(loader, row,
                               "(seconds, ACTIONS), like (0.5, \"add score 1\"), or a "
                               "list of such");
    const bool timed = read_seconds(loader, node_item(row, 0), key, &timer->time_usec);
    return read_rest(loader, row, key, &timer->actions) && timed;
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
    bool valid = true, settles = false;
    for (int i = 0; i < node_row_count(node); i++) {
        Timer timer = {.time_usec = USEC_NEVER};
        valid &= read_timer(loader, node_row(node, i), key, &timer);
        settles |= deferred_in_usec(timer.time_usec) >= 0;
        g_array_append_val(list, timer);
    }
    /* The sort is stable, so cues at one time run as written. */
    if (sorted && !settles)
        g_array_sort(list, compare_timers);
    *timers = (Timers){arena_copy(loader->keep, list->data, list->len, sizeof(Timer)),
                       (int)list->len, settles};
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

static bool read_watcher(Loader *loader, const Node *row, const Key *key, Watcher *watcher)
{
    if (row->type != NODE_LIST || row->count < 2)
        return loader_expected(
            loader, row,
            "(\"{TEST}\", ACTIONS), like (\"{score >= 10}\", \"scene won\"), or a list of such");
    watcher->test = formulas_read_number(
        loader, (FormulaUse){.node = node_item(row, 0), .live = true, .watched = !key->objectless});
    return read_rest(loader, row, key, &watcher->actions) && watcher->test;
}

bool read_watchers(Loader *loader, const Node *node, const Key *key, void *field)
{
    const int count = node_row_count(node);
    if (count > LIMIT_WATCHERS)
        return loader_expected(loader, node, "within the limit of %d tests", LIMIT_WATCHERS);
    Watcher *const watchers = ARENA_NEW(loader->keep, Watcher, count);
    bool valid = true;
    for (int i = 0; i < count; i++)
        valid &= read_watcher(loader, node_row(node, i), key, &watchers[i]);
    *(Watchers *)field = (Watchers){watchers, count};
    return valid;
}
