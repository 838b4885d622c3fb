#include "loop/results.h"

#include "select/requested.h"
#include "tree/edit.h"
#include "tree/roster.h"

/* A test that the run selected. */
typedef struct {
    TestId id;
    Status before;           /* the run */
    Status published;        /* what reporters were told */
    guint told_in;           /* and in which run */
    guint first_job;         /* that declared it */
    gboolean is_declared;    /* a second try may give it another title */
    guint finished_in;       /* that job, or 0 */
    guint runs, failed_runs; /* before this one, with the same inputs */
    Result held;             /* of its tries so far, while another is due */
    guint passes;
} SelectedTest;

typedef struct {
    TestId parent;
    char *title;
    Failure *failure;
} FileError;

struct Results {
    const ResultsParts *parts;
    TrackedFile *file;
    Request request;
    guint job;         /* counts them */
    Roster *roster;    /* of the present job */
    GPtrArray *nodes;  /* Node, by that job's numbers */
    GHashTable *named; /* the set of those Node that `file:line` names */
    GHashTable *by_id; /* TestId * to SelectedTest */
    GPtrArray *tests;  /* in the order declared */
    GArray *errors;    /* FileError: errors of no single test */
    gboolean tentative, withholding, is_again, has_advanced, has_held;
};

static void clear_error(gpointer data)
{
    FileError *error = data;
    g_free(error->title);
    g_clear_pointer(&error->failure, failure_free);
}

static void selected_free(gpointer selected)
{
    result_clear(&((SelectedTest *)selected)->held);
    g_free(selected);
}

static gboolean find_error(Node *node, gpointer found)
{
    *(gboolean *)found |= node->kind == NODE_ERROR;
    return node->tally.failing > 0;
}

Results *results_new(const ResultsParts *parts, TrackedFile *file, const Request *request)
{
    /* Nobody knows which test caused an error, so only running them all can clear it. */
    gboolean has_error = FALSE;
    node_walk(file->node, find_error, &has_error);
    if (has_error)
        file_expire(file->node);

    Results *results = g_new0(Results, 1);
    results->parts = parts;
    results->file = file;
    request_widen(&results->request, request);
    if (has_error && request->want)
        results->request.want = WANT_ALL;
    results->nodes = g_ptr_array_new();
    results->named = g_hash_table_new(NULL, NULL);
    results->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    results->tests = g_ptr_array_new_with_free_func(selected_free);
    results->errors = g_array_new(FALSE, FALSE, sizeof(FileError));
    g_array_set_clear_func(results->errors, clear_error);
    return results;
}

void results_free(Results *results)
{
    g_clear_pointer(&results->roster, roster_free);
    request_clear(&results->request);
    g_ptr_array_unref(results->nodes);
    g_hash_table_unref(results->named);
    g_hash_table_unref(results->by_id);
    g_ptr_array_unref(results->tests);
    g_array_unref(results->errors);
    g_free(results);
}

void results_begin_job(Results *results, gboolean again, gboolean tentative)
{
    Node *file = results->file->node;
    if (file->file->is_outdated) /* each job takes a new baseline, so no undo brings them back */
        file_expire(file);
    for (guint i = 0; again && i < results->tests->len; i++) {
        SelectedTest *selected = results->tests->pdata[i];
        selected->is_declared = FALSE;
        selected->finished_in = selected->passes = 0;
    }
    if (again)
        g_array_set_size(results->errors, 0);
    if (again || results_want_all(results))
        results->file->waived_hooks = 0;
    results->has_advanced = ++results->job == 1 || again;
    results->has_held = FALSE;
    results->tentative = tentative;
    results->withholding &= !again;
    results->is_again |= again;

    g_clear_pointer(&results->roster, roster_free);
    results->roster = roster_new(results->parts->tree, file);
    g_hash_table_remove_all(results->named);
    g_ptr_array_set_size(results->nodes, 0);
    g_ptr_array_add(results->nodes, file);
    file_set_only(file, FALSE);
    if (!results->file->resumes)
        node_clear_output(file);
    node_set_activity(file, ACTIVITY_RUNNING);
}

void results_retell_failures(Results *results)
{
    for (guint i = 0; i < results->tests->len; i++) {
        SelectedTest *selected = results->tests->pdata[i];
        if (selected->published == STATUS_FAILED)
            selected->published = STATUS_NOT_RUN;
    }
}

