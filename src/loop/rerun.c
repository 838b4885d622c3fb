#include "loop/rerun.h"

#include "loop/snapshots.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "select/requested.h"
#include "tree/edit.h"
#include "tree/scope.h"

enum {
    MOST_CHAINED_RUNS = 3,
};

/* A file's runs in a row that tests' own writes have caused. */
typedef struct {
    TestId file;
    guint length;
} Chain;

struct Rerun {
    RerunParts parts;
    const Config *config;
    gboolean is_automatic, is_in_focus;
    gboolean has_save;  /* whose batch has begun, and has yet to ask for what is stale */
    GHashTable *chains; /* the set of Chain, by file */
    Loose *loose;       /* NULL in a single run */
    char *target_cause; /* from the last change of target, or NULL */
    guint round;        /* of repeating, or 0 */
};

Rerun *rerun_new(const RerunParts *parts)
{
    Rerun *rerun = g_memdup2(&(Rerun){*parts, .is_automatic = TRUE}, sizeof *rerun);
    rerun->chains = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (parts->watching) {
        rerun->loose = loose_new(
            &(LooseParts){parts->graph, parts->git, parts->files, parts->changes, parts->watching});
    }
    return rerun;
}

void rerun_free(Rerun *rerun)
{
    g_hash_table_unref(rerun->chains);
    g_clear_pointer(&rerun->loose, loose_free);
    g_free(rerun->target_cause);
    g_free(rerun);
}

void rerun_configure(Rerun *rerun, const Config *config)
{
    rerun->config = config;
}

static void begin_save(Rerun *rerun, const char *cause)
{
    runs_begin_batch(rerun->parts.runs, cause);
    rerun->has_save = TRUE;
}

static void cancel(const Rerun *rerun, TrackedFile *file)
{
    if (file_runs_cancel(rerun->parts.file_runs, file, GRACE_OUTDATED_MS))
        runs_note_cancel(rerun->parts.runs);
}

/* 1. Which of the watcher's paths are a save */

/* A file that no test is known to depend on. Saving it still takes in what is stale, since tests
 * that have not run may read it. Returns whether it is the user's concern. */
static gboolean take_unknown(Rerun *rerun, const char *path)
{
    const RerunParts *parts = &rerun->parts;
    if (changes_test_wrote(parts->changes, path) || repo_ignores(parts->git, path, FALSE))
        return FALSE;
    /* A save that is being checked, or run, comes first. */
    if (!rerun->has_save && !runs_is_open(parts->runs) && !changes_have_suspects(parts->changes)) {
        g_autofree char *name = tree_path_text(parts->tree, path);
        g_autofree char *cause = g_strconcat(name, " changed", NULL);
        begin_save(rerun, cause);
    }
    return TRUE;
}

gboolean rerun_take_save(Rerun *rerun, const GPtrArray *paths)
{
    const RerunParts *parts = &rerun->parts;
    file_runs_flush(parts->file_runs); /* a test says what it writes before it does so */
    g_autoptr(GPtrArray) saved = g_ptr_array_new(), of_setups = g_ptr_array_new();
    gboolean is_in_run = runs_is_open(parts->runs), is_concern = FALSE;
    for (guint i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        gboolean is_known = disk_known(graph_resolver(parts->graph)->disk, path) != NULL;
        if (file_runs_are_writing(parts->file_runs, path) ||
            (!is_known && watching_is_own_output(parts->watching, path)))
            continue;
        gboolean is_setups = is_in_run && changes_runner_wrote(parts->changes, path);
        g_ptr_array_add(is_setups ? of_setups : saved, path);
        is_concern |= is_known;
    }
    for (guint i = 0; i < saved->len && !is_concern; i++)
        is_concern = take_unknown(rerun, saved->pdata[i]);
    if (of_setups->len > 0)
        changes_take(parts->changes, of_setups, BY_TESTS);
    if (saved->len == 0)
        return is_concern;
    is_concern |=
        rerun->loose &&
        loose_note(rerun->loose, saved, is_in_run || changes_expect_unseen_writes(parts->changes));
    return changes_take(parts->changes, saved, BY_USER) || is_concern;
}

gboolean rerun_take_doubtful_saves(Rerun *rerun)
{
    return rerun->loose && loose_settle(rerun->loose);
}

