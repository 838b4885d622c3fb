#include "loop/steps.h"

#include "base/path.h"
#include "program/inputs.h"
#include "tree/edit.h"
#include "tree/scope.h"

enum {
    LONGEST_IDLE_CHECK_MS = 15000
};

typedef struct {
    TrackedFile *file;
    gboolean is_build;      /* a save to its inputs reruns it. It stays one */
    gboolean changes_files; /* it has written to one that git tracks */
    gboolean has_written;   /* in its last job, or may have */
    guint calls;            /* of a wrapper: how many the scan has been told of */
} Step;

struct Steps {
    StepsParts parts;
    GPtrArray *all; /* Step */
    gboolean is_closing, is_past_tests, has_news;
};

static void step_free(gpointer data)
{
    Step *step = data;
    tracked_file_unref(step->file);
    g_free(step);
}

Steps *steps_new(const StepsParts *parts)
{
    const Steps steps = {*parts, g_ptr_array_new_with_free_func(step_free)};
    return g_memdup2(&steps, sizeof steps);
}

void steps_free(Steps *steps)
{
    g_ptr_array_unref(steps->all);
    g_free(steps);
}

static Step *step_at(const Steps *steps, guint index)
{
    return steps->all->pdata[index];
}

static Step *find_step(const Steps *steps, const TrackedFile *file)
{
    for (guint i = 0; i < steps->all->len; i++) {
        if (step_at(steps, i)->file == file)
            return step_at(steps, i);
    }
    return NULL;
}

static PartKind kind_of(const TrackedFile *file)
{
    return file->settings->kind;
}

static StepProcess *process_of(const Steps *steps, const TrackedFile *file)
{
    return pool_step_process(steps->parts.pool, file->settings);
}

static StepState state_of(const Steps *steps, const TrackedFile *file)
{
    const StepProcess *process = process_of(steps, file);
    return process ? step_process_state(process) : STEP_GONE;
}

/* Whether the script has `first` before `second`, and they concern each other. */
static gboolean leads_to(const TrackedFile *first, const TrackedFile *second)
{
    return tracked_file_rank(first) < tracked_file_rank(second) &&
           paths_overlap(first->settings->script_dir, second->settings->script_dir);
}

/* When they are wanted */

static gboolean is_read_later(const Steps *steps, const TrackedFile *file, const char *path)
{
    const Entry *entry = disk_known(graph_resolver(steps->parts.graph)->disk, path);
    if (!entry || entry->module || entry->is_installed || !entry->readers)
        return entry && (entry->module || entry->is_installed);
    GHashTableIter each;
    g_hash_table_iter_init(&each, entry->readers);
    for (gpointer program; g_hash_table_iter_next(&each, &program, NULL);) {
        const TrackedFile *reader = program_owner(program);
        if (!reader || (reader->settings->rank > file->settings->rank &&
                        kind_of(reader) != PART_CHECKER && kind_of(reader) != PART_CLOSING))
            return TRUE;
    }
    return FALSE;
}

/* A build that finds its output up to date writes nothing. So a step that has left no trace counts
 * as one, and so does a step that perch cannot see into. */
static gboolean proves_build(const Steps *steps, const TrackedFile *file)
{
    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    program_list_writes(file->program, writes);
    gboolean has_written = FALSE;
    for (guint i = 0; i < writes->len; i++) {
        const char *path = writes->pdata[i];
        if (is_read_later(steps, file, path))
            return TRUE;
        has_written |= path_is_within(path, graph_resolver(steps->parts.graph)->root) &&
                       !path_is_tool_cache(path);
    }
    return (file->settings->step_traits & STEP_BUILDS) || program_gap(file->program) ||
           state_of(steps, file) == STEP_ENDED ||
           (!has_written && !(program_reach_of_run(file->program) & REACH_OUTSIDE));
}

