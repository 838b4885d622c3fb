#include "loop/planning.h"

#include "loop/file_run.h"
#include "loop/plans.h"
#include "loop/queue.h"
#include "loop/units.h"
#include "tree/edit.h"

struct Planning {
    gboolean has_begun, is_asking, is_answered;
};

Planning *planning_new(void)
{
    return g_new0(Planning, 1);
}

void planning_free(Planning *planning)
{
    g_free(planning);
}

void planning_take_cases(Loop *loop, const cJSON *cases)
{
    plans_take_cases(loop->plans, cases);
    loop->planning->is_asking = FALSE;
    loop->planning->is_answered = TRUE;
    loop_advance_soon(loop);
}

typedef struct {
    Unit *unit;
    gboolean has_changed;
} Sorting;

/* A test that comes in is stale. If `.only` or `file:line` leaves it out, its run will say so. */
static gboolean sort_test(Node *node, gpointer data)
{
    Sorting *sorting = data;
    Loop *loop = sorting->unit->loop;
    if (node->kind != NODE_TEST || node->left_out == LEFT_OUT_BY_ERROR)
        return TRUE;
    gboolean is_in = node->parent->kind == NODE_TEST
                         ? node->parent->left_out != LEFT_OUT_BY_FILTER
                         : filter_admits(loop->filter, node) && plans_admit(sorting->unit, node);
    if (is_in == (node->left_out == LEFT_OUT_BY_FILTER)) {
        tree_set_left_out(loop->tree, node, is_in ? LEFT_IN : LEFT_OUT_BY_FILTER);
        node_expire(node);
        sorting->has_changed = TRUE;
    }
    return TRUE;
}

static void sort_file(Unit *unit)
{
    Loop *loop = unit->loop;
    if (unit->run) {
        loop->run.cancelled = TRUE;
        file_run_cancel(unit, GRACE_OUTDATED_MS);
        queue_wish(unit, WISH_ALL);
    }
    Sorting sorting = {unit};
    node_walk(unit->node, sort_test, &sorting);
    if (!sorting.has_changed)
        return;
    if (unit->node->tally.errors > 0) /* a test that has left may have caused them */
        file_expire(unit->node);
    if (!loop->planning->has_begun) /* it may hold more than the tests that were remembered */
        file_expire_listing(unit->node);
    else if (unit->wish == WISH_NONE && unit->node->tally.stale > 0)
        file_set_reason(unit->node, "the plan changed");
}

static void take_effect(Loop *loop)
{
    g_autoptr(GPtrArray) units = units_list(loop);
    if (loop->planning->has_begun)
        loop_begin_batch(loop, "the plan changed");
    for (guint i = 0; i < units->len; i++) {
        if (!((const Unit *)units->pdata[i])->is_check)
            sort_file(units->pdata[i]);
    }
    if (loop->mode.auto_rerun || loop->owes_run)
        queue_catch_up(loop);
    loop_publish(loop, (Event){EVENT_TREE});
}

gboolean planning_refresh(Loop *loop)
{
    Planning *planning = loop->planning;
    if (planning->is_asking)
        return FALSE;
    gboolean is_due = !planning->has_begun || (loop->options.watching && loop->owes_run);
    if (is_due && loop->options.cases.ask && !planning->is_answered) {
        planning->is_asking = TRUE;
        loop->options.cases.ask(loop->options.cases.data);
        return FALSE;
    }
    planning->is_answered = FALSE;
    if (plans_refresh(loop, is_due, !planning->has_begun))
        take_effect(loop);
    planning->has_begun = TRUE;
    return loop->ending != ENDING_DONE;
}
