#include "loop/file_run.h"

#include "base/path.h"
#include "loop/environment.h"
#include "loop/pass_cache.h"
#include "loop/snapshots.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "program/record.h"
#include "select/requested.h"
#include "tree/edit.h"

/* What becomes of the snapshots of a job that has ended. */
typedef enum {
    HOLDING_NONE,
    HOLDING_NEW,
    HOLDING_LOOKED_AT, /* the disk has been searched for saves, which are being checked */
} Holding;

/* It lasts until its results are final or abandoned, and its last job has ended. */
typedef struct {
    FileRuns *all;
    TrackedFile *file;
    Results *results; /* NULL once it has been cancelled */
    gint64 started_us;
    gboolean covers_stale; /* it asked for every stale test in the present scope */

    Job *job;             /* NULL between two jobs */
    gboolean is_whole;    /* that job runs all of the file's tests */
    gboolean is_measured; /* it was asked for coverage */
    gboolean updates;     /* its tests pass whatever the snapshots say */
    Holding holding;
    Usage *usage;    /* as that job has told of it, or NULL */
    char *inspector; /* the address at which it waits for a debugger, or NULL */
} FileRun;

struct FileRuns {
    FileRunParts parts;
    const Config *config;
    GHashTable *by_file; /* a TrackedFile to its FileRun */
    GPtrArray *working;  /* the FileRun that have a job */
};

static void file_run_free(gpointer data)
{
    FileRun *run = data;
    g_assert(!run->job && !run->results);
    tracked_file_unref(run->file);
    g_free(run);
}

FileRuns *file_runs_new(const FileRunParts *parts)
{
    const FileRuns runs = {*parts,
                           .by_file = g_hash_table_new_full(NULL, NULL, NULL, file_run_free),
                           .working = g_ptr_array_new()};
    return g_memdup2(&runs, sizeof runs);
}

void file_runs_free(FileRuns *runs)
{
    g_hash_table_unref(runs->by_file);
    g_ptr_array_unref(runs->working);
    g_free(runs);
}

void file_runs_configure(FileRuns *runs, const Config *config)
{
    runs->config = config;
}

static Publisher *publisher_of(const FileRun *run)
{
    return run->all->parts.results.publisher;
}

/* The scheduler knows already that the run is over. */
static void drop_results(FileRun *run)
{
    Files *files = run->all->parts.files;
    g_clear_pointer(&run->results, results_free);
    g_clear_pointer(&run->inspector, g_free);
    files_note_results(files, run->file);
    files_show_queued(files, run->file);
}

static void forget_if_over(FileRun *run)
{
    if (!run->results && !run->job)
        g_hash_table_remove(run->all->by_file, run->file);
}

/* A single run's cache may be uploaded, so it gets no texts of sources. */
static void remember_passes(const FileRunParts *parts, const TrackedFile *file)
{
    if (parts->watching && tracked_file_has_tests(file))
        last_passes_note(parts->last_passes, file->node, file->program);
}

static void make_final(FileRun *run)
{
    const FileRunParts *parts = &run->all->parts;
    TrackedFile *file = run->file;
    if (tracked_file_is_step(file))
        steps_take_result(parts->steps, file);
    results_publish(run->results);
    drop_results(run);
    remember_passes(parts, file);

    gboolean is_outdated = file->node->file->is_outdated;
    if (run->covers_stale && !is_outdated && file->node->tally.failed > 0 &&
        request_applies(&(Request){WANT_STALE}, parts->results.tree, file->node))
        scheduled_set_hold(file->scheduled, HOLD_NOTHING_TO_GAIN);

    /* For the changes that were left until now. A user's own would have outdated it. */
    changes_suspect(parts->changes,
                    &(Suspect){file, 0, !is_outdated && parts->watching ? BY_TESTS : BY_USER});
}

static void tell_of_passing_alone(const FileRun *run)
{
    const Node *node = run->file->node;
    g_autofree char *name = path_relative(node->file->path, run->all->config->root);
    g_autoptr(cJSON) text = cJSON_CreateString(name);
    g_autofree char *quoted = json_print(text);
    publish_log(publisher_of(run), LOG_WARNING,
                "%s failed beside other files but passed alone, so it now runs apart.\n"
                "List the files that share a port or a database in .perchrc: "
                "\"groups\": {\"serial\": {\"files\": [%s], \"jobs\": 1}}",
                node->title, quoted);
}

