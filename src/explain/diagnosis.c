#include "explain/diagnosis.h"

#include <string.h>

enum {
    RUNS_TO_COUNT = 20,

    /* Chance can mislead a search, so its answer is tried again: the more often, the cheaper. */
    MOST_CONFIRMATIONS = 5,
    LEAST_WITHOUT_BLAME = 3,
    CHEAP_MS = 1000,
};

static const char alone[] = "alone", together[] = "after other tests",
                  undoing[] = "taking edits back", checking[] = "checking";

typedef struct {
    const Evidence *evidence;
    const GArray *outcomes;
    guint taken, elapsed_ms;
    Diagnosis found;

    OutcomeKind least; /* that counts as the failure */
    char *all_others;
    char *company; /* the others with which it shows the failure; borrowed, or NULL */
    char *fixed;   /* the hunks that are never taken back */
} Reasoning;

void diagnosis_clear(Diagnosis *diagnosis)
{
    g_free(diagnosis->next.others);
    g_free(diagnosis->next.kept);
    g_free(diagnosis->others);
    g_free(diagnosis->guilty);
    *diagnosis = (Diagnosis){0};
}

static gboolean is_waiting(const Reasoning *self)
{
    return self->found.next.purpose != NULL;
}

static Outcome run(Reasoning *self, Experiment experiment)
{
    if (self->taken < self->outcomes->len) {
        Outcome outcome = g_array_index(self->outcomes, Outcome, self->taken++);
        self->elapsed_ms += outcome.elapsed_ms;
        return outcome;
    }
    if (!is_waiting(self)) {
        experiment.others = g_strdup(experiment.others);
        experiment.kept = g_strdup(experiment.kept);
        self->found.next = experiment;
    }
    return (Outcome){OUTCOME_PENDING};
}

static gboolean passes(Reasoning *self, Experiment experiment)
{
    return run(self, experiment).kind == OUTCOME_PASSED;
}

static gboolean fails(Reasoning *self, Experiment experiment)
{
    return run(self, experiment).kind >= self->least;
}

static gboolean wants_confirmation(const Reasoning *self, guint done, guint least)
{
    return !is_waiting(self) &&
           (done < least || (done < MOST_CONFIRMATIONS && self->elapsed_ms < CHEAP_MS));
}

/* Flaky */

/* One run alone has been made already. */
static void count_failures(Reasoning *self, gboolean has_failed)
{
    Diagnosis *found = &self->found;
    g_clear_pointer(&found->guilty, g_free);
    *found = (Diagnosis){found->next, .runs = 1, .failures = has_failed};
    for (Outcome outcome;
         found->runs < RUNS_TO_COUNT && (outcome = run(self, (Experiment){alone})).kind;) {
        found->runs++;
        found->failures += outcome.kind != OUTCOME_PASSED;
    }
    if (found->failures > 0 && found->failures < found->runs)
        found->habit = HABIT_SOMETIMES;
    else if (!is_waiting(self))
        found->habit = found->failures > 0 ? HABIT_ALWAYS : HABIT_NEVER;
}

/* Polluted, or dependent */

static Effect effect_of(const Reasoning *self, gboolean is_present)
{
    return is_waiting(self) ? EFFECT_PENDING : is_present ? EFFECT_PRESENT : EFFECT_ABSENT;
}

static Effect fails_after(const char *others, gpointer self)
{
    return effect_of(self, fails(self, (Experiment){together, (char *)others}));
}

static Effect passes_after(const char *others, gpointer self)
{
    return effect_of(self, passes(self, (Experiment){together, (char *)others}));
}

/* All the others have changed its result once. Returns whether some do so reliably. */
static gboolean find_others(Reasoning *self, Habit habit)
{
    gboolean pollutes = habit == HABIT_FAILS_AFTER;
    EffectFunc try_others = pollutes ? fails_after : passes_after;
    if (try_others(self->all_others, self) != EFFECT_PRESENT)
        return FALSE;
    g_autofree char *others = narrow(self->evidence->other_count, NULL, try_others, self);
    for (guint i = 0; others && wants_confirmation(self, i, 1); i++) {
        const Experiment with = {checking, others, .wants_values = pollutes && i == 0};
        if (!(pollutes ? fails : passes)(self, with) ||
            !(pollutes ? passes : fails)(self, (Experiment){checking}))
            return FALSE;
    }
    if (is_waiting(self))
        return FALSE;
    self->found.habit = habit;
    self->company = self->found.others = g_steal_pointer(&others);
    return TRUE;
}

/* The guilty edit */