void rerun_take_new_file(Rerun *rerun, TrackedFile *file)
{
    g_autofree char *cause = g_strdup_printf("%s was created", file->node->title);
    file_set_reason(file->node, cause);
    if (!rerun->parts.watching) { /* a step has led to it */
        file_set_reason(file->node, NULL);
        files_request(rerun->parts.files, file, &(Request){WANT_ALL_IF_STALE});
        return;
    }
    runs_forget_cause(rerun->parts.runs); /* that it changed, before it was known */
    begin_save(rerun, cause);
}

void rerun_take_new_target(Rerun *rerun, const char *target)
{
    g_free(rerun->target_cause);
    rerun->target_cause = g_strdup_printf("the target is now %s", target);
    changes_forget_setting(rerun->parts.changes);
    runs_begin_batch(rerun->parts.runs, rerun->target_cause);
}

void rerun_take_new_setup(Rerun *rerun)
{
    static const char cause[] = "the global setup changed";
    g_autoptr(GPtrArray) files = files_list_unordered(rerun->parts.files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (tracked_file_is_step(file))
            continue;
        file_expire(file->node);
        file_set_reason(file->node, cause);
        scheduled_set_hold(file->scheduled, HOLD_NONE);
    }
    begin_save(rerun, cause);
}

/* 2. Whether a suspect's results still hold */

static char *describe_cause(const Rerun *rerun, const ProgramChange *change)
{
    const char *path = change->path ? change->path : changes_last_setting(rerun->parts.changes);
    if (!path && rerun->target_cause)
        return g_strdup(rerun->target_cause);
    if (!path || (!change->path && g_str_equal(path, "/")))
        return g_strdup("the settings changed");
    g_autofree char *name = tree_path_text(rerun->parts.tree, path);
    return g_strdup_printf("%s %s", name, change->verb);
}

static void explain(const Rerun *rerun, Node *file, const ProgramChange *change, const char *cause)
{
    g_autoptr(GString) reason = g_string_new(cause);
    for (guint i = 0; i < change->chain->len; i++) {
        g_autofree char *name = tree_path_text(rerun->parts.tree, change->chain->pdata[i]);
        g_string_append_printf(reason, "%s%s", i == 0 ? ", by " : ", ", name);
    }
    if (change->gap)
        g_string_append_printf(reason, ", and " GAP_SENTENCE "%s", change->gap);
    file_set_reason(file, reason->str);
}

/* Writes are known, but for those of a file whose record has a gap. So a change while one runs is
 * put down to it, unless it is to a source file that a person would be saving. */
static Author author_of(const Rerun *rerun, const Suspect *suspect, const ProgramChange *change)
{
    const RerunParts *parts = &rerun->parts;
    if (suspect->author == BY_TESTS || !change->path || change->gap)
        return suspect->author;
    if (steps_are_final(parts->steps) && (changes_test_wrote(parts->changes, change->path) ||
                                          changes_test_wrote_in(parts->changes, change->path)))
        return BY_TESTS;
    if (!file_runs_have_gaps(parts->file_runs) && !changes_expect_unseen_writes(parts->changes))
        return BY_USER;
    return change->is_module && parts->watching && !repo_ignores(parts->git, change->path, FALSE)
               ? BY_USER
               : BY_TESTS;
}

/* Returns the chain's length, with is_another_run counted. */
static guint extend_chain(Rerun *rerun, TestId file, gboolean is_another_run)
{
    Chain *chain = g_hash_table_lookup(rerun->chains, &file);
    if (!chain) {
        chain = g_memdup2(&(Chain){file}, sizeof *chain);
        g_hash_table_add(rerun->chains, chain);
    }
    return chain->length += is_another_run;
}

