#include "loop/file_run.h"

#include "base/path.h"
#include "exec/job.h"
#include "loop/changes.h"
#include "loop/covering.h"
#include "loop/fixtures.h"
#include "loop/queue.h"
#include "loop/results.h"
#include "loop/reuse.h"
#include "loop/units.h"
#include "loop/wishes.h"
#include "loop/writes.h"
#include "program/inputs.h"
#include "program/record.h"

enum {
    MOST_FAILED_ALONE = 3, /* in one run, after which failures are taken as they come */
};

typedef enum {
    PHASE_FIRST,
    PHASE_CONTINUING, /* a test killed its process, and another takes the rest */
    PHASE_RETRYING,   /* it failed beside other files, and is tried alone */
} Phase;

struct FileRun {
    Results *results;
    Wish wish;
    Phase phase;
    gboolean is_whole; /* one job ran all of its tests */
    gboolean had_company, was_retried, is_paused;
    gint64 started_us;
};

gboolean file_run_is_continuing(const Unit *unit)
{
    return unit->run && unit->run->phase == PHASE_CONTINUING;
}

gboolean file_run_is_retrying(const Unit *unit)
{
    return unit->run ? unit->run->was_retried : unit->on_probation;
}

static void forget_run(Unit *unit)
{
    if (unit->run->is_paused) {
        g_clear_pointer(&unit->loop->inspector, g_free);
        loop_publish_mode(unit->loop);
    }
    results_free(unit->run->results);
    g_clear_pointer(&unit->run, g_free);
    unit->unsaved = TRUE;
}

void file_run_cancel(Unit *unit, guint grace_ms)
{
    if (unit->job)
        job_cancel(unit->job, grace_ms);
    if (!unit->run)
        return;
    if (!unit->job)
        queue_drop(unit);
    results_abandon(unit->run->results);
    forget_run(unit);
}

static void keep_apart(Unit *unit)
{
    unit->apart = TRUE;
    g_autofree char *name = path_relative(unit->node->file->path, unit->loop->root);
    g_autoptr(cJSON) text = cJSON_CreateString(name);
    g_autofree char *quoted = json_print(text);
    loop_log(unit->loop, LOG_WARNING,
             "%s failed beside other files but passed alone, so it now runs apart.\n"
             "List the files that share a port or a database in .perchrc: "
             "\"groups\": {\"serial\": {\"files\": [%s], \"jobs\": 1}}",
             unit->node->title, quoted);
}

static void make_final(Unit *unit)
{
    results_publish(unit->run->results);
    forget_run(unit);

    /* Running it again would leave the same tests without a result. */
    unit->dormant = !unit->node->file->is_outdated && unit->node->tally.failed > 0 &&
                    !unit->loop->mode.focus && wish_applies(unit, WISH_IF_STALE);

    /* For the changes that were left until now. A user's own would have cancelled it. */
    unit_suspect(unit, 0, !unit->node->file->is_outdated && unit->loop->options.watching);
}

static void give_up(Unit *unit)
{
    queue_drop(unit);
    make_final(unit);
}

static void stop_retrying(Loop *loop)
{
    for (guint i = loop->queue->len; i > 0; i--) {
        Unit *unit = loop->queue->pdata[i - 1];
        if (unit->run && unit->run->phase == PHASE_RETRYING)
            give_up(unit);
    }
}

static gboolean may_retry(const Unit *unit)
{
    return unit->settings->retry_alone && !unit->settings->shared && !unit->run->was_retried &&
           unit->run->wish < WISH_UPDATE && unit->loop->run.failed_alone < MOST_FAILED_ALONE;
}

/* If so, its turn alone may be long in coming, and its failure is reported meanwhile. */
static gboolean is_behind_older_work(const Unit *unit)
{
    const GPtrArray *running = unit->loop->running;
    for (guint i = 0; i < running->len; i++) {
        const Unit *other = running->pdata[i];
        if (other->run && !other->is_check && other->job_batch < unit->job_batch)
            return TRUE;
    }
    return FALSE;
}

static void take_end(Unit *unit, JobEnd end)
{
    Loop *loop = unit->loop;
    FileRun *run = unit->run;
    if (end == JOB_DIED_IN_TEST && results_are_missing(run->results) && !unit->settings->shared &&
        !unit->settings->bail) {
        run->phase = PHASE_CONTINUING;
        queue_wish(unit, run->wish);
        return;
    }
    if (run->is_whole)
        unit->node->result.duration_ms = (double)(g_get_monotonic_time() - run->started_us) / 1e3;
    gboolean failed = results_conclude(run->results, end == JOB_DONE);
    gboolean retries = failed && run->had_company && may_retry(unit);
    if (retries && is_behind_older_work(unit)) {
        make_final(unit);
        unit->on_probation = TRUE;
        queue_wish(unit, WISH_PENDING);
        return;
    }
    if (retries) {
        run->phase = PHASE_RETRYING;
        run->was_retried = TRUE;
        queue_wish(unit, run->wish);
        return;
    }
    gboolean was_retried = run->was_retried;
    loop->run.bails |= failed && !unit->is_check && (unit->settings->bail || loop->config->bail);
    make_final(unit);
    if (was_retried && !failed)
        keep_apart(unit);
    else if (was_retried && ++loop->run.failed_alone == MOST_FAILED_ALONE)
        stop_retrying(loop);
}

static void take_writes(const GPtrArray *paths, gpointer data)
{
    Loop *loop = ((Unit *)data)->loop;
    writes_add(loop->writes, paths);
    changes_take(loop, paths, TRUE);
    loop_advance_soon(loop);
}