static Effect breaks(const char *hunks, gpointer data)
{
    Reasoning *self = data;
    g_autofree char *kept = g_strdup(hunks);
    for (guint i = 0; kept[i]; i++)
        kept[i] = MAX(kept[i], self->fixed[i]);
    OutcomeKind kind = run(self, (Experiment){undoing, self->company, kept}).kind;
    return kind > OUTCOME_PASSED && kind < self->least ? EFFECT_UNCLEAR
                                                       : effect_of(self, kind >= self->least);
}

static OutcomeKind run_base(Reasoning *self)
{
    OutcomeKind kind = run(self, (Experiment){undoing, self->company, self->fixed}).kind;
    if (kind == OUTCOME_NO_SUCH_TEST) { /* it is new, or has a new title */
        memcpy(self->fixed, self->evidence->own_hunks, self->evidence->hunk_count);
        if (!strchr(self->fixed, ITEM_OUT))
            return OUTCOME_SAME_FAILURE;
        kind = run(self, (Experiment){undoing, self->company, self->fixed}).kind;
    }
    if (kind < OUTCOME_OTHER_ERROR || self->company || self->evidence->other_count == 0)
        return kind;
    if (!passes(self, (Experiment){undoing, self->all_others, self->fixed}))
        return kind;
    self->company = self->all_others;
    return OUTCOME_PASSED;
}

static void find_hunks(Reasoning *self)
{
    const Evidence *evidence = self->evidence;
    Diagnosis *found = &self->found;
    OutcomeKind base = evidence->hunk_count > 0 ? run_base(self) : OUTCOME_PENDING;
    if (base == OUTCOME_PENDING || is_waiting(self))
        return;
    if (base != OUTCOME_PASSED) {
        found->blame = base == OUTCOME_NOT_LOADED ? BLAME_BASE_DOES_NOT_LOAD : BLAME_BASE_FAILS;
        return;
    }
    found->guilty = narrow(evidence->hunk_count, evidence->weights, breaks, self);
    found->blame = found->guilty ? BLAME_FOUND : BLAME_NOT_SOUGHT;
}

/* Whether it goes on failing in fresh processes. */
static gboolean confirm(Reasoning *self)
{
    const char *guilty = self->found.guilty;
    for (guint i = 0; wants_confirmation(self, i, guilty ? 1 : LEAST_WITHOUT_BLAME); i++) {
        if (guilty ? breaks(guilty, self) == EFFECT_ABSENT
                   : passes(self, (Experiment){checking, self->company}))
            return FALSE;
    }
    return TRUE;
}

static void follow_pass(Reasoning *self, Outcome first)
{
    const Evidence *evidence = self->evidence;
    if (first.attempts <= 1 && evidence->has_failed && evidence->other_count > 0 &&
        fails_after(self->all_others, self) == EFFECT_PRESENT &&
        find_others(self, HABIT_FAILS_AFTER))
        find_hunks(self);
    else
        count_failures(self, first.attempts > 1);
}

static void follow_failure(Reasoning *self, OutcomeKind kind)
{
    const Evidence *evidence = self->evidence;
    if (evidence->other_count > 0 &&
        (kind != OUTCOME_SAME_FAILURE || !evidence->ran_after_others || !evidence->has_failed)) {
        OutcomeKind with = run(self, (Experiment){together, self->all_others}).kind;
        self->least = MAX(MIN(kind, OUTCOME_OTHER_ERROR), OUTCOME_NOT_LOADED);
        if (with == OUTCOME_PASSED && !find_others(self, HABIT_PASSES_AFTER))
            count_failures(self, TRUE);
        if (with <= OUTCOME_PASSED)
            return;
        self->company = with > kind ? self->all_others : NULL;
        kind = MAX(kind, with);
    }
    if (kind < OUTCOME_OTHER_ERROR)
        return;

    /* Its message may differ from run to run, as with a time in it. */
    self->least = kind;
    if (kind > OUTCOME_OTHER_ERROR && evidence->has_failed)
        find_hunks(self);
    if (!confirm(self))
        count_failures(self, TRUE);
    else if (!is_waiting(self))
        self->found.habit = HABIT_ALWAYS;
}

Diagnosis diagnose(const Evidence *evidence, const GArray *outcomes)
{
    g_autofree char *all_others = g_strnfill(evidence->other_count, ITEM_IN);
    g_autofree char *fixed = g_strnfill(evidence->hunk_count, ITEM_OUT);
    Reasoning self = {evidence, outcomes, .least = OUTCOME_OTHER_MESSAGE, all_others,
                      .fixed = fixed};
    Outcome first = run(&self, (Experiment){alone, NULL, NULL, evidence->retries, TRUE});
    if (first.kind == OUTCOME_PASSED)
        follow_pass(&self, first);
    else if (first.kind != OUTCOME_PENDING)
        follow_failure(&self, first.kind);
    return self.found;
}
