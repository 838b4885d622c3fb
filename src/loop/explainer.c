#include "loop/explainer.h"

#include "base/error.h"
#include "explain/since_pass.h"
#include "loop/forecast.h"
#include "tree/edit.h"

enum {
    MOST_RUNS = 100,
    MOST_SECONDS = 60,
};

typedef enum {
    EXPLAINER_IDLE,
    EXPLAINER_RUNNING,
    EXPLAINER_STOPPING, /* what it has found is kept */
    EXPLAINER_YIELDING,
} ExplainerState;

typedef struct {
    TestId test;
    guint run; /* that gave the result */
    cJSON *json;
} Explanation;

struct Explainer {
    ExplainerParts parts;
    GHashTable *explanations; /* the set of Explanation, by test */
    TestId wanted;            /* next, or 0 */

    ExplainerState state;
    Experiments *experiments; /* NULL while it is idle */
    Explanation subject;      /* without its JSON */
    const char *stop;
    guint limit_source;
    char *progress;

    /* The last that was only described. */
    cJSON *changes;
    Hash changes_key;
};

static void explanation_free(gpointer explanation)
{
    cJSON_Delete(((Explanation *)explanation)->json);
    g_free(explanation);
}

Explainer *explainer_new(const ExplainerParts *parts)
{
    const Explainer explainer = {
        *parts, g_hash_table_new_full(g_int64_hash, g_int64_equal, explanation_free, NULL)};
    return g_memdup2(&explainer, sizeof explainer);
}

static void become_idle(Explainer *explainer)
{
    g_clear_pointer(&explainer->experiments, experiments_free);
    g_clear_handle_id(&explainer->limit_source, g_source_remove);
    g_clear_pointer(&explainer->progress, g_free);
    explainer->state = EXPLAINER_IDLE;
    explainer->stop = NULL;
}

void explainer_free(Explainer *explainer)
{
    become_idle(explainer);
    g_hash_table_unref(explainer->explanations);
    cJSON_Delete(explainer->changes);
    g_free(explainer);
}

static TrackedFile *file_of(const Explainer *explainer, const Node *test)
{
    return files_find(explainer->parts.experiments.files, node_file(test)->id);
}

static gboolean has_result(const Node *test)
{
    return test && node_has_result(test) && test->freshness == FRESHNESS_CURRENT &&
           (test->result.status == STATUS_FAILED || test->result.status == STATUS_PASSED);
}

/* NULL once its result is another. */
static Node *subject_of(const Explainer *explainer, const Explanation *explanation)
{
    Node *test = tree_find(explainer->parts.experiments.tree, explanation->test);
    return has_result(test) && test->run == explanation->run ? test : NULL;
}

static gboolean has_passed(const Explainer *explainer, const Node *test)
{
    return last_passes_find(explainer->parts.passes, test) != NULL;
}

/* NULL while its modules compile. */
static Edits *find_edits(const Explainer *explainer, const Node *test)
{
    const ExplainerParts *parts = &explainer->parts;
    const TrackedFile *file = file_of(explainer, test);
    const EditSources sources = {parts->passes, parts->impact, parts->git,
                                 watching_uncommitted(parts->watching),
                                 rescan_config(parts->experiments.rescan)->cache_dir};
    return program_load(file->program)
               ? edits_since_pass(&sources, test, file->program, tracked_file_key(file))
               : NULL;
}

static void stop(Explainer *explainer, const char *why)
{
    if (explainer->state != EXPLAINER_RUNNING)
        return;
    explainer->state = EXPLAINER_STOPPING;
    explainer->stop = why;
    experiments_cancel(explainer->experiments);
    wakeup_now(explainer->parts.experiments.wakeup);
}

void explainer_cancel(Explainer *explainer)
{
    explainer->wanted = 0;
    stop(explainer, "Explaining was cancelled.");
}

gboolean explainer_ask(Explainer *explainer, const Node *test, GError **error)
{
    const TrackedFile *file = test && node_has_result(test) ? file_of(explainer, test) : NULL;
    if (!file || (!has_result(test) && test->result.status != STATUS_FAILED))
        return perch_fail(error, PERCH_ERROR_USAGE, "Only a test that has run can be explained.");
    if (!tracked_file_has_tests(file) || !runner_has(file->settings, RUNNER_EXPERIMENTS))
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "perch explains only tests that Mocha, node:test, Vitest or Jest would "
                          "run in Node.");
    explainer_cancel(explainer);
    explainer->wanted = test->id;
    wakeup_now(explainer->parts.experiments.wakeup);
    return TRUE;
}

static void on_time_over(gpointer data)
{
    Explainer *explainer = data;
    explainer->limit_source = 0;
    stop(explainer, "Explaining has stopped at its limit of 60 seconds.");
}

