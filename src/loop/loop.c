#include "loop/loop.h"

#include "base/error.h"
#include "base/os.h"
#include "base/sealed.h"
#include "base/text.h"
#include "base/wait.h"
#include "coverage/store.h"
#include "git/hunks.h"
#include "loop/coupling.h"
#include "loop/dispatch.h"
#include "loop/inquiries.h"
#include "loop/slow_wait.h"
#include "loop/untested.h"
#include "store/cache.h"
#include "tree/edit.h"
#include "tree/scope.h"
#include "tree/verdict.h"

enum {
    /* What can wait is done this long after perch has caught up, clear of a quick next save. */
    REST_DELAY_MS = 400
};

typedef enum {
    PHASE_STARTING, /* until the first files have been chosen */
    PHASE_WORKING,
    PHASE_IDLE,         /* it has caught up, and has said so */
    PHASE_RESETTING,    /* the global setups have changed, and are torn down to be run again */
    PHASE_STOPPING,     /* the last jobs end */
    PHASE_TEARING_DOWN, /* the runners' and perch's own global teardowns run */
    PHASE_FINISHED,     /* the verdict has been given */
} Phase;

struct Loop {
    LoopOptions options;
    Phase phase;
    Ending ending;

    /* The parts, each of which uses only some of those before it. */
    Publisher *publisher;
    Wakeup *wakeup; /* takes a turn */
    Git *git;
    Tree *tree;
    Store *store;
    Graph *graph;
    Pool *pool;
    Scheduler *scheduler;
    Selection *selection;
    Collector *collector;
    Targets *targets;
    Rescan *rescan;
    Watching *watching; /* NULL in a single run */
    Files *files;
    Impact *impact;
    LastPasses *last_passes;
    Forecast *forecast;
    Runs *runs;
    Changes *changes;
    GlobalSetups *setups;
    Steps *steps;
    Coupling *coupling;
    Explainer *explainer;
    FileRuns *file_runs;
    Dispatch *dispatch;
    Rerun *rerun;
    Inquiries *inquiries;
    SlowWait *slow_wait;

    /* While it starts. */
    FirstRun *first_run;
    Want first_want; /* from keys that came early */

    gboolean has_planned;   /* the plans have been read once */
    gboolean is_unaffected; /* a single run's changes touch no file */
    gboolean has_verified;  /* a single run has looked for what changed under it */
    gboolean follows_hook;  /* a runner's global setup or teardown has run since the last check */
    Hash shown_mode;
    guint rest_source;
};

#define BIT(phase) (1U << (phase))

/* It may finish at once from any of them. */
static const guint legal_moves[] = {
    [PHASE_STARTING] = BIT(PHASE_WORKING),
    [PHASE_WORKING] = BIT(PHASE_IDLE) | BIT(PHASE_RESETTING) | BIT(PHASE_STOPPING),
    [PHASE_IDLE] = BIT(PHASE_WORKING),
    [PHASE_RESETTING] = BIT(PHASE_WORKING),
    [PHASE_STOPPING] = BIT(PHASE_TEARING_DOWN),
    [PHASE_TEARING_DOWN] = 0,
};

static void move(Loop *loop, Phase phase)
{
    g_assert(loop->phase != PHASE_FINISHED);
    g_assert(phase == PHASE_FINISHED || (legal_moves[loop->phase] & BIT(phase)));
    loop->phase = phase;
    if (phase >= PHASE_STOPPING)
        dispatch_stop(loop->dispatch);
}

/* Something has come in that ends with another verdict, if only the same one again. */
static void stir(Loop *loop)
{
    if (loop->phase == PHASE_IDLE)
        move(loop, PHASE_WORKING);
    wakeup_now(loop->wakeup);
}

const Config *loop_config(const Loop *loop)
{
    return rescan_config(loop->rescan);
}

static char *describe_start(const Loop *loop)
{
    const char *title = pool_awaited_runner(loop->pool);
    return title ? g_strconcat("Starting ", title, NULL) : g_strdup("Looking for tests");
}

static void publish_mode(Loop *loop)
{
    const Scan *scan = rescan_current(loop->rescan);
    char *const *words = loop_config(loop)->patterns;
    g_autofree char *patterns = *words ? g_strjoinv(" ", (char **)words) : NULL;
    g_autofree char *starting = loop->phase == PHASE_STARTING ? describe_start(loop) : NULL;
    const Mode mode = {
        .starting = starting,
        .patterns = patterns,
        .branch = loop->watching ? watching_branch(loop->watching) : NULL,
        .dirty = loop->watching && watching_is_dirty(loop->watching),
        .target = targets_current(loop->targets),
        .auto_rerun = rerun_is_automatic(loop->rerun),
        .focus = rerun_is_in_focus(loop->rerun),
        .ending = loop->ending,
        .early_passes = forecast_early_passes(loop->forecast),
        .round = rerun_round(loop->rerun),
        .explaining = explainer_progress(loop->explainer),
        .inspector = file_runs_inspector(loop->file_runs),
        .plan = selection_label(loop->selection),
        .other_scripts = scan ? (char *const *)project_other_scripts(scan->state->project) : NULL,
    };
    const int numbers[] = {mode.dirty,       mode.auto_rerun,        mode.focus,
                           (int)mode.ending, (int)mode.early_passes, (int)mode.round};
    const char *const texts[] = {mode.branch,     mode.target, mode.inspector, mode.plan,
                                 mode.explaining, starting,    patterns};
    Hash hash = hash_bytes(numbers, sizeof numbers);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        hash = hash_join_text(hash, texts[i]);
    if (mode.other_scripts)
        hash = hash_join_strv(hash, mode.other_scripts);
    if (hash_equal(hash, loop->shown_mode))
        return;
    loop->shown_mode = hash;
    publish(loop->publisher, (Event){EVENT_MODE, .mode = mode});
}