static void take_change(Rerun *rerun, const Suspect *suspect, const ProgramChange *change)
{
    const RerunParts *parts = &rerun->parts;
    TrackedFile *file = suspect->file;
    Node *node = file->node;
    Author author = author_of(rerun, suspect, change);
    if (author == BY_TESTS &&
        (steps_are_final(parts->steps) || file_runs_has_job(parts->file_runs, file)))
        return; /* a job is checked again when it ends; a single run has no second round */

    g_autofree char *cause = describe_cause(rerun, change);
    gboolean is_news = !node->file->is_outdated;
    file_outdate(node);
    explain(rerun, node, change, cause);
    if (!parts->watching) {
        FileState state = scheduled_state(file->scheduled);
        if (is_news && (state == FILE_IDLE || state == FILE_RUNNING))
            publish_log(parts->publisher, LOG_WARNING, "%s during the run, so %s is stale.", cause,
                        node->title);
        return;
    }

    if (author == BY_USER)
        g_hash_table_remove(rerun->chains, &node->id);
    gboolean is_unsettled =
        author == BY_TESTS && extend_chain(rerun, node->id, is_news) >= MOST_CHAINED_RUNS;
    scheduled_set_hold(file->scheduled, is_unsettled ? HOLD_UNSETTLED : HOLD_NONE);
    if (is_unsettled && is_news) {
        publish_log(parts->publisher, LOG_WARNING,
                    "Tests keep changing what %s depends on (%s), so it stays stale after %d runs.",
                    node->title, cause, MOST_CHAINED_RUNS);
    }
    if (rerun->is_automatic)
        cancel(rerun, file);
    if (!rerun->has_save)
        begin_save(rerun, cause);

    /* Where all tests import one index file, imports tell nothing of what is near. */
    gboolean is_namesake =
        change->path && !change->gap && is_named_after(node->file->path, change->path);
    scheduled_promote(file->scheduled, is_namesake   ? 0
                                       : change->gap ? G_MAXUINT
                                                     : suspect->distance);
    forecast_note(parts->forecast, file, change->path);
}

typedef struct {
    const TrackedFile *file;
    gboolean has_failure_moved;
} Following;

static gboolean has_moved(const Program *program, const Place *place)
{
    Position before = {place->line, place->column};
    return place->line && program_follow(program, place->file, before).line != before.line;
}

static gboolean failure_has_moved(const Program *program, const Failure *failure)
{
    gboolean moved = has_moved(program, &failure->place);
    for (guint i = 0; i < failure->frames->len; i++)
        moved |= has_moved(program, &g_array_index(failure->frames, Frame, i).place);
    return moved;
}

static gboolean follow_node(Node *node, gpointer data)
{
    Following *following = data;
    const Program *program = following->file->program;
    Position now = {0};
    if (node->line)
        now = program_follow(program, program_path(program), (Position){node->line, node->column});
    if (now.line)
        node_set_position(node, now.line, now.column);
    const GPtrArray *failures = node->freshness == FRESHNESS_CURRENT ? node->result.failures : NULL;
    for (guint i = 0; failures && i < failures->len; i++) {
        if (failure_has_moved(program, failures->pdata[i])) {
            following->has_failure_moved = TRUE;
            node_expire(node);
        }
    }
    return TRUE;
}

/* Only lines have moved. But a failure's stack and code frame come only from running it. */
static void take_move(Rerun *rerun, const TrackedFile *file, const ProgramChange *change)
{
    Following following = {file};
    node_walk(file->node, follow_node, &following);
    if (following.has_failure_moved) {
        g_autofree char *cause = describe_cause(rerun, change);
        explain(rerun, file->node, change, cause);
        begin_save(rerun, cause);
    }
    program_rebase(file->program);
}

static void check(const Suspect *suspect, gpointer data)
{
    Rerun *rerun = data;
    const TrackedFile *file = suspect->file;
    if (steps_have_settled(rerun->parts.steps, file))
        return;
    g_auto(ProgramChange) change = program_compare(file->program);
    if (change.state == PROGRAM_CHANGED ||
        (change.state == PROGRAM_MOVED && rerun->config->coverage)) {
        take_change(rerun, suspect, &change);
        return;
    }
    file_restore(file->node);
    if (change.state == PROGRAM_MOVED && rerun->parts.watching &&
        !scheduled_is_in_run(file->scheduled))
        take_move(rerun, file, &change);
}

/* In a watch, a save to a data file may have been put down to a test's children. */
static gboolean has_outdated_run(Rerun *rerun, TrackedFile *file)
{
    g_auto(ProgramChange) change = program_compare(file->program);
    if (change.state == PROGRAM_CHANGED &&
        !(change.path && program_altered(file->program, change.path))) {
        if (rerun->parts.watching)
            return TRUE;
        take_change(rerun, &(Suspect){file, 0, BY_USER}, &change);
    }
    return file->node->file->is_outdated;
}