static void take_end(FileRun *run, JobEnd end)
{
    TrackedFile *file = run->file;
    if (end == JOB_DIED_IN_TEST && results_are_missing(run->results) &&
        scheduled_continue(file->scheduled, results_have_advanced(run->results)))
        return;
    if (run->is_whole)
        file_set_duration(file->node, (double)(g_get_monotonic_time() - run->started_us) / 1e3);
    if (end == JOB_DONE && results_want_more_tries(run->results)) {
        scheduled_repeat(file->scheduled);
        return;
    }
    gboolean failed = results_conclude(run->results, end == JOB_DONE);
    Sequel sequel = scheduled_end_job(file->scheduled, failed, tracked_file_history(file));
    if (sequel != SEQUEL_RETRY)
        make_final(run);
    if (sequel == SEQUEL_PASSED_ALONE)
        tell_of_passing_alone(run);
}

static gboolean expire_test(Node *node, gpointer data)
{
    if (node->kind == NODE_TEST)
        node_expire(node);
    return TRUE;
}

/* What has passed has left no snapshot, so not even an undo may bring it back. */
static void forfeit_snapshots(const FileRun *run)
{
    node_walk(run->file->node, expire_test, NULL);
}

static void abandon_results(FileRun *run)
{
    if (run->updates || run->holding != HOLDING_NONE)
        forfeit_snapshots(run);
    results_abandon(run->results);
    drop_results(run);
}

/* Returns whether the run may start over. */
static gboolean restart(FileRun *run)
{
    if (!scheduled_restart(run->file->scheduled))
        return FALSE;
    abandon_results(run);
    return TRUE;
}

static void take_harm(const FileRun *run, const char *harm)
{
    TrackedFile *file = run->file;
    if (file->harm || !file->node)
        return;
    file->harm = g_strdup(harm);
    scheduler_note_change(run->all->parts.scheduler); /* so that it may start over */
    publish_log(publisher_of(run), LOG_DETAIL, "%s %s, so it runs without the tracer",
                file->node->title, harm);
}

/* Takes in what the job did besides its results. Returns whether a pass may be recorded. */
static gboolean take_traces(const FileRun *run, const Job *job, gboolean is_complete)
{
    const FileRunParts *parts = &run->all->parts;
    TrackedFile *file = run->file;
    if (tracked_file_has_tests(file)) {
        pool_lend(parts->pool, file->settings, file->program);
        global_setups_lend(parts->setups, file->settings, file->program);
    }
    if (program_reach_of_run(file->program) & REACH_GAP)
        changes_note_unseen_writes(parts->changes);
    if (file->node) {
        Measured measured = is_complete && run->is_measured ? MEASURED_ALL : MEASURED_SOME;
        gboolean counts = run->results && !file->node->file->is_outdated;
        collector_end_job(parts->collector, file->node->id, counts ? measured : MEASURED_NOTHING);
    }
    program_end_run(file->program, is_complete);
    gboolean is_step = tracked_file_is_step(file);
    gboolean may_record = !is_step || steps_take_writes(parts->steps, file, is_complete);
    if (is_complete && may_record)
        program_save(file->program, run->all->config->cache_dir);

    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    program_list_writes(file->program, writes);
    if (writes->len > 0 && !is_step)
        changes_take_writes(parts->changes, writes, BY_TESTS);
    return is_complete && may_record;
}

static void keep_usage(FileRun *run, gboolean is_complete)
{
    const TrackedFile *file = run->file;
    g_autoptr(Usage) usage = g_steal_pointer(&run->usage);
    if (!usage || !is_complete || file->node->file->is_outdated)
        return;
    usage->is_opaque = (program_reach_of_run(file->program) & (REACH_TRACED | REACH_GAP)) != 0;
    impact_keep(run->all->parts.impact, tracked_file_key(file), g_steal_pointer(&usage));
}

static void close_job(FileRun *run, JobEnd end)
{
    FileRuns *all = run->all;
    Job *job = g_steal_pointer(&run->job);
    g_ptr_array_remove(all->working, run);
    run->holding = HOLDING_NONE;
    gboolean is_complete = run->results && run->is_whole && end == JOB_DONE;
    if (is_complete && job_loading_us(job) && job_declared_us(job)) {
        file_set_phases(run->file->node, (double)(job_loading_us(job) - run->started_us) / 1e3,
                        (double)(job_declared_us(job) - job_loading_us(job)) / 1e3);
    }
    if (run->results) {
        run->file->has_root_hooks = job_has_root_hooks(job);
        environment_take(run->file, job, is_complete);
    }
    gboolean may_record = take_traces(run, job, is_complete);
    if (run->results)
        take_end(run, end);
    if (may_record)
        pass_cache_record(all->config, run->file, job);
    keep_usage(run, is_complete);
    job_free(job);
    forget_if_over(run);
    wakeup_now(all->parts.wakeup);
}

