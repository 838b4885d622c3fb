#include "loop/dispatch.h"

#include "loop/pass_cache.h"
#include "program/record.h"
#include "select/requested.h"

enum {
    MOST_SPARES = 4,
    LOOK_AHEAD = 8, /* queued files whose modules compile while others run */

    /* A replacement's boot would take the processor from the test that the user is waiting for. */
    REFILL_DELAY_MS = 30,
};

struct Dispatch {
    DispatchParts parts;
    const Config *config;
    GHashTable *misses;     /* the set of TestId for which this run found no recorded pass */
    RunnerSettings *recent; /* of the test file that was started last; may be NULL */
    guint refill_source, head_start_source;
};

Dispatch *dispatch_new(const DispatchParts *parts)
{
    const Dispatch dispatch = {
        *parts, .misses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return g_memdup2(&dispatch, sizeof dispatch);
}

void dispatch_free(Dispatch *dispatch)
{
    dispatch_stop(dispatch);
    g_hash_table_unref(dispatch->misses);
    runner_settings_unref(dispatch->recent);
    g_free(dispatch);
}

void dispatch_configure(Dispatch *dispatch, const Config *config)
{
    dispatch->config = config;
    scheduler_set_jobs(dispatch->parts.scheduler, (guint)config->jobs);
}

void dispatch_begin_run(Dispatch *dispatch)
{
    g_hash_table_remove_all(dispatch->misses);
    g_autoptr(GPtrArray) files = scheduler_list_unfinished(dispatch->parts.scheduler);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (!tracked_file_is_step(file))
            g_ptr_array_add(paths, file->node->file->path);
    }
    pool_open_run(dispatch->parts.pool, paths);
}

/* Tests may be running beside a checker, and their runners are not to be disturbed. */
void dispatch_follow_step(Dispatch *dispatch)
{
    g_autoptr(GPtrArray) files = scheduler_list_unfinished(dispatch->parts.scheduler);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (tracked_file_has_tests(file) && scheduled_is_in_run(file->scheduled))
            return;
    }
    if (!pool_has_run_setup(dispatch->parts.pool) || dispatch->parts.watching)
        dispatch_begin_run(dispatch);
}

static void refill(const Dispatch *dispatch)
{
    guint spares = scheduler_count_queued(dispatch->parts.scheduler) > 0
                       ? 1
                       : CLAMP((guint)dispatch->config->jobs, 2, MOST_SPARES);
    if (dispatch->recent)
        pool_fill(dispatch->parts.pool, dispatch->recent, spares, TRUE);
}

static void on_refill_due(gpointer data)
{
    Dispatch *dispatch = data;
    gboolean waits = forecast_head_start_ms(dispatch->parts.forecast) > 0;
    dispatch->refill_source =
        waits ? g_timeout_add_once(REFILL_DELAY_MS, on_refill_due, dispatch) : 0;
    if (!waits && dispatch->recent && !pool_forks(dispatch->parts.pool, dispatch->recent))
        refill(dispatch);
}

void dispatch_prepare(Dispatch *dispatch, const Scan *scan)
{
    if (!dispatch->recent && scan->files->len > 0)
        dispatch->recent = runner_settings_ref(((const TestFile *)scan->files->pdata[0])->settings);
    refill(dispatch);
}

void dispatch_stop(Dispatch *dispatch)
{
    g_clear_handle_id(&dispatch->refill_source, g_source_remove);
    g_clear_handle_id(&dispatch->head_start_source, g_source_remove);
}

static void start(Dispatch *dispatch, TrackedFile *file, const char *refusal)
{
    if (tracked_file_has_tests(file)) {
        runner_settings_unref(dispatch->recent);
        dispatch->recent = runner_settings_ref(file->settings);
    }
    file_runs_start(dispatch->parts.file_runs, file, refusal);
    if (!dispatch->refill_source && dispatch->parts.watching)
        dispatch->refill_source = g_timeout_add_once(REFILL_DELAY_MS, on_refill_due, dispatch);
}

/* Starts the file with those that share its process, once all of their modules are compiled. */
static Wait start_together(Dispatch *dispatch, const TrackedFile *first, const char *refusal)
{
    Pool *pool = dispatch->parts.pool;
    g_autoptr(GPtrArray) files = scheduled_list_together(first->scheduled);
    gboolean are_loaded = TRUE;
    for (guint i = 0; i < files->len; i++)
        are_loaded &= program_load(((const TrackedFile *)files->pdata[i])->program);
    if (!are_loaded) {
        guint queued = scheduler_count_queued(dispatch->parts.scheduler);
        pool_fill(pool, first->settings, MIN(queued, (guint)dispatch->config->jobs), FALSE);
        return WAIT_COMPILER;
    }
    for (guint i = 0; i < files->len; i++)
        start(dispatch, files->pdata[i], refusal);
    pool_go(pool);
    return WAIT_NONE;
}

/* The scope may have moved, the change been undone or a step have failed since it was asked for. */
static gboolean is_needless(const Dispatch *dispatch, const TrackedFile *file)
{
    if (scheduled_is_in_run(file->scheduled))
        return FALSE;
    if (steps_block(dispatch->parts.steps, file))
        return TRUE;
    return !file->settings->shared && !request_applies(scheduled_next_request(file->scheduled),
                                                       dispatch->parts.tree, file->node);
}