/* At most one runs, and only while no real test does. */
static const Trial *running_trial(const Loop *loop)
{
    const Trial *trial = coupling_trial(loop->coupling);
    return trial ? trial : explainer_trial(loop->explainer);
}

/* Returns whether none is left. */
static gboolean end_trials(Loop *loop)
{
    gboolean has_yielded = explainer_yield(loop->explainer);
    return coupling_end_trial(loop->coupling) && has_yielded;
}

/* The verdict */

static char *describe_waived_hooks(const Loop *loop)
{
    guint count = 0;
    g_autoptr(GPtrArray) files = files_list_unordered(loop->files);
    for (guint i = 0; i < files->len; i++)
        count += ((const TrackedFile *)files->pdata[i])->waived_hooks;
    return count == 0 ? NULL
                      : g_strdup_printf("Warning: %u hook%s failed, which --no-fail-on-hook lets "
                                        "pass.",
                                        count, text_plural(count));
}

/* Why the tests cannot be run as the user meant, or NULL. */
static const char *find_obstacle(const Loop *loop, const Scan *scan)
{
    const char *const obstacles[] = {targets_server_failure(loop->targets),
                                     rescan_problem(loop->rescan),
                                     selection_problem(loop->selection), scan->missing_tool};
    for (gsize i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        if (obstacles[i])
            return obstacles[i];
    }
    return NULL;
}

/* fault is a failure of a global teardown, or NULL. */
static Expectation expect(const Loop *loop, const char *fault)
{
    const Scan *scan = rescan_current(loop->rescan);
    const Config *config = loop_config(loop);
    Expectation expectation = {.fault = fault};
    if (scan) {
        gboolean is_a_share = config->shard.total > 0 || selection_has_no_cases(loop->selection);
        expectation.may_be_empty = loop->is_unaffected || config->pass_with_no_tests ||
                                   scan->may_be_empty || (is_a_share && !scan->shortfall);
        expectation.shortfall = scan->shortfall;
        expectation.broken = find_obstacle(loop, scan);
    }
    return expectation;
}

/* The caller frees *note, which the verdict borrows. */
static Verdict judge(const Loop *loop, const char *fault, char **note)
{
    const Scan *scan = rescan_current(loop->rescan);
    /* A shard has only a part of the coverage, so the thresholds are for `perch merge`. */
    g_autofree char *uncovered =
        loop_config(loop)->shard.total > 1 ? NULL : collector_shortfall(loop->collector);
    Expectation expectation = expect(loop, fault);
    expectation.uncovered = uncovered;
    Verdict verdict = verdict_of(loop->tree, &expectation);
    verdict.steps_left_out = scan ? project_steps_left_out(scan->state->project) : 0;
    verdict.note = *note = verdict.note ? g_strdup(verdict.note) : describe_waived_hooks(loop);
    return verdict;
}

Verdict loop_judge(const Loop *loop, char **note)
{
    g_autofree char *fault = pool_teardown_failure(loop->pool);
    return judge(loop, fault, note);
}

static Wait finish(Loop *loop, const Verdict *verdict)
{
    move(loop, PHASE_FINISHED);
    publisher_close(loop->publisher);
    loop->options.on_finished(verdict, loop->options.data);
    return WAIT_USER;
}

static Wait refuse(Loop *loop, const char *why)
{
    return finish(loop, &(Verdict){.exit_code = EXIT_USAGE, .note = why});
}

void loop_abort(Loop *loop, ExitCode code)
{
    if (loop->phase == PHASE_FINISHED)
        return;
    file_runs_cancel_all(loop->file_runs);
    g_autofree char *note = NULL;
    Verdict verdict = judge(loop, NULL, &note);
    verdict.exit_code = code;
    verdict.note = NULL;
    finish(loop, &verdict);
}

/* A new scan */

static void take_files(Loop *loop)
{
    targets_configure(loop->targets, loop_config(loop));
    g_auto(FileChanges) changes =
        files_take_scan(loop->files, rescan_current(loop->rescan), loop->targets);
    for (guint i = 0; i < changes.added->len && loop->phase != PHASE_STARTING; i++)
        rerun_take_new_file(loop->rerun, changes.added->pdata[i]);
    for (guint i = 0; i < changes.reconfigured->len; i++)
        changes_suspect(loop->changes, &(Suspect){changes.reconfigured->pdata[i], G_MAXUINT});
    for (guint i = 0; i < changes.gone->len; i++) {
        TrackedFile *file = changes.gone->pdata[i];
        file_runs_cancel(loop->file_runs, file, GRACE_OUTDATED_MS);
        collector_forget(loop->collector, file->node->id);
        files_remove(loop->files, file);
    }
    steps_take_files(loop->steps);
    publish(loop->publisher, (Event){EVENT_TREE});
}

static void take_settings(Loop *loop, const Scan *scan, gboolean is_first)
{
    const Config *config = scan->state->config;
    const GraphOptions options = project_state_graph_options(scan->state);
    graph_configure(loop->graph, &options);
    global_setups_take_settings(loop->setups, scan);
    file_runs_configure(loop->file_runs, config);
    dispatch_configure(loop->dispatch, config);
    rerun_configure(loop->rerun, config);
    if (!is_first && loop->options.on_config)
        loop->options.on_config(config, loop->options.data);
}

