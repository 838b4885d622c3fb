/* Reading a node. */

#include "tree/tree.h"

guint node_child_count(const Node *node)
{
    return node->children ? node->children->len : 0;
}

Node *node_child(const Node *node, guint index)
{
    return g_ptr_array_index(node->children, index);
}

Node *node_file(const Node *node)
{
    while (node && !node->file)
        node = node->parent;
    return (Node *)node;
}

gboolean node_is_within(const Node *node, const Node *ancestor)
{
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

gboolean node_is_step(const Node *node)
{
    const Node *file = node_file(node);
    return file && file->file->standing != STANDING_NO_STEP;
}

gboolean node_has_result(const Node *node)
{
    return node->kind == NODE_TEST || node->kind == NODE_ERROR;
}

gboolean node_is_shown(const Node *node)
{
    return node->kind == NODE_ROOT || tally_total(&node->tally) + tally_steps(&node->tally) > 0;
}

static void count_result(Tally *tally, const Node *node)
{
    const Result *result = &node->result;
    Status status = node->freshness == FRESHNESS_CURRENT ? result->status : STATUS_NOT_RUN;
    tally->stale = status == STATUS_NOT_RUN;
    tally->passed = status == STATUS_PASSED;
    tally->failed = status == STATUS_FAILED;
    tally->skipped = status == STATUS_SKIPPED;
    tally->todo = status == STATUS_TODO;
    tally->errors = tally->failed && node->kind == NODE_ERROR;
    tally->failing = result->status == STATUS_FAILED;
    tally->flaky = tally->passed && result_is_flaky(result);
    tally->cached = !tally->stale && result->cached;
    tally->assertions = tally->stale ? 0 : result->assertions;
}

static void count_step(Tally *tally, const FileInfo *step)
{
    tally->steps_passed = step->step_status == STATUS_PASSED;
    tally->steps_failed = step->step_status == STATUS_FAILED;
    tally->steps_stale = step->step_status == STATUS_NOT_RUN;
    tally->steps_due = tally->steps_stale && step->standing == STANDING_NEEDED;
}

Tally node_own_tally(const Node *node)
{
    if (node->left_out != LEFT_IN)
        return (Tally){.only = node->left_out == LEFT_OUT_BY_ONLY};
    Tally tally = {0};
    if (node_has_result(node))
        count_result(&tally, node);
    else if (node->file && node_is_step(node))
        count_step(&tally, node->file);
    else if (node->file && node->file->stands_in)
        tally.stale = 1;
    else
        return tally;
    if (node_is_step(node)) {
        tally.stale = 0;
        return tally;
    }
    tally.queued = node->activity == ACTIVITY_QUEUED;
    tally.running = node->activity == ACTIVITY_RUNNING;
    return tally;
}

static gboolean has_run(const Node *node)
{
    if ((node->left_out == LEFT_IN && node->result.status != STATUS_NOT_RUN) ||
        (node->file && node_is_step(node) && node->run > 0))
        return TRUE;
    for (guint i = 0; i < node_child_count(node); i++) {
        if (has_run(node_child(node, i)))
            return TRUE;
    }
    return FALSE;
}

NodeState node_state(const Node *node)
{
    const Tally *tally = &node->tally;
    gboolean is_group = !node_has_result(node);
    if (is_group && tally->failed > 0)
        return STATE_FAILED;
    if (tally->running > 0 || node->activity == ACTIVITY_RUNNING)
        return STATE_RUNNING;
    if (tally->queued > 0 || node->activity == ACTIVITY_QUEUED)
        return STATE_QUEUED;
    if (tally->failed > 0)
        return STATE_FAILED;
    gboolean is_step = node_is_step(node);
    if (tally->stale + tally->steps_due > 0 || (is_step && !tally->steps_passed))
        return has_run(node) ? STATE_STALE : STATE_NOT_RUN;
    if (tally->flaky > 0)
        return STATE_FLAKY;
    if (tally->passed > 0 || (tally_total(tally) == 0 && tally->steps_passed > 0))
        return STATE_PASSED;
    if (tally->skipped > 0)
        return STATE_SKIPPED;
    return tally->todo > 0 ? STATE_TODO : STATE_NOT_RUN;
}

GPtrArray *node_titles(const Node *node)
{
    GPtrArray *titles = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (; node->kind > NODE_FILE; node = node->parent)
        g_ptr_array_insert(titles, 0, node->title);
    return titles;
}

char *node_full_title(const Node *node, const char *separator)
{
    if (node->kind <= NODE_FILE)
        return g_strdup(node->title);
    g_autoptr(GPtrArray) titles = node_titles(node);
    return g_strjoinv(separator, (char **)titles->pdata);
}

void node_walk(const Node *node, NodeVisitor visit, gpointer data)
{
    if (!visit((Node *)node, data))
        return;
    for (guint i = 0; i < node_child_count(node); i++)
        node_walk(node_child(node, i), visit, data);
}

Place failure_place(const Failure *failure, const Node *node)
{
    if (failure && failure->place.file)
        return failure->place;
    return (Place){node_file(node)->file->path, node->line, node->column};
}