/* Whether the tests of a watch rest on it. */
static gboolean is_needed(const Steps *steps, Step *step)
{
    const TrackedFile *file = step->file;
    if (kind_of(file) != PART_PREPARATION || (file->settings->step_traits & STEP_REWRITES))
        return kind_of(file) == PART_WRAPPER || kind_of(file) == PART_RUNNER;
    if (file->node->run == 0 || file->node->tally.failing > 0 ||
        scheduled_is_in_run(file->scheduled))
        return TRUE;
    step->is_build = step->is_build || proves_build(steps, file);
    return step->is_build;
}

static void update_standing(const Steps *steps, Step *step)
{
    gboolean is_due = !steps->parts.watching || is_needed(steps, step);
    step_set_standing(step->file->node, is_due ? STANDING_NEEDED : STANDING_OPTIONAL);
}

void steps_take_files(Steps *steps)
{
    for (guint i = steps->all->len; i-- > 0;) {
        const TrackedFile *file = step_at(steps, i)->file;
        if (file->node)
            continue;
        if (process_of(steps, file))
            step_process_dismiss(process_of(steps, file));
        g_ptr_array_remove_index(steps->all, i);
    }
    g_autoptr(GPtrArray) files = files_list_unordered(steps->parts.files);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        if (!tracked_file_is_step(file) || find_step(steps, file))
            continue;
        Step *step = g_memdup2(&(Step){tracked_file_ref(file)}, sizeof *step);
        g_ptr_array_add(steps->all, step);
        update_standing(steps, step);
    }
}

static gboolean is_scoped(const Steps *steps)
{
    guint count = 0;
    scope_ids(steps->parts.tree, &count);
    return count > 0;
}

static gboolean is_named_by_scope(const Steps *steps, const Node *node)
{
    guint count = 0;
    const TestId *ids = scope_ids(steps->parts.tree, &count);
    for (guint i = 0; i < count; i++) {
        if (node_is_within(tree_find(steps->parts.tree, ids[i]), node))
            return TRUE;
    }
    return FALSE;
}

Want steps_want(Steps *steps, TrackedFile *file, Want want)
{
    Step *step = tracked_file_is_step(file) ? find_step(steps, file) : NULL;
    if (!step || !steps->parts.watching)
        return want;
    update_standing(steps, step);
    if (kind_of(file) == PART_RUNNER || is_named_by_scope(steps, file->node))
        return want;
    if (file->resumes || (!is_needed(steps, step) && !(steps->is_closing && !is_scoped(steps))))
        return 0;
    return WANT_ALL_IF_STALE | (want & (WANT_ALL | WANT_FAILING) ? WANT_FAILING : 0);
}

GPtrArray *steps_list_idle_work(const Steps *steps)
{
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < steps->all->len; i++) {
        const Step *step = step_at(steps, i);
        const Node *node = step->file->node;
        if (kind_of(step->file) == PART_CHECKER && node->tally.steps_stale > 0 &&
            !step->changes_files && node->result.duration_ms < LONGEST_IDLE_CHECK_MS &&
            scheduled_hold(step->file->scheduled) == HOLD_NONE && !steps_block(steps, step->file))
            g_ptr_array_add(files, step->file);
    }
    return files;
}

static void set_resumes(TrackedFile *wrapper, gboolean resumes)
{
    wrapper->resumes = resumes;
    scheduled_set_rank(wrapper->scheduled, tracked_file_rank(wrapper));
}

/* A wrapper goes on once the tests of its calls are over. In a watch they never are. */
static void resume_if_closing(const Steps *steps, const Step *step)
{
    TrackedFile *file = step->file;
    gboolean is_closing = !steps->parts.watching || (steps->is_closing && !is_scoped(steps));
    if (!is_closing || step->calls == 0 || file->node->tally.steps_passed == 0 ||
        scheduled_state(file->scheduled) != FILE_IDLE || !process_of(steps, file))
        return;
    set_resumes(file, TRUE);
    files_request(steps->parts.files, file, &(Request){WANT_ALL});
}