static void take_scan(Loop *loop, RescanNews *news)
{
    const Scan *scan = rescan_current(loop->rescan), *old = news->replaced;
    const Config *config = scan->state->config;
    if (news->first_run)
        loop->first_run = g_steal_pointer(&news->first_run);
    scan_publish_news(scan, old, loop->tree, loop->publisher);
    if (loop->watching)
        watching_take_scan(loop->watching, scan);
    if (!old || old->state != scan->state)
        take_settings(loop, scan, !old);
    collector_configure(loop->collector, config, loop->options.only_lists ? NULL : scan->covered,
                        scan->state->node->path);
    tree_set_shuffled(loop->tree, config->shuffle);
    gboolean has_new_grep = selection_configure(loop->selection, config);
    take_files(loop);
    scan_dismiss_runners(scan, loop->pool);

    if (has_new_grep && loop->phase != PHASE_STARTING)
        rerun_follow_grep(loop->rerun);
    if (news->has_restarted)
        rerun_scope(loop->rerun, WANT_ALL, "reload");
}

/* The steps of a turn. Each returns what it waits for, or WAIT_NONE for the turn to go on. */

static Wait follow_project(Loop *loop)
{
    for (;;) {
        g_auto(RescanNews) news = {0};
        Wait wait = rescan_advance(loop->rescan, &news);
        if (!news.has_ended)
            return wait;
        if (loop->watching)
            rescan_set_doubt(loop->rescan, watching_is_pending(loop->watching));
        if (!news.has_failed)
            take_scan(loop, &news);
        else if (rescan_current(loop->rescan))
            publish_log(loop->publisher, LOG_WARNING, "%s", rescan_problem(loop->rescan));
        else
            return refuse(loop, rescan_problem(loop->rescan));
    }
}

/* A hook that runs with every run may delete and rebuild what the tests load. If each step of that
 * counted, the runs would never end. So changes are checked once its last write is known. */
static Wait check_changes(Loop *loop)
{
    if (loop->follows_hook && loop->ending != ENDING_NOW) {
        if (pool_is_in_global_hook(loop->pool))
            return WAIT_NONE;
        if (watching_is_pending(loop->watching))
            return WAIT_WATCHER;
        changes_note_unseen_writes(loop->changes);
        loop->follows_hook = FALSE;
    }
    return rerun_check(loop->rerun);
}

static Wait follow_changes(Loop *loop)
{
    Wait wait = check_changes(loop);
    gboolean has_new_setup = FALSE;
    if (!wait && loop->watching)
        wait = global_setups_compare(loop->setups, &has_new_setup);
    if (wait)
        return wait;
    if (has_new_setup) {
        file_runs_cancel_all(loop->file_runs);
        rerun_take_new_setup(loop->rerun);
        publish(loop->publisher, (Event){EVENT_TREE});
        move(loop, PHASE_RESETTING);
        return WAIT_NEXT_TURN;
    }
    rerun_follow_saves(loop->rerun);
    g_autofree char *notice = scope_take_notice(loop->tree);
    if (notice)
        publish_log(loop->publisher, LOG_NOTICE, "%s", notice);
    return WAIT_NONE;
}

/* `q` waits only for the changes that have been made to be known. */
static Wait stop_if_asked(Loop *loop)
{
    if (targets_server_failure(loop->targets))
        loop->ending = ENDING_NOW;
    if (loop->ending != ENDING_NOW)
        return WAIT_NONE;
    if (loop->watching && watching_is_pending(loop->watching))
        return WAIT_WATCHER;
    if (rerun_take_doubtful_saves(loop->rerun))
        return WAIT_NEXT_TURN;
    file_runs_cancel_all(loop->file_runs);
    move(loop, PHASE_STOPPING);
    return WAIT_NEXT_TURN;
}

static Wait follow_plans(Loop *loop)
{
    gboolean is_first = !loop->has_planned;
    g_autofree char *known = g_strdup(selection_problem(loop->selection));
    PlanNews news = selection_refresh(
        loop->selection,
        is_first || (loop->watching && scheduler_has_new_requests(loop->scheduler)));
    if (news == PLANS_AWAITED)
        return WAIT_CASES;
    loop->has_planned = TRUE;
    const char *problem = selection_problem(loop->selection);
    if (problem && is_first)
        return refuse(loop, problem);
    if (problem && g_strcmp0(problem, known) != 0)
        publish_log(loop->publisher, LOG_WARNING, "%s", problem);
    if (news == PLANS_CHANGED)
        rerun_follow_plans(loop->rerun, is_first);
    return WAIT_NONE;
}

static void answer_inquiries(Loop *loop, gboolean is_idle)
{
    if (!inquiries_are_open(loop->inquiries) || !watching_uncommitted(loop->watching))
        return;
    g_autofree char *fault = pool_teardown_failure(loop->pool);
    const Expectation expectation = expect(loop, fault);
    inquiries_answer(loop->inquiries, &expectation, is_idle);
}

/* Whatever keeps a save from being known wakes the loop again when it is over. */
static Wait follow_inquiries(Loop *loop)
{
    if (!inquiries_are_open(loop->inquiries) || loop->follows_hook ||
        !watching_is_ready(loop->watching) || watching_is_pending(loop->watching) ||
        rescan_is_asked(loop->rescan) || changes_have_suspects(loop->changes) ||
        steps_have_news(loop->steps))
        return WAIT_NONE;
    inquiries_request(loop->inquiries, FALSE);
    answer_inquiries(loop, FALSE);
    return WAIT_NONE;
}

/* A single run is reported even if it has no file. */
static Wait open_run(Loop *loop)
{
    gboolean grows = steps_have_news(loop->steps) && runs_is_open(loop->runs);
    steps_forget_news(loop->steps);
    if (grows) {
        rerun_fill_shared_processes(loop->rerun);
        runs_grow(loop->runs);
        dispatch_follow_step(loop->dispatch);
    } else if (scheduler_has_new_requests(loop->scheduler) ||
               (!loop->watching && runs_number(loop->runs) == 0)) {
        rerun_fill_shared_processes(loop->rerun);
        runs_open(loop->runs, rescan_current(loop->rescan), targets_current(loop->targets));
        forecast_announce(loop->forecast);
        dispatch_begin_run(loop->dispatch);
    } else {
        runs_pass_over(loop->runs);
    }
    return targets_await_server(loop->targets) ? WAIT_SERVER : WAIT_NONE;
}

