#include "loop/results.h"

#include "loop/plans.h"
#include "loop/wishes.h"
#include "tree/edit.h"
#include "tree/roster.h"
#include "tree/scope.h"

/* A test that the run selected. */
typedef struct {
    TestId id;
    Status before;    /* the run */
    Status published; /* what reporters were told */
    guint told_in;    /* and in which run */
    gboolean finished;
} Entrant;

typedef struct {
    TestId parent;
    char *title;
    Failure *failure;
} Fault;

struct Results {
    Unit *unit;
    Wish wish;
    Roster *roster;      /* of the present job */
    GPtrArray *nodes;    /* Node, by that job's numbers */
    GHashTable *named;   /* the set of those Node that `file:line` names */
    GHashTable *by_id;   /* TestId * to Entrant */
    GPtrArray *entrants; /* in the order declared */
    GArray *faults;      /* Fault: errors of no single test */
    gboolean tentative, withholding, is_again;
};

static void clear_fault(gpointer data)
{
    Fault *fault = data;
    g_free(fault->title);
    g_clear_pointer(&fault->failure, failure_free);
}

static gboolean find_error(Node *node, gpointer found)
{
    *(gboolean *)found |= node->kind == NODE_ERROR;
    return node->tally.failing > 0;
}

Results *results_new(Unit *unit, Wish wish)
{
    /* Nobody knows which test caused an error, so only running them all can clear it. */
    gboolean has_error = FALSE;
    node_walk(unit->node, find_error, &has_error);
    if (has_error || unit->node->file->is_outdated)
        file_expire(unit->node);

    Results *results = g_new0(Results, 1);
    results->unit = unit;
    results->wish = has_error && wish < WISH_UPDATE ? WISH_ALL : wish;
    results->nodes = g_ptr_array_new();
    results->named = g_hash_table_new(NULL, NULL);
    results->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    results->entrants = g_ptr_array_new_with_free_func(g_free);
    results->faults = g_array_new(FALSE, FALSE, sizeof(Fault));
    g_array_set_clear_func(results->faults, clear_fault);
    return results;
}

void results_free(Results *results)
{
    g_clear_pointer(&results->roster, roster_free);
    g_ptr_array_unref(results->nodes);
    g_hash_table_unref(results->named);
    g_hash_table_unref(results->by_id);
    g_ptr_array_unref(results->entrants);
    g_array_unref(results->faults);
    g_free(results);
}

void results_begin_job(Results *results, gboolean again, gboolean tentative)
{
    Node *file = results->unit->node;
    for (guint i = 0; again && i < results->entrants->len; i++)
        ((Entrant *)results->entrants->pdata[i])->finished = FALSE;
    if (again)
        g_array_set_size(results->faults, 0);
    if (again || results_want_all(results))
        results->unit->waived_hooks = 0;
    results->tentative = tentative;
    results->withholding &= !again;
    results->is_again |= again;

    g_clear_pointer(&results->roster, roster_free);
    results->roster = roster_new(results->unit->loop->tree, file);
    g_hash_table_remove_all(results->named);
    g_ptr_array_set_size(results->nodes, 0);
    g_ptr_array_add(results->nodes, file);
    file->file->has_only = FALSE;
    node_clear_output(file);
    node_set_activity(file, ACTIVITY_RUNNING);
}

const Node *results_node(const Results *results, guint n)
{
    return results->nodes->pdata[n];
}

gboolean results_want_all(const Results *results)
{
    const Loop *loop = results->unit->loop;
    const Node *file = results->unit->node;
    if (results->unit->is_check)
        return TRUE;
    if (loop->filter || plans_are_active(loop) || results->unit->lines ||
        loop->options.only_lists || results->entrants->len > 0)
        return FALSE;
    if (results->wish >= WISH_UPDATE)
        return node_is_within(file, tree_find(loop->tree, results->unit->pointed));
    return results->wish >= WISH_IF_STALE && scope_holds(loop->tree, file);
}

/* `file:line` names what is declared last before or on that line, with all beneath it. */
static gboolean is_on_named_line(const Results *results, const Node *node)
{
    for (; node->kind != NODE_FILE; node = node->parent) {
        if (g_hash_table_contains(results->named, node))
            return TRUE;
    }
    return !results->unit->lines;
}