void steps_set_closing(Steps *steps, gboolean is_closing)
{
    steps->is_closing = is_closing;
    steps->is_past_tests &= is_closing;
    for (guint i = 0; i < steps->all->len; i++) {
        TrackedFile *file = step_at(steps, i)->file;
        if (is_closing) {
            resume_if_closing(steps, step_at(steps, i));
        } else if (step_at(steps, i)->calls > 0) {
            set_resumes(file, FALSE);
            if (state_of(steps, file) != STEP_PAUSED) /* what it held up is gone */
                file_expire_listing(file->node);
        }
    }
}

gboolean steps_are_final(const Steps *steps)
{
    return !steps->parts.watching || steps->is_past_tests;
}

gboolean steps_have_settled(const Steps *steps, const TrackedFile *file)
{
    return tracked_file_is_step(file) && (steps_are_final(steps) || file->resumes);
}

/* Around a job */

/* With a rank, only among the files that have it. */
static gboolean has_failure_before(const Steps *steps, const TrackedFile *file, guint rank)
{
    g_autofree char *fault = pool_teardown_failure(steps->parts.pool);
    g_autoptr(GPtrArray) files = files_list_unordered(steps->parts.files);
    for (guint i = 0; i < files->len && !fault; i++) {
        const TrackedFile *other = files->pdata[i];
        if (other->node->tally.failed > 0 &&
            (rank ? other->settings->rank == rank : leads_to(other, file)))
            return TRUE;
    }
    return fault != NULL;
}

gboolean steps_block(const Steps *steps, const TrackedFile *file)
{
    if (file->resumes || (file->settings->step_traits & STEP_RUNS_ANYWAY))
        return FALSE;
    if (kind_of(file) == PART_CLOSING)
        return !is_named_by_scope(steps, file->node) && has_failure_before(steps, file, 0);
    for (guint i = 0; i < steps->all->len; i++) {
        const TrackedFile *other = step_at(steps, i)->file;
        gboolean prepares = kind_of(other) == PART_PREPARATION || kind_of(other) == PART_WRAPPER;
        if (prepares && other->node->tally.steps_failed > 0 && leads_to(other, file) &&
            !(other->settings->step_traits & STEP_REWRITES))
            return TRUE;
    }
    return FALSE;
}

/* A runner's teardown and reports are a part of its call. */
Wait steps_clear_way(Steps *steps, const TrackedFile *step)
{
    Pool *pool = steps->parts.pool;
    if (kind_of(step) != PART_CHECKER && (!steps->parts.watching || steps->is_closing)) {
        pool_close_run(pool);
        if (pool_has_run_setup(pool))
            return WAIT_GLOBAL_TEARDOWN;
    }
    StepProcess *old = step->resumes ? NULL : process_of(steps, step);
    if (!old)
        return WAIT_NONE;
    step_process_dismiss(old);
    if (step_process_state(old) != STEP_GONE)
        return WAIT_GLOBAL_TEARDOWN;
    pool_forget_step(pool, step->settings);
    return WAIT_NONE;
}

void steps_begin(Steps *steps, const TrackedFile *step)
{
    steps->is_past_tests |= steps->is_closing && (kind_of(step) == PART_CLOSING || step->resumes);
    for (guint i = 0; step->resumes && i < find_step(steps, step)->calls; i++) {
        gboolean has_failed = has_failure_before(steps, step, step->settings->rank + i + 1);
        step_process_release(process_of(steps, step), i, has_failed ? EXIT_RED : EXIT_GREEN);
    }
}