static Wait run_files(Loop *loop)
{
    gboolean had_queue = scheduler_count_queued(loop->scheduler) > 0;
    if (had_queue && !end_trials(loop))
        return WAIT_CANCELLED_JOBS;
    Wait wait = dispatch_advance(loop->dispatch);
    if (had_queue)
        publish(loop->publisher, (Event){EVENT_TREE});
    return wait;
}

static Wait close_run(Loop *loop)
{
    /* A single run has no watcher, so it looks once, at the end, for what changed under it. */
    if (!loop->watching && !loop->has_verified) {
        loop->has_verified = TRUE;
        changes_take_everything(loop->changes, BY_USER);
        return WAIT_NEXT_TURN;
    }
    if (!collector_settle(loop->collector))
        return WAIT_COVERAGE;
    gboolean was_whole = runs_is_open(loop->runs) && !runs_is_cancelled(loop->runs);
    runs_close(loop->runs);
    forecast_end(loop->forecast);
    if (was_whole)
        rerun_leave_focus(loop->rerun);
    if (scheduler_has_new_requests(loop->scheduler))
        return WAIT_NEXT_TURN;
    runs_pass_over(loop->runs);
    return WAIT_NONE;
}

static Wait tear_down_run(Loop *loop)
{
    if (explainer_trial(loop->explainer))
        return WAIT_NONE;
    pool_close_run(loop->pool);
    return pool_has_run_setup(loop->pool) ? WAIT_GLOBAL_TEARDOWN : WAIT_NONE;
}

static void on_rest(gpointer data)
{
    Loop *loop = data;
    loop->rest_source = 0;
    if (runs_is_open(loop->runs) || loop->phase >= PHASE_STOPPING)
        return;
    if (loop->phase == PHASE_IDLE && !running_trial(loop) && !explainer_is_busy(loop->explainer)) {
        if (rerun_checkers(loop->rerun))
            stir(loop);
        else if (rerun_is_automatic(loop->rerun))
            coupling_start_trial(loop->coupling);
    }
    files_save(loop->files);
    last_passes_save(loop->last_passes);
    collector_save(loop->collector);
    graph_rest(loop->graph);
    impact_rest(loop->impact);
    watching_refresh_git(loop->watching);
    os_release_memory();
}

static void rest_later(Loop *loop)
{
    g_clear_handle_id(&loop->rest_source, g_source_remove);
    loop->rest_source = g_timeout_add_once(REST_DELAY_MS, on_rest, loop);
}

static const RunnerSettings *settings_of(const Node *file, gpointer loop)
{
    return files_find(((Loop *)loop)->files, file->id)->settings;
}

static void use_idle_time(Loop *loop)
{
    if (explainer_is_busy(loop->explainer) && coupling_end_trial(loop->coupling)) {
        explainer_advance(loop->explainer);
        rest_later(loop);
        if (!explainer_is_busy(loop->explainer))
            dispatch_prepare(loop->dispatch, rescan_current(loop->rescan));
    }
    answer_inquiries(loop, TRUE);
}

static Wait become_idle(Loop *loop)
{
    if (loop->watching &&
        (!watching_is_ready(loop->watching) || watching_is_pending(loop->watching)))
        return WAIT_WATCHER;
    if (loop->watching)
        coupling_judge(loop->coupling);
    if (rescan_is_asked(loop->rescan) || rerun_take_doubtful_saves(loop->rerun) ||
        (loop->watching && !watching_is_ready(loop->watching)))
        return WAIT_NEXT_TURN;
    if (inquiries_request(loop->inquiries, TRUE))
        return WAIT_NEXT_TURN;
    files_drop_remembered(loop->files);
    if (loop_config(loop)->shard.total <= 1) /* an entry that a shard lacks may be in another */
        selection_check_entries(loop->selection, settings_of, loop);
    if (!loop->watching || loop->ending == ENDING_WHEN_IDLE) {
        move(loop, PHASE_STOPPING);
        return WAIT_NEXT_TURN;
    }
    changes_note_caught_up(loop->changes);
    move(loop, PHASE_IDLE);
    g_autofree char *note = NULL;
    publish(loop->publisher, (Event){EVENT_IDLE, .verdict = loop_judge(loop, &note)});
    use_idle_time(loop);
    if (rerun_repeat(loop->rerun)) {
        move(loop, PHASE_WORKING);
        return WAIT_NEXT_TURN;
    }
    dispatch_prepare(loop->dispatch, rescan_current(loop->rescan));
    rest_later(loop);
    return WAIT_USER;
}

/* The turn of each phase */

static Wait work(Loop *loop)
{
    static Wait (*const steps[])(Loop * loop) = {
        follow_project, follow_changes, stop_if_asked, follow_plans,  follow_inquiries,
        open_run,       run_files,      close_run,     tear_down_run, become_idle,
    };
    Wait wait = WAIT_NONE;
    for (gsize i = 0; !wait; i++)
        wait = steps[i](loop);
    return wait;
}

static Wait start(Loop *loop)
{
    if (loop->ending == ENDING_NOW && !rescan_current(loop->rescan))
        return finish(loop, &(Verdict){tree_root(loop->tree)->tally, .exit_code = EXIT_STALE});
    Wait wait = follow_project(loop);
    if (!wait)
        wait = first_run_choose(loop->first_run, rescan_current(loop->rescan), loop->files,
                                loop->tree, loop->graph, loop->publisher, &loop->is_unaffected);
    if (wait)
        return wait;
    move(loop, PHASE_WORKING);
    steps_take_files(loop->steps);
    rerun_start(loop->rerun);
    forecast_take_start(loop->forecast, first_run_paths(loop->first_run));
    g_clear_pointer(&loop->first_run, first_run_free);
    if (loop->first_want)
        rerun_scope(loop->rerun, loop->first_want, "requested");
    return work(loop);
}