static void note_named_line(Results *results, Node *node, const DeclaredNode *declared)
{
    const GArray *lines = results->unit->lines;
    for (guint i = 0; lines && i < lines->len; i++) {
        guint line = g_array_index(lines, guint, i);
        if (node->line && line >= node->line && line < declared->next_line)
            g_hash_table_add(results->named, node);
    }
}

static LeftOut why_left_out(const Results *results, const Node *test, const DeclaredNode *declared)
{
    gboolean is_subtest = test->parent->kind == NODE_TEST;
    if (!is_subtest && (!filter_admits(results->unit->loop->filter, test) ||
                        !plans_admit(results->unit, test) || !is_on_named_line(results, test)))
        return LEFT_OUT_BY_FILTER;
    return declared->left_out ? LEFT_OUT_BY_ONLY : LEFT_IN;
}

static Entrant *enter(Results *results, const Node *test)
{
    Entrant *entrant = g_new0(Entrant, 1);
    *entrant = (Entrant){test->id, test->run ? test->result.status : STATUS_NOT_RUN};
    g_ptr_array_add(results->entrants, entrant);
    g_hash_table_insert(results->by_id, &entrant->id, entrant);
    return entrant;
}

gboolean results_declare(Results *results, const DeclaredNode *declared)
{
    Unit *unit = results->unit;
    Node *node = roster_declare(results->roster, results->nodes->pdata[declared->parent],
                                declared->is_test ? NODE_TEST : NODE_SUITE, declared->title);
    g_ptr_array_add(results->nodes, node);
    node->line = declared->position.line;
    node->column = declared->position.column;
    unit->node->file->has_only |= declared->only;
    note_named_line(results, node, declared);
    if (!declared->is_test) {
        node_clear_output(node);
        return FALSE;
    }

    tree_set_left_out(unit->loop->tree, node, why_left_out(results, node, declared));
    Entrant *entrant = g_hash_table_lookup(results->by_id, &node->id);
    if (!entrant && node->left_out == LEFT_IN && wish_selects(unit, results->wish, node))
        entrant = enter(results, node);
    if (!entrant || entrant->finished)
        return FALSE;
    node_expire(node);
    node_set_activity(node, ACTIVITY_RUNNING);
    node_clear_output(node);
    return TRUE;
}

void results_finish(Results *results, guint n, Result *result)
{
    Loop *loop = results->unit->loop;
    Node *test = results->nodes->pdata[n];
    Status status = result->status;
    Entrant *entrant = g_hash_table_lookup(results->by_id, &test->id);
    if (!entrant && status != STATUS_FAILED)
        return; /* runners report what was not selected as skipped */
    if (!entrant) {
        tree_set_left_out(loop->tree, test, LEFT_IN);
        entrant = enter(results, test);
    }
    entrant->finished = TRUE;
    node_set_result(test, result, loop->run.number);

    results->withholding |= results->tentative && status == STATUS_FAILED;
    gboolean screen_only = results->withholding || entrant->published == status;
    entrant->published = screen_only ? entrant->published : status;
    entrant->told_in = screen_only ? entrant->told_in : loop->run.number;
    loop_publish(loop, (Event){EVENT_TEST, .node = test->id, .screen_only = screen_only});
}

void results_fail(Results *results, guint n, const char *title, Failure *failure)
{
    Unit *unit = results->unit;
    if (failure->hook && unit->settings->waive_hooks) {
        loop_log(unit->loop, LOG_DETAIL, "%s: %s: %s", unit->node->title, title, failure->message);
        unit->waived_hooks++;
        failure_free(failure);
        return;
    }
    const Node *parent = results->nodes->pdata[n];
    while (parent->kind == NODE_TEST)
        parent = parent->parent;
    Fault fault = {parent->id, g_strdup(title), failure};
    g_array_append_val(results->faults, fault);
    results->withholding |= results->tentative;
}

void results_print(Results *results, guint n, const char *text)
{
    Node *node = results->nodes->pdata[n];
    node_add_output(node, text);
    loop_publish(results->unit->loop, (Event){EVENT_OUTPUT, .node = node->id, .text = text});
}

/* NULL when a later job of the same run found that it is gone. */
static Node *node_of(const Results *results, const Entrant *entrant)
{
    return tree_find(results->unit->loop->tree, entrant->id);
}