/* What a build writes is as good as a save. An earlier step does not start over for it. */
gboolean steps_take_writes(Steps *steps, const TrackedFile *step, gboolean is_complete)
{
    const StepsParts *parts = &steps->parts;
    gboolean prepares = kind_of(step) == PART_PREPARATION || kind_of(step) == PART_WRAPPER;
    gboolean is_save = !steps_are_final(steps) && (prepares || kind_of(step) == PART_CLOSING);
    gboolean has_outputs = program_end_step(step->program, is_complete && prepares);
    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    program_list_writes(step->program, writes);
    if (writes->len > 0)
        changes_take_writes(parts->changes, writes, is_save ? BY_USER : BY_TESTS);
    for (guint i = 0; prepares && writes->len > 0 && i < steps->all->len; i++) {
        const TrackedFile *other = step_at(steps, i)->file;
        if (other->settings->rank <= step->settings->rank && kind_of(other) != PART_CHECKER)
            changes_excuse(other->program, writes);
    }

    Step *own = find_step(steps, step);
    if (!own)
        return FALSE;
    own->has_written = writes->len > 0 || (program_reach_of_run(step->program) & REACH_GAP);
    for (guint i = 0; kind_of(step) == PART_CHECKER && i < writes->len; i++)
        own->changes_files |= repo_tracks(parts->git, writes->pdata[i]);
    return has_outputs && state_of(steps, step) == STEP_GONE;
}

/* It has changed something that is no file, such as a database or a server. */
static void expire_later_tests(const Steps *steps, const TrackedFile *step)
{
    g_autofree char *reason = g_strdup_printf("`%s` ran again", step->settings->variant);
    g_autoptr(GPtrArray) files = files_list_unordered(steps->parts.files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (!tracked_file_has_tests(file) || !leads_to(step, file) || file->node->run == 0 ||
            scheduled_is_in_run(file->scheduled))
            continue;
        file_expire(file->node);
        file_set_reason(file->node, reason);
    }
}

/* The tests of a wrapper that fails stay in the tree, as stale. */
static void take_calls(const Steps *steps, Step *step)
{
    const StepProcess *process = process_of(steps, step->file);
    const GPtrArray *calls = process ? step_process_calls(process) : NULL;
    guint count = calls ? calls->len : 0;
    if (count == 0 && step->calls > 0 && step->file->node->tally.failed > 0)
        return;
    if (!step->file->resumes || count > step->calls)
        rescan_take_calls(steps->parts.rescan, step->file->settings, calls);
    step->calls = count;
}

static void take_preparation(const Steps *steps, Step *step)
{
    const StepsParts *parts = &steps->parts;
    const TrackedFile *file = step->file;
    Reach reach = program_reach_of_run(file->program);
    step->is_build |= file->node->result.cached;
    if (file->node->result.cached)
        return;
    if (parts->watching && !file->resumes &&
        (state_of(steps, file) != STEP_GONE ||
         ((reach & REACH_OUTSIDE) && !is_needed(steps, step))))
        expire_later_tests(steps, file);
    if (!step->has_written || (parts->watching && !(reach & REACH_GAP)))
        return;
    changes_take_everything(parts->changes, parts->watching ? BY_USER : BY_TESTS);
    rescan_ask(parts->rescan, RESCAN_CALLS);
    pool_forget_failures(parts->pool);
    pool_verify(parts->pool);
}

void steps_take_result(Steps *steps, TrackedFile *step)
{
    Step *own = find_step(steps, step);
    gboolean is_paused = state_of(steps, step) == STEP_PAUSED;
    steps->has_news = TRUE;
    node_set_run(step->node, MAX(step->node->run, 1));
    if (kind_of(step) == PART_WRAPPER)
        take_calls(steps, own);
    if (kind_of(step) == PART_PREPARATION || (kind_of(step) == PART_WRAPPER && is_paused))
        take_preparation(steps, own);
    set_resumes(step, FALSE);
    if (is_paused)
        resume_if_closing(steps, own);
    update_standing(steps, own);
}

/* In a single run, calls that come late wait for the wrapper's next job. */
void steps_follow_processes(Steps *steps)
{
    for (guint i = 0; steps->parts.watching && i < steps->all->len; i++) {
        Step *step = step_at(steps, i);
        const StepProcess *process = process_of(steps, step->file);
        if (process && step_process_state(process) == STEP_PAUSED && !step->file->resumes &&
            !scheduled_is_in_run(step->file->scheduled) &&
            step_process_calls(process)->len > step->calls)
            take_calls(steps, step);
    }
}

gboolean steps_have_news(const Steps *steps)
{
    return steps->has_news;
}

void steps_forget_news(Steps *steps)
{
    steps->has_news = FALSE;
}