/* A global setup's writes and git's ignored files can make work without being a save. */
static Wait stay_idle(Loop *loop)
{
    const Trial *trial = coupling_trial(loop->coupling);
    if (trial && trial_state(trial) != TRIAL_RUNNING) {
        coupling_judge(loop->coupling);
        rest_later(loop);
    }
    if (!rescan_is_asked(loop->rescan) && !changes_have_suspects(loop->changes)) {
        use_idle_time(loop);
        return WAIT_USER;
    }
    move(loop, PHASE_WORKING);
    return work(loop);
}

static Wait reset(Loop *loop)
{
    if (!end_trials(loop) ||
        file_runs_have_jobs(loop->file_runs)) /* the tests' own teardown comes first */
        return WAIT_CANCELLED_JOBS;
    g_autofree char *failure = NULL;
    Wait wait = global_setups_tear_down(loop->setups, &failure);
    if (wait)
        return wait;
    if (failure)
        publish_log(loop->publisher, LOG_WARNING, "%s", failure);
    move(loop, PHASE_WORKING);
    return work(loop);
}

static Wait tear_down(Loop *loop)
{
    if (pool_is_tearing_down(loop->pool))
        return WAIT_GLOBAL_TEARDOWN;
    g_autofree char *of_setups = NULL;
    Wait wait = global_setups_tear_down(loop->setups, &of_setups);
    if (wait)
        return wait;
    if (!pool_dismiss_steps(loop->pool))
        return WAIT_GLOBAL_TEARDOWN;
    g_autofree char *of_runners = pool_teardown_failure(loop->pool), *note = NULL;
    Verdict verdict = judge(loop, of_runners ? of_runners : of_setups, &note);
    if (loop->ending != ENDING_NOW)
        publish(loop->publisher, (Event){EVENT_IDLE, .verdict = verdict});
    return finish(loop, &verdict);
}

/* With no global teardown to follow the tests' own, the verdict need not wait for that. */
static Wait stop(Loop *loop)
{
    if (!end_trials(loop))
        return WAIT_CANCELLED_JOBS;
    if (file_runs_have_jobs(loop->file_runs) &&
        (pool_has_kept(loop->pool) || global_setups_exist(loop->setups)))
        return WAIT_CANCELLED_JOBS;
    move(loop, PHASE_TEARING_DOWN);
    pool_tear_down(loop->pool);
    return tear_down(loop);
}

/* Whatever happens records its effect and wakes this, so no turn runs within another. */
static void take_turn(gpointer data)
{
    static Wait (*const turns[])(Loop * loop) = {
        [PHASE_STARTING] = start,  [PHASE_WORKING] = work,  [PHASE_IDLE] = stay_idle,
        [PHASE_RESETTING] = reset, [PHASE_STOPPING] = stop, [PHASE_TEARING_DOWN] = tear_down,
    };
    Loop *loop = data;
    Wait wait = loop->phase == PHASE_FINISHED ? WAIT_USER : turns[loop->phase](loop);
    if (wait == WAIT_NEXT_TURN)
        wakeup_soon(loop->wakeup);
    slow_wait_note(loop->slow_wait, wait);
    publish_mode(loop);
}

/* Commands */

/* A key may follow a mend that perch cannot see, such as an installed browser. */
static void forget_failures(Loop *loop)
{
    scheduler_note_change(loop->scheduler);
    pool_forget_failures(loop->pool);
}

static void run_scope(Loop *loop, Want want)
{
    forget_failures(loop);
    global_setups_forget_failures(loop->setups);
    if (loop->phase == PHASE_STARTING)
        loop->first_want |= want;
    else
        rerun_scope(loop->rerun, want, "requested");
}

/* A debugger takes one file at a time, so it needs a row within one. */
static gboolean run_row(Loop *loop, const Command *command, Purpose purpose, GError **error)
{
    const Node *row = command->node_count > 0 ? tree_find(loop->tree, command->nodes[0]) : NULL;
    if (!row || (purpose == PURPOSE_DEBUG && !node_file(row)))
        return perch_fail(error, PERCH_ERROR_USAGE, "There is no such test, suite or file.");
    forget_failures(loop);
    rerun_row(loop->rerun, row, purpose);
    return TRUE;
}

static gboolean set_target(Loop *loop, const char *name, GError **error)
{
    const char *old = targets_current(loop->targets);
    scheduler_note_change(loop->scheduler); /* a page that has been loaded again sends this */
    if (!targets_set(loop->targets, name))
        return perch_fail(error, PERCH_ERROR_USAGE, "There is no target \"%.80s\".", name);
    if (old != targets_current(loop->targets) && rescan_current(loop->rescan)) {
        rerun_take_new_target(loop->rerun, targets_current(loop->targets));
        take_files(loop);
    }
    return TRUE;
}

static gboolean scope_to_callers(Loop *loop, const char *place, GError **error)
{
    g_autoptr(GArray) ids = forecast_list_callers(loop->forecast, place, error);
    if (!ids)
        return FALSE;
    scope_set(loop->tree, (const TestId *)(void *)ids->data, ids->len);
    rerun_follow_scope(loop->rerun);
    return TRUE;
}

static void clear_results(Loop *loop)
{
    file_runs_cancel_all(loop->file_runs);
    g_autoptr(GPtrArray) files = files_list_unordered(loop->files);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        collector_forget(loop->collector, file->node->id);
        file_clear_results(loop->tree, file->node);
        files_note_results(loop->files, file);
    }
}