gboolean results_are_missing(const Results *results)
{
    for (guint i = 0; i < results->entrants->len; i++) {
        if (!((const Entrant *)results->entrants->pdata[i])->finished)
            return TRUE;
    }
    return FALSE;
}

static gboolean mark_idle(Node *node, gpointer data)
{
    node_set_activity(node, ACTIVITY_IDLE);
    return TRUE;
}

/* Returns whether one of them is the file's own. */
static gboolean add_error_rows(Results *results)
{
    Unit *unit = results->unit;
    gboolean broke_file = FALSE;
    for (guint i = 0; i < results->faults->len; i++) {
        Fault *fault = &g_array_index(results->faults, Fault, i);
        Node *parent = tree_find(unit->loop->tree, fault->parent);
        if (!parent || parent->epoch != unit->node->epoch)
            parent = unit->node;
        broke_file |= parent == unit->node;
        Node *row = roster_declare(results->roster, parent, NODE_ERROR, fault->title);
        Result result = {STATUS_FAILED, .attempts = 1};
        result_add_failure(&result, g_steal_pointer(&fault->failure));
        node_set_result(row, &result, unit->loop->run.number);
    }
    return broke_file;
}

gboolean results_conclude(Results *results, gboolean job_was_done)
{
    Unit *unit = results->unit;
    gboolean failed = results->faults->len > 0;
    for (guint i = 0; i < results->entrants->len; i++) {
        const Entrant *entrant = results->entrants->pdata[i];
        Node *test = node_of(results, entrant);
        if (test && !entrant->finished)
            node_set_result(test, &(Result){STATUS_NOT_RUN}, unit->loop->run.number);
        if (test)
            test->run = unit->loop->run.number;
        failed |= test && test->result.status == STATUS_FAILED;
    }
    gboolean has_bailed = failed && unit->settings->bail;
    if (results->faults->len == 0 && results_are_missing(results) && !has_bailed) {
        results_fail(results, 0, "The file did not finish",
                     failure_new("The runner ended without a result for every test."));
        failed = TRUE;
    }
    if (!add_error_rows(results) && job_was_done)
        roster_complete(results->roster, unit->loop->run.number);
    else
        roster_fail(results->roster);
    node_walk(unit->node, mark_idle, NULL);
    return failed;
}

static gboolean count_error(Node *node, gpointer data)
{
    Run *run = data;
    if (node->kind == NODE_ERROR) {
        node->run = run->number;
        run->tally.failed++;
        run->tally.errors++;
    }
    return node->tally.failing > 0;
}

void results_publish(Results *results)
{
    Loop *loop = results->unit->loop;
    Run *run = &loop->run;
    for (guint i = 0; i < results->entrants->len; i++) {
        const Entrant *entrant = results->entrants->pdata[i];
        Node *test = node_of(results, entrant);
        if (!test)
            continue;
        Status status = test->result.status;
        test->run = run->number;
        Tally own = node_own_tally(test);
        tally_add(&run->tally, &own, 1);
        run->fixed += entrant->before == STATUS_FAILED && status == STATUS_PASSED;
        run->broke += entrant->before == STATUS_PASSED && status == STATUS_FAILED;
        if (status != entrant->published || entrant->told_in != run->number ||
            status == STATUS_NOT_RUN)
            loop_publish(loop, (Event){EVENT_TEST, .node = test->id});
    }
    Node *file = results->unit->node;
    run->tally.only += file->tally.only;
    node_walk(file, count_error, run);
    file->run = run->number;
    results->unit->has_failed |= file->tally.failing > 0;
    loop_publish(loop, (Event){EVENT_FILE, .node = file->id});
}

void results_abandon(Results *results)
{
    Node *file = results->unit->node;
    node_walk(file, mark_idle, NULL);

    /* Undoing a change must not bring back results that reporters have yet to hear of. */
    gboolean is_untold = results->withholding || results->is_again;
    if (results->faults->len > 0 || (is_untold && file->file->is_outdated))
        file_expire(file);

    /* Its last hooks had yet to pass. */
    guint count = results->entrants->len;
    Node *last = count > 0 ? node_of(results, results->entrants->pdata[count - 1]) : NULL;
    if (last && last->result.status != STATUS_FAILED)
        node_expire(last);
}