static void on_ended(JobEnd end, gpointer data)
{
    FileRun *run = data;
    if (job_harm(run->job))
        take_harm(run, job_harm(run->job));
    if (!run->results) {
        scheduled_end_cancelled_job(run->file->scheduled);
    } else if (end == JOB_DISTURBED && !restart(run)) {
        results_fail(run->results, 0, "The file did not finish",
                     failure_new("Its runner was replaced twice while it ran, though nothing had "
                                 "changed.\nThe runner log may say why."));
        end = JOB_DIED;
    } else if (end == JOB_DONE && job_snapshots(run->job)->len > 0) {
        run->holding = HOLDING_NEW;
        wakeup_now(run->all->parts.wakeup);
        return;
    }
    close_job(run, end);
}

static gboolean on_declared(const DeclaredNode *declared, gpointer run)
{
    return results_declare(((FileRun *)run)->results, declared);
}

static void on_finished(guint n, Result *result, gpointer data)
{
    const FileRun *run = data;
    if (result->status == STATUS_FAILED && run->all->parts.watching)
        wakeup_now(run->all->parts.wakeup); /* a client may be waiting for the first failure */
    results_finish(run->results, n, result);
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer run)
{
    results_fail(((FileRun *)run)->results, n, title, failure);
}

static void on_log(const char *text, gboolean is_warning, gpointer run)
{
    publish_log(publisher_of(run), is_warning ? LOG_WARNING : LOG_DETAIL, "%s", text);
}

static void on_printed(guint n, const char *text, gpointer data)
{
    const FileRun *run = data;
    if (run->results)
        results_print(run->results, n, text, job_output_place(run->job));
    else
        on_log(text, FALSE, data);
}

static void on_began(guint n, const char *hook, gpointer data)
{
    const FileRun *run = data;
    g_autofree char *title = n ? node_full_title(results_node(run->results, n), " > ") : NULL;
    publish_log(publisher_of(run), LOG_NOTICE, "trace: %s%s%s%s%s", run->file->node->title,
                title ? " > " : "", title ? title : "", hook ? ": " : "", hook ? hook : "");
}

static void on_paused(const char *url, gpointer data)
{
    FileRun *run = data;
    g_free(run->inspector);
    run->inspector = g_strdup(url);
    publish_log(publisher_of(run), LOG_NOTICE, "Waiting for a debugger at %s", url);
    wakeup_now(run->all->parts.wakeup);
}

static void on_wrote(const GPtrArray *paths, gpointer run)
{
    changes_take_writes(((FileRun *)run)->all->parts.changes, paths, BY_TESTS);
}

static void on_covered(const cJSON *message, gpointer data)
{
    const FileRun *run = data;
    collector_note(run->all->parts.collector, run->file->node->id, message);
}

static Position locate(const char *path, Position emitted, gpointer job)
{
    return job_locate(job, path, emitted);
}

static void on_ran(const cJSON *message, gpointer data)
{
    FileRun *run = data;
    usage_free(run->usage);
    run->usage = impact_read_message(run->all->parts.impact, message, locate, run->job);
}

/* A plain single run has no next one to put in order. */
static gboolean wants_functions(const FileRun *run, Purpose purpose)
{
    const Config *config = run->all->config;
    gboolean is_of_use = run->all->parts.watching || config->changed || *config->related ||
                         g_strcmp0(config->command, "reads") == 0;
    return is_of_use && run->is_whole && !run->is_measured && tracked_file_has_tests(run->file) &&
           !run->file->settings->shared && purpose != PURPOSE_DEBUG && !config->inspect_brk;
}

static FileRun *begin_run(FileRuns *runs, TrackedFile *file, const Request *request)
{
    g_assert(!g_hash_table_contains(runs->by_file, file));
    FileRun *run = g_new(FileRun, 1);
    *run = (FileRun){runs, tracked_file_ref(file), results_new(&runs->parts.results, file, request),
                     g_get_monotonic_time(), (request->want & ~WANT_FAILING) != 0};
    g_hash_table_insert(runs->by_file, file, run);
    return run;
}