const Node *results_node(const Results *results, guint n)
{
    return results->nodes->pdata[n];
}

gboolean results_want_all(const Results *results)
{
    const ResultsParts *parts = results->parts;
    const TrackedFile *file = results->file;
    if (!tracked_file_has_tests(file))
        return TRUE;
    return !selection_is_narrow(parts->selection) && !file->lines && !parts->only_lists &&
           results->tests->len == 0 &&
           request_takes_file(&results->request, parts->tree, file->node);
}

static guint run_number(const Results *results)
{
    return runs_number(results->parts->runs);
}

/* `file:line` names what is declared last before or on that line, with all beneath it. */
static gboolean is_on_named_line(const Results *results, const Node *node)
{
    for (; node->kind != NODE_FILE; node = node->parent) {
        if (g_hash_table_contains(results->named, node))
            return TRUE;
    }
    return !results->file->lines;
}

static void note_named_line(Results *results, Node *node, const DeclaredNode *declared)
{
    const GArray *lines = results->file->lines;
    for (guint i = 0; lines && i < lines->len; i++) {
        guint line = g_array_index(lines, guint, i);
        if (node->line && line >= node->line && line < declared->next_line)
            g_hash_table_add(results->named, node);
    }
}

static LeftOut why_left_out(const Results *results, const Node *test, const DeclaredNode *declared)
{
    gboolean is_subtest = test->parent->kind == NODE_TEST;
    if (!is_subtest &&
        (!selection_admits(results->parts->selection, results->file->settings, test) ||
         !is_on_named_line(results, test)))
        return LEFT_OUT_BY_FILTER;
    return declared->left_out ? LEFT_OUT_BY_ONLY : LEFT_IN;
}

static SelectedTest *add_selected(Results *results, const Node *test)
{
    SelectedTest *selected = g_new0(SelectedTest, 1);
    *selected = (SelectedTest){test->id, test->run ? test->result.status : STATUS_NOT_RUN,
                               .first_job = results->job};
    if (test->freshness == FRESHNESS_CURRENT && results->request.purpose == PURPOSE_TEST) {
        selected->runs = test->result.runs;
        selected->failed_runs = test->result.failed_runs;
    }
    g_ptr_array_add(results->tests, selected);
    g_hash_table_insert(results->by_id, &selected->id, selected);
    return selected;
}

gboolean results_declare(Results *results, const DeclaredNode *declared)
{
    TrackedFile *file = results->file;
    Node *node = roster_declare(results->roster, results->nodes->pdata[declared->parent],
                                declared->is_test ? NODE_TEST : NODE_SUITE, declared->title);
    g_ptr_array_add(results->nodes, node);
    node_set_position(node, declared->position.line, declared->position.column);
    if (declared->only)
        file_set_only(file->node, TRUE);
    note_named_line(results, node, declared);
    if (!declared->is_test) {
        node_clear_output(node);
        return FALSE;
    }

    tree_set_left_out(results->parts->tree, node, why_left_out(results, node, declared));
    SelectedTest *selected = g_hash_table_lookup(results->by_id, &node->id);
    if (!selected && node->left_out == LEFT_IN && !results->parts->only_lists &&
        request_takes_test(&results->request, results->parts->tree, node))
        selected = add_selected(results, node);
    gboolean is_subtest = node->parent->kind == NODE_TEST;
    if (selected && selected->finished_in && !is_subtest)
        roster_keep(results->roster, node);
    if (!selected || selected->finished_in)
        return selected && is_subtest; /* its parent is being tried again */
    selected->is_declared = TRUE;
    node_expire(node);
    node_set_activity(node, ACTIVITY_RUNNING);
    node_clear_output(node);
    return TRUE;
}

/* Where the runner does not retry or repeat by itself, each try is another job. */
static gboolean wants_another_try(const Results *results, const SelectedTest *selected)
{
    const RunnerSettings *settings = results->file->settings;
    if (selected->first_job > 1 || results->request.purpose != PURPOSE_TEST)
        return FALSE;
    if (selected->held.status == STATUS_PASSED)
        return !runner_has(settings, RUNNER_REPEATS) && (int)selected->passes < settings->repeat;
    return selected->held.status == STATUS_FAILED && !runner_has(settings, RUNNER_RETRIES) &&
           (int)selected->held.attempts <= settings->retries;
}