static void end_job(Unit *unit, gboolean complete)
{
    Loop *loop = unit->loop;
    writes_end_job(unit);
    covering_end_job(unit, complete);
    g_ptr_array_remove(loop->running, unit);
    unit->job = NULL;
    program_end_run(unit->program, complete);
    if (complete)
        program_save(unit->program, loop->cache_dir);

    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    program_list_writes(unit->program, writes);
    if (writes->len > 0)
        take_writes(writes, unit);
}

static void on_ended(JobEnd end, gpointer data)
{
    Unit *unit = data;
    Loop *loop = unit->loop;
    if (unit->run && end == JOB_DISTURBED) {
        Wish wish = unit->run->wish;
        file_run_cancel(unit, 0);
        queue_wish(unit, wish);
    }
    gboolean complete = unit->run && unit->run->is_whole && end == JOB_DONE;
    Job *job = unit->job;
    end_job(unit, complete);
    if (unit->run)
        take_end(unit, end);
    if (complete)
        reuse_record(unit, job);
    job_free(job);
    if (!unit->node)
        unit_free(unit);
    loop_advance(loop);
}

static gboolean on_declared(const DeclaredNode *declared, gpointer data)
{
    const Unit *unit = data;
    return results_declare(unit->run->results, declared);
}

static void on_finished(guint n, Result *result, gpointer data)
{
    const Unit *unit = data;
    results_finish(unit->run->results, n, result);
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer data)
{
    const Unit *unit = data;
    results_fail(unit->run->results, n, title, failure);
}

static void on_log(const char *text, gboolean is_warning, gpointer data)
{
    loop_log(((Unit *)data)->loop, is_warning ? LOG_WARNING : LOG_DETAIL, "%s", text);
}

static void on_printed(guint n, const char *text, gpointer data)
{
    const Unit *unit = data;
    if (unit->run)
        results_print(unit->run->results, n, text);
    else
        on_log(text, FALSE, data);
}

static void on_began(guint n, const char *hook, gpointer data)
{
    const Unit *unit = data;
    g_autofree char *title = n ? node_full_title(results_node(unit->run->results, n), " > ") : NULL;
    loop_log(unit->loop, LOG_NOTICE, "trace: %s%s%s%s%s", unit->node->title, title ? " > " : "",
             title ? title : "", hook ? ": " : "", hook ? hook : "");
}

static void on_paused(const char *url, gpointer data)
{
    const Unit *unit = data;
    Loop *loop = unit->loop;
    unit->run->is_paused = TRUE;
    g_free(loop->inspector);
    loop->inspector = g_strdup(url);
    loop_log(loop, LOG_NOTICE, "Waiting for a debugger at %s", url);
    loop_publish_mode(loop);
}

/* Returns the lowest worker id that is free, and notes who now has company. */
static guint join_running(Unit *unit)
{
    GPtrArray *running = unit->loop->running;
    g_autofree gboolean *taken = g_new0(gboolean, running->len + 2);
    for (guint i = 0; i < running->len; i++) {
        const Unit *other = running->pdata[i];
        if (other->slot <= running->len)
            taken[other->slot] = TRUE;
        unit->run->had_company |= !other->is_check;
        if (other->run)
            other->run->had_company |= !unit->is_check;
    }
    guint slot = 1;
    while (taken[slot])
        slot++;
    g_ptr_array_add(running, unit);
    return unit->is_check ? 0 : slot;
}

void file_run_start(Unit *unit, Wish wish, guint reserve)
{
    static const JobHooks hooks = {
        on_declared, on_finished, on_failed, on_printed,        on_paused,
        on_log,      take_writes, on_ended,  .began = on_began, .covered = covering_note};
    Loop *loop = unit->loop;
    covering_begin_run(unit);
    if (!unit->run) {
        unit->run = g_new0(FileRun, 1);
        *unit->run = (FileRun){results_new(unit, wish), wish, .was_retried = unit->on_probation,
                               .started_us = g_get_monotonic_time()};
        unit->on_probation = FALSE;
    }
    FileRun *run = unit->run;
    run->is_whole = results_want_all(run->results);
    results_begin_job(run->results, run->phase == PHASE_RETRYING, may_retry(unit));
    run->phase = PHASE_FIRST;
    unit->node->result.cached = FALSE;
    unit->slot = join_running(unit);
    program_begin_run(unit->program);

    const char *refusal = NULL;
    if (!unit->is_check)
        fixtures_prepare(unit, &refusal);
    g_autoptr(cJSON) coverage = wish == WISH_DEBUG ? NULL : covering_request(unit);
    unit->is_measured = coverage != NULL;
    const JobSpec spec = {
        .coverage = coverage,
        .refusal = refusal,
        .wants_variables = reuse_wants_variables(unit),
        .wants_extents = unit->lines != NULL,
        .ci = loop->config->ci,
        .debug_stack = loop->config->debug_stack,
        .path = unit->node->file->path,
        .settings = unit->settings,
        .program = unit->program,
        .worker_id = unit->slot,
        .reserve = reserve,
        .file_timeout_ms = loop->config->file_timeout_ms,
        .ask = !run->is_whole,
        .inspect = !unit->is_check && (wish == WISH_DEBUG || loop->config->inspect_brk),
        .update = wish == WISH_UPDATE || loop->config->update,
    };
    unit->job = job_start(loop->pool, &spec, &hooks, unit);
}