void file_runs_start(FileRuns *runs, TrackedFile *file, const char *refusal)
{
    static const JobHooks hooks = {
        .declared = on_declared,
        .finished = on_finished,
        .failed = on_failed,
        .printed = on_printed,
        .paused = on_paused,
        .log = on_log,
        .wrote = on_wrote,
        .ended = on_ended,
        .began = on_began,
        .covered = on_covered,
        .ran = on_ran,
    };
    const FileRunParts *parts = &runs->parts;
    const Config *config = runs->config;
    const JobPlan plan = scheduled_start(file->scheduled);
    files_show_queued(parts->files, file);
    collector_begin_run(parts->collector, file->node);
    FileRun *run = plan.from == FILE_QUEUED ? begin_run(runs, file, plan.request)
                                            : g_hash_table_lookup(runs->by_file, file);
    if (plan.from == FILE_RETRYING) {
        g_auto(ProgramChange) change = program_compare(file->program);
        if (change.state == PROGRAM_MOVED)
            results_retell_failures(run->results);
    }
    run->is_whole = results_want_all(run->results);
    results_begin_job(run->results, plan.from == FILE_RETRYING, plan.may_retry);
    file_set_cached(file->node, FALSE);
    program_begin_run(file->program);

    Purpose purpose = plan.request->purpose;
    gboolean is_check = tracked_file_is_type_check(file), is_step = tracked_file_is_step(file);
    if (is_step)
        steps_begin(parts->steps, file);
    g_autoptr(cJSON) coverage = purpose == PURPOSE_DEBUG || is_step
                                    ? NULL
                                    : collector_request(parts->collector, file->settings);
    run->is_measured = coverage != NULL;
    run->updates = purpose == PURPOSE_UPDATE || config->update;
    const JobSpec spec = {
        .path = file->node->file->path,
        .settings = file->settings,
        .program = file->program,
        .worker_id = plan.worker_id,
        .place = file->place,
        /* One waiting process is kept from a long run, for the next save. */
        .reserve = plan.is_backlog && parts->watching ? 1 : 0,
        .file_timeout_ms = is_step ? 0 : config->file_timeout_ms,
        .ask = !run->is_whole,
        .inspect = !is_check && !is_step && (purpose == PURPOSE_DEBUG || config->inspect_brk),
        .update = run->updates,
        .ci = config->ci,
        .debug_stack = config->debug_stack,
        .wants_variables = !is_check && (pass_cache_applies(config, file) ||
                                         (parts->watching && environment_can_be_told(file))),
        .wants_extents = file->lines != NULL,
        .wants_functions = wants_functions(run, purpose),
        .wants_details = parts->has_screen,
        .is_background = forecast_is_behind(parts->forecast, file),
        .refusal = refusal,
        .harm = file->harm,
        .coverage = coverage,
    };
    run->job = job_start(parts->pool, &spec, &hooks, run);
    g_ptr_array_add(runs->working, run);
}

void file_runs_replay(FileRuns *runs, TrackedFile *file, const Pass *pass)
{
    FileRun *run = begin_run(runs, file, scheduled_next_request(file->scheduled));
    scheduled_withdraw(file->scheduled);
    program_rebase(file->program);
    results_begin_job(run->results, FALSE, FALSE);
    for (guint i = 0; i < pass->nodes->len; i++) {
        const StoredNode *node = &g_array_index(pass->nodes, StoredNode, i);
        const DeclaredNode declared = {
            node->parent, node->kind == NODE_TEST, node->title, {node->line, node->column}};
        Result result = {node->status, 1, node->assertions, TRUE, node->duration_ms};
        if (results_declare(run->results, &declared))
            results_finish(run->results, i + 1, &result);
    }
    results_conclude(run->results, TRUE);
    file_set_cached(file->node, TRUE);
    if (tracked_file_is_step(file))
        steps_take_result(runs->parts.steps, file);
    results_publish(run->results);
    drop_results(run);
    remember_passes(&runs->parts, file);
    forget_if_over(run);
}

void file_runs_conclude(FileRuns *runs, TrackedFile *file)
{
    FileRun *run = g_hash_table_lookup(runs->by_file, file);
    scheduled_conclude(file->scheduled);
    make_final(run);
    forget_if_over(run);
}

gboolean file_runs_cancel(FileRuns *runs, TrackedFile *file, guint grace_ms)
{
    FileRun *run = g_hash_table_lookup(runs->by_file, file);
    if (!run || !run->results)
        return FALSE;
    if (run->job)
        job_cancel(run->job, grace_ms);
    scheduled_cancel(file->scheduled);
    abandon_results(run);
    forget_if_over(run);
    return TRUE;
}