/* Takes what result holds. */
static void add_try(SelectedTest *selected, Result *result)
{
    Result *held = &selected->held;
    result->attempts += held->attempts - (held->status == STATUS_PASSED);
    if (held->failures && result->failures)
        g_ptr_array_extend_and_steal(held->failures, g_steal_pointer(&result->failures));
    if (held->failures)
        result->failures = g_steal_pointer(&held->failures);
    result_clear(held);
    *held = *result;
    *result = (Result){STATUS_NOT_RUN};
    selected->passes += held->status == STATUS_PASSED;
}

static void take_result(Results *results, SelectedTest *selected, Node *test)
{
    Result *result = &selected->held;
    Status status = result->status;
    result->runs = selected->runs + (status == STATUS_PASSED || status == STATUS_FAILED);
    result->failed_runs = selected->failed_runs + (status == STATUS_FAILED);
    selected->finished_in = results->job;
    node_set_result(test, result, run_number(results));
    tree_note_order(results->parts->tree, test);

    results->withholding |= results->tentative && status == STATUS_FAILED;
    gboolean screen_only =
        (results->withholding && !results->parts->tells_early) || selected->published == status;
    selected->published = screen_only ? selected->published : status;
    selected->told_in = screen_only ? selected->told_in : run_number(results);
    publish(results->parts->publisher,
            (Event){EVENT_TEST, .node = test->id, .screen_only = screen_only});
}

void results_finish(Results *results, guint n, Result *result)
{
    Node *test = results->nodes->pdata[n];
    SelectedTest *selected = g_hash_table_lookup(results->by_id, &test->id);
    gboolean is_wanted =
        selected && (selected->finished_in == 0 || selected->finished_in == results->job);
    if (!is_wanted && result->status != STATUS_FAILED)
        return; /* runners report what was not selected as skipped */
    if (!selected) {
        tree_set_left_out(results->parts->tree, test, LEFT_IN);
        selected = add_selected(results, test);
    }
    results->has_advanced |= selected->first_job < results->job;
    add_try(selected, result);
    if (!selected->finished_in && wants_another_try(results, selected))
        results->has_held = TRUE;
    else
        take_result(results, selected, test);
}

gboolean results_want_more_tries(const Results *results)
{
    return results->has_held && results->errors->len == 0;
}

void results_fail(Results *results, guint n, const char *title, Failure *failure)
{
    TrackedFile *file = results->file;
    if (failure->hook && file->settings->waive_hooks) {
        publish_log(results->parts->publisher, LOG_DETAIL, "%s: %s: %s", file->node->title, title,
                    failure->message);
        file->waived_hooks++;
        failure_free(failure);
        return;
    }
    const Node *parent = results->nodes->pdata[n];
    while (parent->kind == NODE_TEST)
        parent = parent->parent;
    FileError error = {parent->id, g_strdup(title), failure};
    g_array_append_val(results->errors, error);
    results->withholding |= results->tentative;
}

void results_print(Results *results, guint n, const char *text, Place place)
{
    Node *node = results->nodes->pdata[n];
    node_add_output(node, text);
    publish(results->parts->publisher,
            (Event){EVENT_OUTPUT, .node = node->id, .text = text, .place = place});
}

/* NULL when a later job of the same run found that it is gone. */
static Node *node_of(const Results *results, const SelectedTest *selected)
{
    return tree_find(results->parts->tree, selected->id);
}

gboolean results_are_missing(const Results *results)
{
    for (guint i = 0; i < results->tests->len; i++) {
        const SelectedTest *selected = results->tests->pdata[i];
        if (selected->is_declared && !selected->finished_in)
            return TRUE;
    }
    return FALSE;
}

gboolean results_have_advanced(const Results *results)
{
    return results->has_advanced;
}

static gboolean mark_idle(Node *node, gpointer data)
{
    node_set_activity(node, ACTIVITY_IDLE);
    return TRUE;
}

