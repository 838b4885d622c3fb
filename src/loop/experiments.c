#include "loop/experiments.h"

#include "explain/outcome.h"

enum {
    /* Tries in one process cost nothing beside its start, if the test is quick. */
    MOST_RETRIES = 19,
    RETRIES_MS = 60,
};

struct Experiments {
    const ExperimentParts *parts;
    TestId test;
    Edits *edits;
    GArray *others; /* TestId. That of a file stands for its loading */
    Evidence evidence;
    GArray *outcomes;
    Diagnosis diagnosis;
    cJSON *frames; /* may be NULL */
    gboolean starts_processes;

    /* Of the next, or the one under way. */
    Variant *variant; /* may be NULL */
    Trial *trial;     /* may be NULL */
    gint64 started_us;
};

static const Node *test_of(const Experiments *self)
{
    return tree_find(self->parts->tree, self->test);
}

static TrackedFile *file_of(const Experiments *self, const Node *node)
{
    return files_find(self->parts->files, node_file(node)->id);
}

static gboolean shares_process(const TrackedFile *a, const TrackedFile *b)
{
    return a->settings->shared && b->settings->shared && a->settings->call == b->settings->call &&
           g_str_equal(a->settings->dir, b->settings->dir);
}

/* The tests that may have run before it */

static gboolean add_other(Node *node, gpointer data)
{
    Experiments *self = data;
    const Node *test = test_of(self);
    if (node == test || node->kind != NODE_TEST || node_is_within(test, node))
        return node != test;
    gboolean is_same_run = node->run == test->run;
    if (node->left_out == LEFT_IN && (!is_same_run || node->order < test->order)) {
        g_array_append_val(self->others, node->id);
        self->evidence.ran_after_others &= is_same_run;
    }
    return FALSE;
}

/* A file's loading comes before its tests, so that it is named if it is enough. */
static void list_others(Experiments *self, const TrackedFile *own)
{
    g_autoptr(GPtrArray) files = files_list(self->parts->files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (file != own && (!shares_process(file, own) || file->on_request))
            continue;
        if (file != own && !file->has_root_hooks)
            g_array_append_val(self->others, file->node->id);
        node_walk(file->node, add_other, self);
    }
}

Experiments *experiments_new(const ExperimentParts *parts, const Node *test, Edits *edits)
{
    Experiments *self = g_new(Experiments, 1);
    *self = (Experiments){parts, test->id, edits, g_array_new(FALSE, FALSE, sizeof(TestId)),
                          .outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome))};
    Evidence *evidence = &self->evidence;
    *evidence = (Evidence){.has_failed = test->result.status == STATUS_FAILED,
                           .ran_after_others = TRUE,
                           .hunk_count = edits_count(edits),
                           .weights = edits_weights(edits),
                           .own_hunks = edits_in_file(edits, node_file(test)->file->path)};
    if (test->kind == NODE_TEST) {
        list_others(self, file_of(self, test));
        evidence->retries = (guint)MIN(MOST_RETRIES, RETRIES_MS / MAX(test->result.duration_ms, 1));
    }
    evidence->other_count = self->others->len;
    self->diagnosis = diagnose(evidence, self->outcomes);
    return self;
}

static void end_trial(Experiments *self)
{
    g_clear_pointer(&self->trial, trial_free);
    g_clear_pointer(&self->variant, variant_free);
}

void experiments_free(Experiments *experiments)
{
    end_trial(experiments);
    edits_free(experiments->edits);
    g_array_unref(experiments->others);
    g_array_unref(experiments->outcomes);
    g_free((char *)experiments->evidence.own_hunks);
    diagnosis_clear(&experiments->diagnosis);
    cJSON_Delete(experiments->frames);
    g_free(experiments);
}

/* One experiment */

static gboolean takes_other(const Experiments *self, guint index)
{
    const char *subset = self->diagnosis.next.others;
    return subset && subset[index] == ITEM_IN;
}

/* An error may come of any test in its suite. */
static gboolean selects(const Node *tried, gpointer data)
{
    const Experiments *self = data;
    const Node *test = test_of(self), *node = tree_find(self->parts->tree, tried->id);
    if (!test || (node && node_is_within(test, node)))
        return test != NULL;
    TestId whole = test->kind == NODE_ERROR ? test->parent->id : test->id;
    for (; tried; tried = tried->parent) {
        if (tried->id == whole)
            return TRUE;
        for (guint i = 0; tried->kind == NODE_TEST && i < self->others->len; i++) {
            if (g_array_index(self->others, TestId, i) == tried->id && takes_other(self, i))
                return TRUE;
        }
    }
    return FALSE;
}