static gboolean obey(Loop *loop, const Command *command, GError **error)
{
    switch (command->kind) {
    case COMMAND_SET_SCOPE:
        scope_set(loop->tree, command->nodes, command->node_count);
        rerun_follow_scope(loop->rerun);
        break;
    case COMMAND_SCOPE_TO_CALLERS:
        return scope_to_callers(loop, command->target, error);
    case COMMAND_RUN:
        run_scope(loop, WANT_ALL);
        break;
    case COMMAND_RUN_PENDING:
        run_scope(loop, WANT_FAILING | WANT_STALE);
        break;
    case COMMAND_REPEAT:
        run_scope(loop, WANT_ALL);
        rerun_set_repeating(loop->rerun, TRUE);
        break;
    case COMMAND_EXPLAIN:
        rerun_set_repeating(loop->rerun, FALSE);
        return explainer_ask(loop->explainer, tree_find(loop->tree, command->nodes[0]), error);
    case COMMAND_SET_AUTO_RERUN:
        rerun_set_automatic(loop->rerun, command->on);
        break;
    case COMMAND_SET_FOCUS:
        rerun_set_focus(loop->rerun, command->on);
        break;
    case COMMAND_CANCEL:
        file_runs_kill_cancelled(loop->file_runs);
        file_runs_cancel_all(loop->file_runs);
        loop->ending = ENDING_NOT;
        steps_set_closing(loop->steps, FALSE);
        coupling_set_exact(loop->coupling, FALSE);
        coupling_end_trial(loop->coupling);
        explainer_cancel(loop->explainer);
        rerun_set_repeating(loop->rerun, FALSE);
        break;
    case COMMAND_DEBUG:
        return run_row(loop, command, PURPOSE_DEBUG, error);
    case COMMAND_UPDATE:
        return run_row(loop, command, PURPOSE_UPDATE, error);
    case COMMAND_SET_TARGET:
        return set_target(loop, command->target, error);
    case COMMAND_ADD_SCRIPT:
        rescan_add_script(loop->rescan, command->target);
        break;
    case COMMAND_DROP_PATTERNS:
        rescan_drop_patterns(loop->rescan);
        break;
    case COMMAND_RELOAD:
        rescan_ask(loop->rescan, RESCAN_RUNNERS);
        break;
    case COMMAND_CLEAR_RESULTS:
        clear_results(loop);
        break;
    case COMMAND_SUSPEND:
    case COMMAND_RESUME:
        end_trials(loop);
        scheduler_suspend(loop->scheduler, command->kind == COMMAND_SUSPEND);
        file_runs_suspend(loop->file_runs, command->kind == COMMAND_SUSPEND);
        break;
    case COMMAND_FINISH:
        loop->ending = ENDING_NOW;
        break;
    case COMMAND_RUN_AND_FINISH:
        loop->ending = ENDING_WHEN_IDLE;
        steps_set_closing(loop->steps, TRUE);
        coupling_set_exact(loop->coupling, TRUE);
        run_scope(loop, WANT_ALL_IF_STALE);
        rerun_set_focus(loop->rerun, FALSE);
        rerun_set_automatic(loop->rerun, TRUE);
        break;
    case COMMAND_ABORT:
        loop_abort(loop, EXIT_INTERRUPTED);
        break;
    }
    return TRUE;
}

gboolean loop_command(Loop *loop, const Command *command, GError **error)
{
    CommandKind kind = command->kind;
    gboolean is_finishing = loop->ending == ENDING_NOW || loop->phase >= PHASE_STOPPING;
    if (is_finishing && kind != COMMAND_ABORT && kind != COMMAND_SUSPEND && kind != COMMAND_RESUME)
        return perch_fail(error, PERCH_ERROR_USAGE, "perch is finishing.");
    if (!obey(loop, command, error))
        return FALSE;
    publish_mode(loop);
    publish(loop->publisher, (Event){EVENT_TREE});
    stir(loop);
    return TRUE;
}

void loop_ask(Loop *loop, const Inquiry *inquiry)
{
    inquiries_add(loop->inquiries, inquiry);
    watching_catch_up(loop->watching);
    if (inquiry->effort == EFFORT_RERUN) {
        forget_failures(loop);
        global_setups_forget_failures(loop->setups);
    }
    if (inquiry->effort == EFFORT_LOOK && loop->phase == PHASE_IDLE &&
        !watching_is_pending(loop->watching))
        answer_inquiries(loop, TRUE);
    else
        stir(loop);
}

void loop_withdraw(Loop *loop, const Inquiry *inquiry)
{
    inquiries_withdraw(loop->inquiries, inquiry);
}

GArray *loop_list_callers(Loop *loop, const char *place, GError **error)
{
    return forecast_list_callers(loop->forecast, place, error);
}

const cJSON *loop_describe(Loop *loop, const Node *test)
{
    return explainer_describe(loop->explainer, test);
}

GArray *loop_list_changed_lines(Loop *loop, const char *path)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(guint));
    GHashTable *uncommitted = watching_uncommitted(loop->watching);
    g_autoptr(GArray) hunks = uncommitted && g_hash_table_contains(uncommitted, path)
                                  ? uncommitted_hunks(loop->git, path)
                                  : NULL;
    for (guint i = 0; hunks && i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        for (guint line = hunk->new_start + 1; line <= hunk->new_start + hunk->new_count; line++)
            g_array_append_val(lines, line);
    }
    return lines;
}

/* What the parts report */

/* git may write HEAD after the files have been reported, when their run has its cause already. */
static void follow_branch(Loop *loop, gboolean has_files)
{
    const char *branch = watching_take_switch(loop->watching);
    g_autofree char *cause = branch ? g_strconcat("the branch is now ", branch, NULL) : NULL;
    if (branch)
        publish_log(loop->publisher, LOG_NOTICE, "Switched to the branch %s.", branch);
    if (branch && has_files)
        runs_begin_batch(loop->runs, cause);
}