/* The watcher may be behind, and a single run has none, so this looks at the disk first. */
static Wait settle_snapshots(Rerun *rerun)
{
    const RerunParts *parts = &rerun->parts;
    TrackedFile *file = file_runs_find_snapshots(parts->file_runs);
    if (!file)
        return WAIT_NONE;
    if (!program_load(file->program))
        return WAIT_COMPILER;
    if (file_runs_look_once(parts->file_runs, file)) {
        g_autoptr(GPtrArray) unseen = snapshots_find_unseen_saves(file->program);
        rerun_take_save(rerun, unseen);
    } else {
        file_runs_settle_snapshots(parts->file_runs, file, has_outdated_run(rerun, file));
    }
    return WAIT_NEXT_TURN;
}

Wait rerun_check(Rerun *rerun)
{
    if (!changes_have_suspects(rerun->parts.changes))
        return settle_snapshots(rerun);
    Wait wait = changes_clear_suspects(rerun->parts.changes, check, rerun);
    if (!wait)
        publish(rerun->parts.publisher, (Event){EVENT_TREE});
    return wait ? wait : settle_snapshots(rerun);
}

/* 3. What is asked for */

static gboolean would_run(const Rerun *rerun, const TrackedFile *file, Want want)
{
    /* These cannot be read without being run. */
    if (rerun->parts.only_lists &&
        (tracked_file_is_type_check(file) || file->settings->speech != SPEECH_PROTOCOL))
        return FALSE;
    return request_applies(&(Request){want}, rerun->parts.tree, file->node);
}

/* A group that runs on request is taken in by a single run, or by a scope that names it. */
static gboolean runs_unasked(const Rerun *rerun, const TrackedFile *file)
{
    guint scoped = 0;
    scope_ids(rerun->parts.tree, &scoped);
    return scheduled_hold(file->scheduled) == HOLD_NONE &&
           (!file->on_request || !rerun->parts.watching || scoped > 0);
}

/* Asks for what is stale in the scope or, in focus, for just what fails. */
static void request_stale(const Rerun *rerun)
{
    const RerunParts *parts = &rerun->parts;
    gboolean focuses = rerun->is_in_focus && scope_tally(parts->tree).failing > 0;
    g_autoptr(GPtrArray) files = files_list_unordered(parts->files);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        const Node *node = file->node;
        if ((node->tally.stale == 0 && node->file->listing == FRESHNESS_CURRENT) ||
            scheduled_is_in_run(file->scheduled) || !runs_unasked(rerun, file) ||
            !steps_want(parts->steps, file, WANT_ALL_IF_STALE) ||
            !would_run(rerun, file, WANT_ALL_IF_STALE))
            continue;
        /* While no scan succeeds, as when the project's folder is gone, deleted files stay listed.
         */
        if (parts->watching && !g_file_test(node->file->path, G_FILE_TEST_EXISTS))
            continue;
        if (!focuses || tracked_file_is_step(file))
            files_request(parts->files, file, &(Request){WANT_ALL_IF_STALE});
        else if (node->file->is_outdated && would_run(rerun, file, WANT_FAILING))
            files_request(parts->files, file, &(Request){WANT_FAILING});
    }
}

void rerun_follow_saves(Rerun *rerun)
{
    forecast_settle(rerun->parts.forecast);
    gboolean has_cause = rerun->has_save || steps_have_news(rerun->parts.steps);
    if (has_cause && rerun->is_automatic && rerun->parts.watching)
        request_stale(rerun);
    rerun->has_save = FALSE;
}

void rerun_start(Rerun *rerun)
{
    runs_begin_batch(rerun->parts.runs, "start");
    request_stale(rerun);
}

static void request_for_user(Rerun *rerun, TrackedFile *file, const Request *request,
                             const char *reason)
{
    cancel(rerun, file);
    forecast_end(rerun->parts.forecast);
    file_set_reason(file->node, reason);
    g_hash_table_remove(rerun->chains, &file->node->id);
    scheduled_promote(file->scheduled, 0);
    files_request(rerun->parts.files, file, request);
}