static gboolean may_have_pass(const Dispatch *dispatch, const TrackedFile *file)
{
    if (scheduled_state(file->scheduled) != FILE_QUEUED || file->lines ||
        dispatch->parts.only_lists || (tracked_file_is_step(file) && !dispatch->parts.watching) ||
        !pass_cache_applies(dispatch->config, file))
        return FALSE;
    const Request *request = scheduled_next_request(file->scheduled);
    return (request->want & (WANT_ALL | WANT_ALL_IF_STALE)) == WANT_ALL_IF_STALE &&
           request->id_count == 0 && !g_hash_table_contains(dispatch->misses, &file->node->id);
}

static Wait look_for_pass(Dispatch *dispatch, TrackedFile *file)
{
    program_restore(file->program, dispatch->config->cache_dir);
    if (!program_load(file->program))
        return WAIT_COMPILER;
    g_autoptr(Pass) pass = pass_cache_find(dispatch->config, file);
    if (pass)
        file_runs_replay(dispatch->parts.file_runs, file, pass);
    else
        g_hash_table_add(dispatch->misses, g_memdup2(&file->node->id, sizeof(TestId)));
    return pass && tracked_file_is_step(file) ? WAIT_NEXT_TURN : WAIT_NONE;
}

/* Takes the file one step towards its results. Much of that needs no job, so it is done while the
 * file waits for one too. */
static Wait serve(Dispatch *dispatch, TrackedFile *file, gboolean may_start)
{
    const DispatchParts *parts = &dispatch->parts;
    Wait wait =
        tracked_file_is_step(file) && may_start ? steps_clear_way(parts->steps, file) : WAIT_NONE;
    if (wait)
        return wait;
    if (is_needless(dispatch, file)) {
        scheduled_withdraw(file->scheduled);
        files_show_queued(parts->files, file);
        return WAIT_NONE;
    }
    if (may_have_pass(dispatch, file))
        return look_for_pass(dispatch, file);

    const char *refusal = NULL;
    if (tracked_file_has_tests(file))
        wait = global_setups_prepare(parts->setups, dispatch->config, file->settings, &refusal);
    if (wait)
        return wait;
    if (!pool_knows_preloads(parts->pool, file->settings)) {
        pool_fill(parts->pool, file->settings, 1, FALSE);
        return WAIT_PRELOADS;
    }
    return may_start ? start_together(dispatch, file, refusal) : WAIT_JOBS;
}

static void on_head_start_over(gpointer data)
{
    Dispatch *dispatch = data;
    dispatch->head_start_source = 0;
    wakeup_now(dispatch->parts.wakeup);
}

/* A file needs more than its own core: its runner, the compiler and V8's threads work for it. */
static gboolean yields(Dispatch *dispatch, const TrackedFile *file)
{
    const DispatchParts *parts = &dispatch->parts;
    guint left_ms = forecast_head_start_ms(parts->forecast);
    if (left_ms == 0 || !forecast_is_behind(parts->forecast, file) ||
        2 * scheduler_count_jobs(parts->scheduler) < g_get_num_processors())
        return FALSE;
    g_clear_handle_id(&dispatch->head_start_source, g_source_remove);
    dispatch->head_start_source = g_timeout_add_once(left_ms, on_head_start_over, dispatch);
    return TRUE;
}

static Wait act(Dispatch *dispatch, Next next)
{
    FileRuns *file_runs = dispatch->parts.file_runs;
    TrackedFile *file = next.owner;
    switch (next.action) {
    case ACTION_START:
        if (yields(dispatch, file))
            return WAIT_JOBS;
        g_debug("%s is next, because %s", file->node->title, reason_text(next.reason));
        return serve(dispatch, file, TRUE);
    case ACTION_WAIT:
        return file ? serve(dispatch, file, FALSE) : WAIT_JOBS;
    case ACTION_CONCLUDE:
        file_runs_conclude(file_runs, file);
        return WAIT_NEXT_TURN; /* it is a suspect now */
    case ACTION_BAIL:
        file_runs_cancel_all(file_runs);
        break;
    case ACTION_REST:
        break;
    }
    return WAIT_NONE;
}

static void compile_ahead(const Dispatch *dispatch, gint64 until_us)
{
    g_autoptr(GPtrArray) files = scheduler_list_queued(dispatch->parts.scheduler, LOOK_AHEAD);
    for (guint i = 0; i < files->len && g_get_monotonic_time() < until_us; i++) {
        const TrackedFile *file = files->pdata[i];
        if (!scheduled_awaits_stage(file->scheduled))
            program_load(file->program);
    }
}

Wait dispatch_advance(Dispatch *dispatch)
{
    const Scheduler *scheduler = dispatch->parts.scheduler;
    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    for (Next next; (next = scheduler_next(scheduler)).action != ACTION_REST;) {
        Wait wait = act(dispatch, next);
        if (!wait && g_get_monotonic_time() > turn_end_us)
            wait = WAIT_NEXT_TURN;
        if (wait) {
            compile_ahead(dispatch, turn_end_us);
            return wait;
        }
    }
    return WAIT_NONE;
}