void file_runs_cancel_all(FileRuns *runs)
{
    const FileRunParts *parts = &runs->parts;
    g_autoptr(GPtrArray) unfinished = scheduler_list_unfinished(parts->scheduler);
    for (guint i = 0; i < unfinished->len; i++)
        file_runs_cancel(runs, unfinished->pdata[i], GRACE_ASKED_MS);
    scheduler_drop_requests(parts->scheduler);
    for (guint i = 0; i < unfinished->len; i++)
        files_show_queued(parts->files, unfinished->pdata[i]);
    if (unfinished->len > 0)
        runs_note_cancel(parts->results.runs);
    runs_close(parts->results.runs);
}

static const FileRun *working_at(const FileRuns *runs, guint index)
{
    return runs->working->pdata[index];
}

TrackedFile *file_runs_find_snapshots(const FileRuns *runs)
{
    for (guint i = 0; i < runs->working->len; i++) {
        const FileRun *run = working_at(runs, i);
        if (run->holding != HOLDING_NONE && run->results)
            return run->file;
    }
    return NULL;
}

gboolean file_runs_look_once(FileRuns *runs, const TrackedFile *file)
{
    FileRun *run = g_hash_table_lookup(runs->by_file, file);
    gboolean is_new = run->holding == HOLDING_NEW;
    run->holding = HOLDING_LOOKED_AT;
    return is_new;
}

/* A single run takes up only what its own tests wrote, such as a helper's inline snapshots. */
static void take_conflict(FileRun *run, const char *path)
{
    const FileRunParts *parts = &run->all->parts;
    g_autofree char *name = path_relative(path, run->all->config->root), *real = path_real(path);
    if ((parts->watching || changes_test_wrote(parts->changes, real)) && restart(run))
        return;
    results_fail(run->results, 0, "No snapshot was written",
                 failure_new("%s changed while the tests ran.\nRun them again.", name));
}

void file_runs_settle_snapshots(FileRuns *runs, TrackedFile *file, gboolean is_outdated)
{
    const FileRunParts *parts = &runs->parts;
    FileRun *run = g_hash_table_lookup(runs->by_file, file);
    const char *conflict =
        snapshots_find_conflict(run->job, file->program, parts->watching ? NULL : parts->changes);
    g_autoptr(GError) error = NULL;
    if (is_outdated) {
        forfeit_snapshots(run);
    } else if (conflict) {
        take_conflict(run, conflict);
    } else if (snapshots_write(run->job, file->program, &error)) {
        scheduler_note_change(parts->scheduler);
    } else {
        results_fail(run->results, 0, "A snapshot was not written",
                     failure_new("%s", error->message));
    }
    close_job(run, JOB_DONE);
}

void file_runs_kill_cancelled(FileRuns *runs)
{
    for (guint i = 0; i < runs->working->len; i++) {
        if (!working_at(runs, i)->results)
            job_cancel(working_at(runs, i)->job, 0);
    }
}

void file_runs_note_new_scope(FileRuns *runs)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, runs->by_file);
    for (gpointer run = NULL; g_hash_table_iter_next(&each, NULL, &run);)
        ((FileRun *)run)->covers_stale = FALSE;
}

void file_runs_suspend(FileRuns *runs, gboolean suspended)
{
    for (guint i = 0; i < runs->working->len; i++)
        job_suspend(working_at(runs, i)->job, suspended);
}

void file_runs_resume_imports(FileRuns *runs)
{
    for (guint i = 0; i < runs->working->len; i++)
        job_resume_import(working_at(runs, i)->job);
}

void file_runs_flush(FileRuns *runs)
{
    for (guint i = 0; i < runs->working->len; i++)
        job_flush(working_at(runs, i)->job);
}

gboolean file_runs_have_jobs(const FileRuns *runs)
{
    return runs->working->len > 0;
}

gboolean file_runs_has_job(const FileRuns *runs, const TrackedFile *file)
{
    const FileRun *run = g_hash_table_lookup(runs->by_file, file);
    return run && run->job;
}

gboolean file_runs_are_writing(const FileRuns *runs, const char *path)
{
    for (guint i = 0; i < runs->working->len; i++) {
        if (program_altered(working_at(runs, i)->file->program, path))
            return TRUE;
    }
    return FALSE;
}

gboolean file_runs_have_gaps(const FileRuns *runs)
{
    for (guint i = 0; i < runs->working->len; i++) {
        if (program_reach_of_run(working_at(runs, i)->file->program) & REACH_GAP)
            return TRUE;
    }
    return FALSE;
}

const char *file_runs_inspector(const FileRuns *runs)
{
    for (guint i = runs->working->len; i > 0; i--) {
        if (working_at(runs, i - 1)->inspector)
            return working_at(runs, i - 1)->inspector;
    }
    return NULL;
}
