#include "loop/wishes.h"

#include "tree/scope.h"

gboolean wish_selects(const Unit *unit, Wish wish, const Node *test)
{
    const Loop *loop = unit->loop;
    if (loop->options.only_lists)
        return FALSE;
    if (wish >= WISH_UPDATE) {
        const Node *pointed = tree_find(loop->tree, unit->pointed);
        pointed = pointed && pointed->kind == NODE_ERROR ? pointed->parent : pointed;
        return pointed && (node_is_within(test, pointed) || node_is_within(pointed, test));
    }
    if (!scope_reaches(loop->tree, test))
        return FALSE;
    if (wish >= WISH_IF_STALE || test->parent->kind == NODE_TEST)
        return TRUE;
    return test->tally.failing > 0 || (wish == WISH_PENDING && test->tally.stale > 0);
}

typedef struct {
    const Tree *tree;
    Tally tally;
} Sum;

static gboolean add_scoped(Node *node, gpointer data)
{
    Sum *sum = data;
    if (!scope_holds(sum->tree, node))
        return scope_reaches(sum->tree, node);
    tally_add(&sum->tally, &node->tally, 1);
    return FALSE;
}

gboolean wish_applies(const Unit *unit, Wish wish)
{
    const Tree *tree = unit->loop->tree;
    if (unit->loop->options.only_lists && (unit->is_check || unit->settings->speaks_tap))
        return FALSE; /* they cannot be read without being run */
    if (wish >= WISH_UPDATE)
        return TRUE;
    if (!scope_reaches(tree, unit->node))
        return FALSE;
    Sum sum = {tree};
    node_walk(unit->node, add_scoped, &sum);
    gboolean is_stale = sum.tally.stale > 0 || unit->node->file->listing != FRESHNESS_CURRENT;
    return wish == WISH_ALL || (wish != WISH_FAILING && is_stale) ||
           (wish != WISH_IF_STALE && sum.tally.failing > 0);
}
