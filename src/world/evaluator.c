#include "world/evaluator.h"

#include "world/internal.h"

#define MAX_WAITING_FAULTS 32

struct Evaluator {
    World *world;
    bool *faulted; /* by Formula.index */
    Fault faults[MAX_WAITING_FAULTS];
    int fault_count, faults_taken;
    char *free_scratch;
    char scratch[FORMULA_SCRATCH_BYTES];
};

Evaluator *evaluator_new(World *world)
{
    Evaluator *const evaluator = g_new(Evaluator, 1);
    evaluator->world = world;
    evaluator->faulted = g_new0(bool, world->show->formula_count + 1);
    evaluator->fault_count = evaluator->faults_taken = 0;
    evaluator->free_scratch = evaluator->scratch;
    return evaluator;
}

void evaluator_free(Evaluator *evaluator)
{
    g_free(evaluator->faulted);
    g_free(evaluator);
}

void world_note_fault(const World *world, const Formula *formula, const char *what)
{
    Evaluator *const evaluator = world->evaluator;
    const bool is_sent = formula->index < 0;
    if (evaluator->fault_count == MAX_WAITING_FAULTS ||
        (!is_sent && evaluator->faulted[formula->index]))
        return;
    if (!is_sent)
        evaluator->faulted[formula->index] = true;
    evaluator->faults[evaluator->fault_count++] = (Fault){is_sent ? NULL : formula, what};
}

bool world_take_fault(World *world, Fault *fault)
{
    Evaluator *const evaluator = world->evaluator;
    if (evaluator->faults_taken == evaluator->fault_count) {
        evaluator->faults_taken = evaluator->fault_count = 0;
        return false;
    }
    *fault = evaluator->faults[evaluator->faults_taken++];
    return true;
}

static inline Value work_out(const World *world, Object *object, const Formula *formula,
                             int64_t *until_usec, Value (*how)(const Formula *, Evaluation *))
{
    Evaluator *const evaluator = world->evaluator;
    char *const scratch = evaluator->free_scratch;
    Asker asker = {evaluator->world, object, &evaluator->free_scratch};
    const bool foresees = until_usec && *until_usec > world->now_usec;
    Evaluation evaluation = {
        .read = lookup_read,
        .data = &asker,
        .random = &evaluator->world->random,
        .scratch = scratch,
        .scratch_end = evaluator->scratch + sizeof evaluator->scratch,
        .steady_seconds = foresees ? INFINITY : 0,
    };
    const Value value = how(formula, &evaluation);
    evaluator->free_scratch = scratch;
    if (evaluation.fault)
        world_note_fault(world, formula, evaluation.fault);
    if (foresees && isfinite(evaluation.steady_seconds) &&
        evaluation.steady_seconds < usec_to_seconds(*until_usec - world->now_usec))
        *until_usec = world->now_usec + usec_from_seconds(evaluation.steady_seconds);
    return value;
}

static Value truth_of(const Formula *formula, Evaluation *evaluation)
{
    return value_whole(formula_holds(formula, evaluation));
}

Value world_evaluate(const World *world, Object *object, const Formula *formula,
                     int64_t *until_usec)
{
    return work_out(world, object, formula, until_usec, formula_evaluate);
}

Value world_number(const World *world, Object *object, const Formula *formula, int64_t *until_usec)
{
    return work_out(world, object, formula, until_usec, formula_number);
}

bool world_holds(const World *world, Object *object, const Formula *formula, int64_t *until_usec)
{
    return work_out(world, object, formula, until_usec, truth_of).whole;
}

int world_language(const World *world, int choice_count)
{
    if (choice_count == 1 || world->show->language < 0)
        return 0;
    const Value language = world->counters[world->show->language];
    const double index =
        value_double(language.kind == VALUE_TEXT ? value_written(language.text, '.') : language);
    return index >= 0 && index < choice_count ? (int)index : 0;
}

const char *world_spell_text(const World *world, Object *object, const Sprite *sprite,
                             char room[VALUE_NUMBER_BYTES], int64_t *until_usec)
{
    const Formula *const formula = sprite->texts[world_language(world, sprite->text_count)];
    return value_spell(world_evaluate(world, object, formula, until_usec), room);
}

void world_format_text(const World *world, const Figure *figure, char *text)
{
    char room[VALUE_NUMBER_BYTES];
    Object *const object = &world->objects[figure->slot];
    text_copy(text, LIMIT_TEXT_BYTES,
              world_spell_text(world, object, figure->state->sprite, room, NULL));
}