void rerun_scope(Rerun *rerun, Want want, const char *cause)
{
    runs_begin_batch(rerun->parts.runs, cause);
    g_autoptr(GPtrArray) files = files_list_unordered(rerun->parts.files);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        Want own = steps_want(rerun->parts.steps, file, want);
        if (own && would_run(rerun, file, own) &&
            ((own & WANT_ALL) || !scheduled_is_in_run(file->scheduled)))
            request_for_user(rerun, file, &(Request){own}, "you asked for it");
    }
}

void rerun_row(Rerun *rerun, const Node *row, Purpose purpose)
{
    static const char *const reasons[PURPOSE_COUNT] = {
        [PURPOSE_TEST] = "you asked for it",
        [PURPOSE_UPDATE] = "you asked to update its snapshots",
        [PURPOSE_DEBUG] = "you asked to debug it",
    };
    runs_begin_batch(rerun->parts.runs, "requested");
    const Request request = {.purpose = purpose, .ids = &(TestId){row->id}, .id_count = 1};
    g_autoptr(GPtrArray) files = files_list_unordered(rerun->parts.files);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        if (node_is_within(row, file->node) ||
            (node_is_within(file->node, row) && !tracked_file_is_step(file)))
            request_for_user(rerun, file, &request, reasons[purpose]);
    }
}

static gboolean is_worth_running(const Rerun *rerun, TrackedFile *file, gboolean is_forced,
                                 gboolean is_first_try)
{
    Want want = steps_want(rerun->parts.steps, file, is_forced ? WANT_ALL : WANT_ALL_IF_STALE);
    Hold hold = scheduled_hold(file->scheduled);
    gboolean is_held = hold == HOLD_UNSETTLED || (hold == HOLD_NOTHING_TO_GAIN &&
                                                  (!is_first_try || file->node->tally.failed > 0));
    return want && would_run(rerun, file, want) &&
           (is_forced || (!is_held && !scheduled_is_in_run(file->scheduled)));
}

/* The request names its tests, since the scope will be the screen's again. */
gboolean rerun_for_client(Rerun *rerun, const GPtrArray *files, gboolean is_forced,
                          gboolean is_first_try)
{
    const RerunParts *parts = &rerun->parts;
    gboolean has_asked = FALSE;
    guint count = 0;
    const TestId *scoped = scope_ids(parts->tree, &count);
    for (guint i = 0; i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        if (!is_worth_running(rerun, file, is_forced, is_first_try))
            continue;
        if (!has_asked && !scheduler_has_new_requests(parts->scheduler))
            runs_begin_batch(parts->runs, "requested");
        has_asked = TRUE;
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
        gboolean is_whole =
            scope_holds(parts->tree, file->node) || file->node->file->listing != FRESHNESS_CURRENT;
        for (guint j = 0; j < count && !is_whole; j++) {
            if (node_is_within(tree_find(parts->tree, scoped[j]), file->node))
                g_array_append_val(ids, scoped[j]);
        }
        if (ids->len == 0)
            g_array_append_val(ids, file->node->id);
        const Request request = {.ids = (TestId *)(void *)ids->data, .id_count = ids->len};
        if (is_forced)
            request_for_user(rerun, file, &request, "a client asked for it");
        else
            files_request(parts->files, file, &request);
    }
    return has_asked;
}

gboolean rerun_is_busy_without_doubt(const Rerun *rerun)
{
    g_autoptr(GPtrArray) unfinished = scheduler_list_unfinished(rerun->parts.scheduler);
    return unfinished->len > 0 && !loose_has_doubts(rerun->loose);
}

static void follow_plans_in(const Rerun *rerun, TrackedFile *file, gboolean is_first)
{
    Node *node = file->node;
    if (scheduled_is_in_run(file->scheduled)) {
        cancel(rerun, file);
        files_request(rerun->parts.files, file, &(Request){WANT_ALL});
    }
    if (!selection_sort_tests(rerun->parts.selection, file->settings, node))
        return;
    if (node->tally.errors > 0) /* a test that has left may have caused them */
        file_expire(node);
    if (is_first) /* it may hold more than the tests that were remembered */
        file_expire_listing(node);
    else if (!scheduled_next_request(file->scheduled) && node->tally.stale > 0)
        file_set_reason(node, "the plan changed");
}

