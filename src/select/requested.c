#include "select/requested.h"

#include "tree/scope.h"

static gboolean wants_all(const Request *request)
{
    return (request->want & (WANT_ALL | WANT_ALL_IF_STALE)) != 0;
}

/* An error stands for the file or suite that it broke. NULL for a node that has gone. */
static const Node *named_node(const Request *request, const Tree *tree, guint index)
{
    const Node *node = tree_find(tree, request->ids[index]);
    return node && node->kind == NODE_ERROR ? node->parent : node;
}

gboolean request_takes_test(const Request *request, const Tree *tree, const Node *test)
{
    for (guint i = 0; i < request->id_count; i++) {
        const Node *named = named_node(request, tree, i);
        if (named && (node_is_within(test, named) || node_is_within(named, test)))
            return TRUE;
    }
    if (!request->want || !scope_reaches(tree, test))
        return FALSE;
    return wants_all(request) || test->parent->kind == NODE_TEST ||
           ((request->want & WANT_FAILING) && test->tally.failing > 0) ||
           ((request->want & WANT_STALE) && test->tally.stale > 0);
}

gboolean request_takes_file(const Request *request, const Tree *tree, const Node *file)
{
    for (guint i = 0; i < request->id_count; i++) {
        if (node_is_within(file, named_node(request, tree, i)))
            return TRUE;
    }
    return wants_all(request) && scope_holds(tree, file);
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

gboolean request_applies(const Request *request, const Tree *tree, const Node *file)
{
    if (request->id_count > 0)
        return TRUE;
    if (!scope_reaches(tree, file))
        return FALSE;
    Sum sum = {tree};
    node_walk(file, add_scoped, &sum);
    gboolean is_stale = sum.tally.stale > 0 || file->file->listing != FRESHNESS_CURRENT;
    return (request->want & WANT_ALL) ||
           ((request->want & (WANT_STALE | WANT_ALL_IF_STALE)) && is_stale) ||
           ((request->want & WANT_FAILING) && sum.tally.failing > 0);
}