/* Returns whether one of them is the file's own. */
static gboolean add_error_rows(Results *results)
{
    TrackedFile *file = results->file;
    gboolean broke_file = FALSE;
    for (guint i = 0; i < results->errors->len; i++) {
        FileError *error = &g_array_index(results->errors, FileError, i);
        Node *parent = tree_find(results->parts->tree, error->parent);
        if (!parent || parent->epoch != file->node->epoch)
            parent = file->node;
        broke_file |= parent == file->node;
        Node *row = roster_declare(results->roster, parent, NODE_ERROR, error->title);
        Result result = {STATUS_FAILED, .attempts = 1};
        result_add_failure(&result, g_steal_pointer(&error->failure));
        node_set_result(row, &result, run_number(results));
    }
    return broke_file;
}

gboolean results_conclude(Results *results, gboolean job_was_done)
{
    TrackedFile *file = results->file;
    gboolean failed = results->errors->len > 0;
    for (guint i = 0; i < results->tests->len; i++) {
        SelectedTest *selected = results->tests->pdata[i];
        Node *test = node_of(results, selected);
        if (test && selected->held.status != STATUS_NOT_RUN)
            take_result(results, selected, test);
        if (test && !selected->finished_in)
            node_set_result(test, &(Result){STATUS_NOT_RUN}, run_number(results));
        if (test)
            node_set_run(test, run_number(results));
        failed |= test && test->result.status == STATUS_FAILED;
    }
    gboolean has_bailed = failed && file->settings->bail;
    if (results->errors->len == 0 && results_are_missing(results) && !has_bailed) {
        results_fail(results, 0, "The file did not finish",
                     failure_new("The runner ended without a result for every test."));
        failed = TRUE;
    }
    if (!add_error_rows(results) && job_was_done)
        roster_complete(results->roster, run_number(results));
    else
        roster_fail(results->roster);
    node_walk(file->node, mark_idle, NULL);
    return failed;
}

typedef struct {
    guint run;
    Tally tally;
} Count;

static gboolean count_error(Node *node, gpointer data)
{
    Count *count = data;
    if (node->kind == NODE_ERROR) {
        node_set_run(node, count->run);
        count->tally.failed++;
        count->tally.errors++;
    }
    return node->tally.failing > 0;
}

void results_publish(Results *results)
{
    Publisher *publisher = results->parts->publisher;
    Node *file = results->file->node;
    Count count = {run_number(results), {.only = file->tally.only}};
    Turns turns = {0};
    for (guint i = 0; i < results->tests->len; i++) {
        const SelectedTest *selected = results->tests->pdata[i];
        Node *test = node_of(results, selected);
        if (!test)
            continue;
        Status status = test->result.status;
        node_set_run(test, count.run);
        Tally own = node_own_tally(test);
        tally_add(&count.tally, &own, 1);
        if (result_has_flipped(&test->result)) {
            turns.flipped += selected->before != status;
        } else {
            turns.fixed += selected->before == STATUS_FAILED && status == STATUS_PASSED;
            turns.broke += selected->before == STATUS_PASSED && status == STATUS_FAILED;
        }
        if (status != selected->published || selected->told_in != count.run ||
            status == STATUS_NOT_RUN)
            publish(publisher, (Event){EVENT_TEST, .node = test->id});
    }
    node_walk(file, count_error, &count);
    node_set_run(file, count.run);
    gboolean is_step = node_is_step(file), goes_on = results->file->resumes;
    count.tally.steps_passed = goes_on ? 0 : file->tally.steps_passed;
    count.tally.steps_failed = file->tally.steps_failed;
    turns.unloaded = !is_step && count.tally.errors > 0 && results->tests->len == 0 &&
                     tracked_file_has_tests(results->file);
    runs_count(results->parts->runs, &count.tally, turns);
    publish(publisher,
            (Event){is_step ? EVENT_STEP : EVENT_FILE, .node = file->id, .screen_only = goes_on});
}

void results_abandon(Results *results)
{
    Node *file = results->file->node;
    node_walk(file, mark_idle, NULL);

    /* Undoing a change must not bring back results that reporters have yet to hear of. */
    gboolean is_untold = results->withholding || results->is_again;
    if (results->errors->len > 0 || (is_untold && file->file->is_outdated))
        file_expire(file);

    if (node_is_step(file))
        file_expire_listing(file);

    /* Its last hooks had yet to pass. */
    guint count = results->tests->len;
    Node *last = count > 0 ? node_of(results, results->tests->pdata[count - 1]) : NULL;
    if (last && last->result.status != STATUS_FAILED)
        node_expire(last);
}