void rerun_follow_plans(Rerun *rerun, gboolean is_first)
{
    const RerunParts *parts = &rerun->parts;
    if (!is_first)
        runs_begin_batch(parts->runs, "the plan changed");
    g_autoptr(GPtrArray) files = files_list_unordered(parts->files);
    for (guint i = 0; i < files->len; i++) {
        if (tracked_file_has_tests(files->pdata[i]))
            follow_plans_in(rerun, files->pdata[i], is_first);
    }
    if (rerun->is_automatic || scheduler_has_new_requests(parts->scheduler))
        request_stale(rerun);
    publish(parts->publisher, (Event){EVENT_TREE});
}

void rerun_follow_grep(Rerun *rerun)
{
    g_autoptr(GPtrArray) files = files_list_unordered(rerun->parts.files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (tracked_file_has_tests(file))
            selection_sort_tests(rerun->parts.selection, file->settings, file->node);
    }
    rerun_scope(rerun, WANT_ALL, "the filter changed");
    publish(rerun->parts.publisher, (Event){EVENT_TREE});
}

void rerun_fill_shared_processes(Rerun *rerun)
{
    g_autoptr(GPtrArray) files = scheduler_list_left_out(rerun->parts.scheduler);
    for (guint i = 0; i < files->len; i++) {
        cancel(rerun, files->pdata[i]);
        files_request(rerun->parts.files, files->pdata[i], &(Request){WANT_ALL});
    }
}

void rerun_leave_focus(Rerun *rerun)
{
    if (!rerun->is_in_focus || !rerun->is_automatic || scope_tally(rerun->parts.tree).failing > 0)
        return;
    runs_begin_batch(rerun->parts.runs, "the failures pass");
    request_stale(rerun);
}

gboolean rerun_checkers(Rerun *rerun)
{
    g_autoptr(GPtrArray) checkers = steps_list_idle_work(rerun->parts.steps);
    if (checkers->len == 0 || !rerun->is_automatic)
        return FALSE;
    runs_begin_batch(rerun->parts.runs, "the tests are done");
    for (guint i = 0; i < checkers->len; i++)
        files_request(rerun->parts.files, checkers->pdata[i], &(Request){WANT_ALL_IF_STALE});
    return TRUE;
}

void rerun_follow_scope(Rerun *rerun)
{
    guint scoped = 0;
    scope_ids(rerun->parts.tree, &scoped);
    g_autoptr(GPtrArray) files = files_list_unordered(rerun->parts.files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (scheduled_hold(file->scheduled) == HOLD_NOTHING_TO_GAIN ||
            (scoped > 0 && scope_reaches(rerun->parts.tree, file->node)))
            scheduled_set_hold(file->scheduled, HOLD_NONE);
    }
    file_runs_note_new_scope(rerun->parts.file_runs);
}

void rerun_set_automatic(Rerun *rerun, gboolean on)
{
    if (on && !rerun->is_automatic)
        begin_save(rerun, "requested");
    rerun->is_automatic = on;
}

gboolean rerun_is_automatic(const Rerun *rerun)
{
    return rerun->is_automatic;
}

void rerun_set_focus(Rerun *rerun, gboolean on)
{
    if (!on && rerun->is_in_focus)
        begin_save(rerun, "requested");
    rerun->is_in_focus = on;
}

gboolean rerun_is_in_focus(const Rerun *rerun)
{
    return rerun->is_in_focus;
}

void rerun_set_repeating(Rerun *rerun, gboolean on)
{
    rerun->round = on;
}

guint rerun_round(const Rerun *rerun)
{
    return rerun->round;
}

gboolean rerun_repeat(Rerun *rerun)
{
    if (rerun->round == 0)
        return FALSE;
    if (scope_tally(rerun->parts.tree).failed > 0)
        publish_log(rerun->parts.publisher, LOG_NOTICE, "Failed in round %u.", rerun->round);
    else
        rerun_scope(rerun, WANT_ALL, "repeated");
    rerun->round = scheduler_has_new_requests(rerun->parts.scheduler) ? rerun->round + 1 : 0;
    return rerun->round > 0;
}