static void on_saved(const GPtrArray *paths, gint64 since_us, gpointer data)
{
    Loop *loop = data;
    if (loop->phase >= PHASE_STOPPING)
        return; /* the verdict is for the files as they were before the teardown */
    if (!rescan_current(loop->rescan)) {
        rescan_catch_up(loop->rescan);
        return;
    }
    /* An empty report only ends a sweep. A scan for each would never stop under --poll. */
    if (paths->len > 0)
        rescan_note_save(loop->rescan);
    const Trial *trial = running_trial(loop);
    g_autoptr(GPtrArray) saved = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        if (!trial || !trial_wrote(trial, paths->pdata[i]))
            g_ptr_array_add(saved, paths->pdata[i]);
    }
    follow_branch(loop, saved->len > 0);
    if (rerun_take_save(loop->rerun, saved)) {
        runs_note_save_time(loop->runs, since_us);
        inquiries_note_save(loop->inquiries);
        forget_failures(loop);
        stir(loop);
    }
    wakeup_now(loop->wakeup);
}

/* Files were listed, and settings read, before their folders were watched. */
static void on_watches_ready(gpointer data)
{
    Loop *loop = data;
    rescan_catch_up(loop->rescan);
    wakeup_now(loop->wakeup);
}

static void on_compiled(gpointer data)
{
    Loop *loop = data;
    file_runs_resume_imports(loop->file_runs);
    global_setups_resume_imports(loop->setups);
    if (running_trial(loop))
        trial_resume_imports(running_trial(loop));
    wakeup_now(loop->wakeup);
}

static void watch_path(const char *path, gpointer data)
{
    const Loop *loop = data;
    if (loop->watching)
        watching_add_path(loop->watching, path);
}

static void on_warning(const char *text, gpointer loop)
{
    publish_log(((Loop *)loop)->publisher, LOG_WARNING, "%s", text);
}

static void on_runner_log(const char *text, gpointer loop)
{
    publish_log(((Loop *)loop)->publisher, LOG_DETAIL, "%s", text);
}

static void on_unasked(const cJSON *message, gpointer data)
{
    Loop *loop = data;
    targets_receive(loop->targets, message);
    if (loop->options.on_server_message && loop->phase != PHASE_FINISHED)
        loop->options.on_server_message(message, loop->options.data);
}

static void on_runner_moved(gpointer data)
{
    Loop *loop = data;
    loop->follows_hook |= loop->watching && pool_is_in_global_hook(loop->pool);
    if (loop->phase < PHASE_STOPPING)
        steps_follow_processes(loop->steps);
    wakeup_now(loop->wakeup);
}

void loop_take_cases(Loop *loop, const cJSON *cases)
{
    selection_take_cases(loop->selection, cases);
    wakeup_now(loop->wakeup);
}

/* Making and freeing */

static void make_foundations(Loop *loop, Config *config)
{
    const LoopOptions *options = &loop->options;
    Publisher *publisher = loop->publisher = publisher_new(options->on_event, options->data);
    Wakeup *wakeup = loop->wakeup = wakeup_new(take_turn, loop);
    loop->git = repo_new(config->root);
    loop->tree = tree_new(config->root, config->cwd);
    loop->store = store_open(config->cache_dir, config->root, options->watching);
    if (options->watching)
        stored_coverage_make_private(config->cache_dir);
    loop->graph = graph_new(&(GraphOptions){.root = config->root,
                                            .watch = watch_path,
                                            .compiled = on_compiled,
                                            .warn = on_warning,
                                            .data = loop});
    loop->pool =
        pool_new(&(RunnerHooks){on_runner_log, on_unasked, on_runner_moved, loop}, loop->graph);
    loop->scheduler = scheduler_new();
    loop->selection = selection_new(loop->tree, publisher, options->cases);
    loop->collector = collector_new(graph_resolver(loop->graph)->disk, loop->tree,
                                    options->watching, publisher, wakeup);
    loop->targets = targets_new(config, options->watching, loop->pool, publisher, wakeup);
    loop->rescan =
        rescan_new(config, options->argv, &(ProjectUse){!options->only_lists, options->watching},
                   loop->git, loop->pool, wakeup);
    if (options->watching) {
        loop->watching = watching_new(config, loop->git, options->interactive, publisher, wakeup,
                                      &(WatchingHooks){on_saved, on_watches_ready, loop});
    }
    loop->files =
        files_new(options->only_lists, loop->tree, loop->graph, loop->scheduler, loop->store);
    loop->impact =
        impact_new(config->root, config->cache_dir, graph_resolver(loop->graph)->disk, loop->git);
    loop->last_passes = last_passes_new(config->root, config->cache_dir, loop->impact);
    loop->forecast = forecast_new(loop->tree, loop->files, loop->impact, publisher);
    loop->runs = runs_new(loop->tree, loop->graph, loop->scheduler, publisher, options->started_us);
    loop->slow_wait = slow_wait_new(publisher, loop->pool, loop->graph);
}