static void begin(Explainer *explainer)
{
    const ExperimentParts *parts = &explainer->parts.experiments;
    const Node *test = tree_find(parts->tree, explainer->wanted);
    if (!has_result(test) || !file_of(explainer, test)) {
        explainer->wanted = 0;
        publish_log(explainer->parts.publisher, LOG_NOTICE,
                    "That result is stale. Run the test, then explain it.");
        return;
    }
    Edits *edits =
        watching_uncommitted(explainer->parts.watching) ? find_edits(explainer, test) : NULL;
    if (!edits)
        return;
    explainer->wanted = 0;
    explainer->state = EXPLAINER_RUNNING;
    explainer->subject = (Explanation){test->id, test->run};
    explainer->experiments = experiments_new(parts, test, edits);
    explainer->limit_source = g_timeout_add_once(MOST_SECONDS * 1000, on_time_over, explainer);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, node_file(test)->file->path);
    pool_open_run(parts->pool, paths);
}

static void keep_findings(Explainer *explainer, const Node *test)
{
    Explanation explanation = explainer->subject;
    explanation.json =
        experiments_explain(explainer->experiments, has_passed(explainer, test), explainer->stop);
    g_hash_table_add(explainer->explanations, g_memdup2(&explanation, sizeof explanation));
}

static void conclude(Explainer *explainer, Node *test)
{
    const Diagnosis *diagnosis = experiments_diagnosis(explainer->experiments);
    keep_findings(explainer, test);
    if (diagnosis->habit == HABIT_SOMETIMES)
        node_count_runs(test, diagnosis->runs, diagnosis->failures);
    become_idle(explainer);
    pool_close_run(explainer->parts.experiments.pool);
    publish(explainer->parts.publisher, (Event){EVENT_TREE});
}

gboolean explainer_yield(Explainer *explainer)
{
    if (explainer->state == EXPLAINER_IDLE)
        return TRUE;
    explainer->state = EXPLAINER_YIELDING;
    if (!experiments_cancel(explainer->experiments))
        return FALSE;
    g_hash_table_remove(explainer->explanations, &explainer->subject);
    become_idle(explainer);
    return TRUE;
}

static void go_on(Explainer *explainer, Node *test)
{
    guint before = experiments_count(explainer->experiments);
    if (!experiments_advance(explainer->experiments)) {
        if (experiments_diagnosis(explainer->experiments)->next.purpose)
            explainer->stop = "perch cannot tell why it fails, since it cannot run it again.";
        conclude(explainer, test);
        return;
    }
    guint count = experiments_count(explainer->experiments);
    if (count > before)
        keep_findings(explainer, test);
    g_free(explainer->progress);
    explainer->progress =
        g_strdup_printf("Explaining: run %u, %s", count + 1,
                        experiments_diagnosis(explainer->experiments)->next.purpose);
    if (count >= MOST_RUNS)
        stop(explainer, "Explaining has stopped at its limit of 100 runs.");
}

void explainer_advance(Explainer *explainer)
{
    Node *test = subject_of(explainer, &explainer->subject);
    if (explainer->state == EXPLAINER_YIELDING || (explainer->experiments && !test)) {
        if (explainer_yield(explainer))
            pool_close_run(explainer->parts.experiments.pool);
    } else if (explainer->state == EXPLAINER_STOPPING &&
               experiments_cancel(explainer->experiments)) {
        conclude(explainer, test);
    }
    if (explainer->state == EXPLAINER_IDLE && explainer->wanted)
        begin(explainer);
    if (explainer->state == EXPLAINER_RUNNING)
        go_on(explainer, subject_of(explainer, &explainer->subject));
}

gboolean explainer_is_busy(const Explainer *explainer)
{
    return explainer->state != EXPLAINER_IDLE || explainer->wanted;
}

const char *explainer_progress(const Explainer *explainer)
{
    return explainer->wanted ? "Explaining, once nothing else runs" : explainer->progress;
}

const Trial *explainer_trial(const Explainer *explainer)
{
    return explainer->experiments ? experiments_trial(explainer->experiments) : NULL;
}

const cJSON *explainer_find(const Explainer *explainer, const Node *test)
{
    const Explanation *explanation = g_hash_table_lookup(explainer->explanations, &test->id);
    return explanation && subject_of(explainer, explanation) ? explanation->json : NULL;
}

const cJSON *explainer_describe(Explainer *explainer, const Node *test)
{
    const cJSON *explanation = explainer_find(explainer, test);
    const TrackedFile *file = has_result(test) ? file_of(explainer, test) : NULL;
    if (explanation || !file || test->result.status != STATUS_FAILED)
        return explanation;
    const ExperimentParts *parts = &explainer->parts.experiments;
    const guint64 facts[] = {test->id, test->run, graph_clock(parts->graph), file->node->run,
                             watching_uncommitted(explainer->parts.watching) != NULL};
    Hash key = hash_bytes(facts, sizeof facts);
    if (explainer->changes && hash_equal(key, explainer->changes_key))
        return explainer->changes;
    g_clear_pointer(&explainer->changes, cJSON_Delete);
    g_autoptr(Edits) edits = find_edits(explainer, test);
    if (edits) {
        const Subject subject = {parts->tree, test, NULL, edits, has_passed(explainer, test)};
        explainer->changes = wording_explain(&subject, NULL);
        explainer->changes_key = key;
    }
    return explainer->changes;
}