static GPtrArray *list_files(const Experiments *self, const TrackedFile *own)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->others->len; i++) {
        const Node *other = tree_find(self->parts->tree, g_array_index(self->others, TestId, i));
        if (other && takes_other(self, i))
            g_hash_table_add(taken, node_file(other));
    }
    GPtrArray *files = files_list(self->parts->files);
    for (guint i = files->len; i-- > 0;) {
        const TrackedFile *file = files->pdata[i];
        if (file != own && !g_hash_table_contains(taken, file->node) &&
            !(file->has_root_hooks && shares_process(file, own)))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

static void add_text(const char *path, const char *text, gpointer variant)
{
    variant_add(variant, path, text);
}

/* Whatever it has to wait for wakes the loop. Returns FALSE if it cannot be made. */
static gboolean start_trial(Experiments *self)
{
    const ExperimentParts *parts = self->parts;
    const Experiment *next = &self->diagnosis.next;
    const TrackedFile *own = file_of(self, test_of(self));
    if (next->kept && !self->variant) {
        self->variant = variant_new(parts->graph, runner_has(own->settings, RUNNER_USES_EMIT));
        edits_vary(self->edits, next->kept, add_text, self->variant);
    }
    const char *failure = NULL;
    if (global_setups_prepare(parts->setups, rescan_config(parts->rescan), own->settings,
                              &failure) ||
        (self->variant && variant_is_compiling(self->variant)))
        return TRUE;
    if (failure || (self->variant && variant_is_incomplete(self->variant)))
        return FALSE;
    g_autoptr(GPtrArray) files = list_files(self, own);
    const JobExperiment experiment = {self->variant, next->retries, next->wants_values};
    self->started_us = g_get_monotonic_time();
    self->trial = trial_start(&(TrialParts){rescan_current(parts->rescan), parts->graph,
                                            parts->pool, parts->changes, parts->wakeup},
                              &(TrialSpec){files, own->settings, &experiment, selects, self});
    return TRUE;
}

static void take_outcome(Experiments *self)
{
    const Failure *failure = NULL;
    Outcome outcome = outcome_of(test_of(self), trial_tree(self->trial), &failure);
    outcome.elapsed_ms = (guint)((g_get_monotonic_time() - self->started_us) / 1000);
    g_array_append_val(self->outcomes, outcome);
    if (!self->frames && failure && outcome.kind >= OUTCOME_OTHER_MESSAGE)
        self->frames = outcome_frames(trial_thrown(self->trial), failure);
    self->starts_processes |= trial_starts_processes(self->trial);
    diagnosis_clear(&self->diagnosis);
    self->diagnosis = diagnose(&self->evidence, self->outcomes);
}

gboolean experiments_advance(Experiments *experiments)
{
    if (experiments->trial) {
        TrialState state = trial_state(experiments->trial);
        if (state == TRIAL_RUNNING)
            return TRUE;
        if (state == TRIAL_ENDED)
            take_outcome(experiments);
        end_trial(experiments);
    }
    return experiments->diagnosis.next.purpose && start_trial(experiments);
}

gboolean experiments_cancel(Experiments *experiments)
{
    if (experiments->trial)
        trial_cancel(experiments->trial);
    return !experiments->trial || trial_state(experiments->trial) != TRIAL_RUNNING;
}

const Trial *experiments_trial(const Experiments *experiments)
{
    return experiments->trial;
}

guint experiments_count(const Experiments *experiments)
{
    return experiments->outcomes->len;
}

const Diagnosis *experiments_diagnosis(const Experiments *experiments)
{
    return &experiments->diagnosis;
}

cJSON *experiments_explain(const Experiments *experiments, gboolean has_passed, const char *stop)
{
    const Config *config = rescan_config(experiments->parts->rescan);
    g_autoptr(GString) flags = g_string_new(NULL);
    if (config->shuffle)
        g_string_append_printf(flags, " --shuffle=%u", config->seed);
    if (file_of(experiments, test_of(experiments))->settings->shared)
        g_string_append(flags, " --isolation none");
    const Subject subject = {experiments->parts->tree,
                             test_of(experiments),
                             experiments->others,
                             experiments->edits,
                             has_passed,
                             experiments->starts_processes,
                             flags->str,
                             stop};
    cJSON *explanation = wording_explain(&subject, &experiments->diagnosis);
    cJSON_AddItemToObject(explanation, "frames", cJSON_Duplicate(experiments->frames, TRUE));
    return explanation;
}