static void make_workings(Loop *loop)
{
    const LoopOptions *options = &loop->options;
    loop->changes = changes_new(&(ChangesParts){loop->graph, loop->pool, loop->files, loop->rescan,
                                                loop->selection, loop->watching, loop->wakeup});
    loop->setups = global_setups_new(&(GlobalSetupParts){
        loop->tree, loop->graph, loop->pool, loop->changes, loop->publisher, loop->wakeup});
    loop->steps = steps_new(&(StepsParts){options->watching, loop->tree, loop->graph, loop->git,
                                          loop->pool, loop->files, loop->rescan, loop->changes});
    loop->coupling = coupling_new(&(CouplingParts){loop->tree, loop->graph, loop->pool, loop->files,
                                                   loop->rescan, loop->changes, loop->selection,
                                                   loop->publisher, loop->wakeup});
    const ExperimentParts experiments = {loop->tree,   loop->graph,   loop->pool,   loop->files,
                                         loop->rescan, loop->changes, loop->setups, loop->wakeup};
    loop->explainer = explainer_new(&(ExplainerParts){experiments, loop->last_passes, loop->impact,
                                                      loop->git, loop->watching, loop->publisher});
    const ResultsParts results = {options->only_lists, loop->tree,      loop->selection,
                                  loop->runs,          loop->publisher, options->watching};
    loop->file_runs = file_runs_new(&(FileRunParts){
        results, options->watching, options->interactive, loop->scheduler, loop->files, loop->pool,
        loop->changes, loop->collector, loop->setups, loop->steps, loop->impact, loop->last_passes,
        loop->forecast, loop->wakeup});
    loop->dispatch = dispatch_new(&(DispatchParts){.watching = options->watching,
                                                   .only_lists = options->only_lists,
                                                   loop->tree,
                                                   loop->scheduler,
                                                   loop->files,
                                                   loop->file_runs,
                                                   loop->setups,
                                                   loop->steps,
                                                   loop->pool,
                                                   loop->forecast,
                                                   loop->wakeup});
    loop->rerun = rerun_new(&(RerunParts){options->only_lists, loop->tree, loop->graph, loop->git,
                                          loop->scheduler, loop->files, loop->changes, loop->steps,
                                          loop->file_runs, loop->runs, loop->selection,
                                          loop->watching, loop->publisher, loop->forecast});
    loop->inquiries =
        inquiries_new(&(InquiriesParts){loop->tree, loop->files, loop->rescan, loop->rerun,
                                        loop->explainer, loop->impact, loop->git, loop->watching});
}

static void open_scope(Loop *loop, const Config *config)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    for (char **text = config->scope; *text; text++) {
        TestId id = test_id_parse(*text);
        g_array_append_val(ids, id);
    }
    if (ids->len == 0 && config->resume)
        store_restore_scope(loop->store, loop->tree);
    else
        scope_set(loop->tree, (const TestId *)(void *)ids->data, ids->len);
}

Loop *loop_new(Config *config, const LoopOptions *options)
{
    Loop *loop = g_memdup2(&(Loop){*options}, sizeof *loop);
    make_foundations(loop, config);
    make_workings(loop);
    store_restore_tree(loop->store, loop->tree);
    open_scope(loop, config);
    wakeup_soon(loop->wakeup);
    return loop;
}

static gboolean have_jobs_ended(gpointer loop)
{
    return end_trials(loop) && !file_runs_have_jobs(((Loop *)loop)->file_runs);
}

static gboolean are_setups_torn_down(gpointer loop)
{
    g_autofree char *failure = NULL;
    return global_setups_tear_down(((Loop *)loop)->setups, &failure) == WAIT_NONE;
}

static gboolean are_steps_gone(gpointer loop)
{
    return pool_dismiss_steps(((Loop *)loop)->pool);
}

static void remember(Loop *loop)
{
    files_save(loop->files);
    last_passes_save(loop->last_passes);
    collector_save(loop->collector);
    if (loop->watching && rescan_current(loop->rescan))
        store_save_scope(loop->store, loop->tree);
    g_autofree char *failure = sealed_flush();
    if (failure)
        g_debug("the cache was not written: %s", failure);
    cache_sweep(loop_config(loop)->cache_dir, g_get_real_time() / G_USEC_PER_SEC);
}

void loop_free(Loop *loop)
{
    if (loop->phase != PHASE_FINISHED)
        move(loop, PHASE_FINISHED);
    publisher_close(loop->publisher);
    file_runs_cancel_all(loop->file_runs);
    wait_until(have_jobs_ended, loop, NULL); /* their grace is too short to name */
    wait_until(are_setups_torn_down, loop, "the global teardown");
    wait_until(are_steps_gone, loop, "the test script to tear down");

    g_clear_handle_id(&loop->rest_source, g_source_remove);
    slow_wait_free(loop->slow_wait);
    inquiries_free(loop->inquiries);
    rerun_free(loop->rerun);
    dispatch_free(loop->dispatch);
    file_runs_free(loop->file_runs);
    explainer_free(loop->explainer);
    coupling_free(loop->coupling);
    steps_free(loop->steps);
    global_setups_free(loop->setups);
    pool_free(loop->pool);
    remember(loop);

    g_clear_pointer(&loop->first_run, first_run_free);
    changes_free(loop->changes);
    runs_free(loop->runs);
    forecast_free(loop->forecast);
    last_passes_free(loop->last_passes);
    impact_free(loop->impact);
    files_free(loop->files);
    g_clear_pointer(&loop->watching, watching_free);
    collector_free(loop->collector);
    rescan_free(loop->rescan);
    targets_free(loop->targets);
    selection_free(loop->selection);
    scheduler_free(loop->scheduler);
    graph_free(loop->graph);
    store_free(loop->store);
    tree_free(loop->tree);
    repo_free(loop->git);
    wakeup_free(loop->wakeup);
    publisher_free(loop->publisher);
    g_free(loop);
}

const Tree *loop_tree(const Loop *loop)
{
    return loop->tree;
}

GPtrArray *loop_reads(const Loop *loop)
{
    return files_list_reads(loop->files);
}

CaseStyle loop_case_style(const Loop *loop, const Node *file)
{
    return selection_case_style(loop->selection, files_find(loop->files, file->id)->settings);
}

void loop_tell_server(const Loop *loop, const cJSON *message)
{
    targets_tell_server(loop->targets, message);
}
