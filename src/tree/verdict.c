#include "tree/verdict.h"

#include "tree/scope.h"

static gboolean scope_has_unmatched(const Tree *tree)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    for (guint i = 0; i < count; i++) {
        if (scope_is_unmatched(tree, ids[i]))
            return TRUE;
    }
    return FALSE;
}

static gboolean scope_has_step(const Tree *tree)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    for (guint i = 0; i < count; i++) {
        const Node *node = tree_find(tree, ids[i]);
        if (node && node_is_step(node))
            return TRUE;
    }
    return FALSE;
}

Verdict verdict_of(const Tree *tree, const Expectation *expectation)
{
    static const Expectation nothing;
    expectation = expectation ? expectation : &nothing;
    gboolean may_be_empty = expectation->may_be_empty;
    Verdict verdict = {.tally = scope_tally(tree), .outside = tree_root(tree)->tally};
    tally_add(&verdict.outside, &verdict.tally, -1);
    if ((int)verdict.outside.stale < 0) /* ids that are still unknown count in the scope alone */
        verdict.outside.stale = 0;

    if (expectation->broken) {
        verdict.exit_code = EXIT_USAGE;
        verdict.note = expectation->broken;
    } else if (expectation->fault) {
        verdict.exit_code = EXIT_RED;
        verdict.note = expectation->fault;
    } else if (!may_be_empty && expectation->shortfall) {
        verdict.exit_code = EXIT_RED;
        verdict.note = expectation->shortfall;
    } else if (verdict.tally.failed > 0) {
        verdict.exit_code = EXIT_RED;
    } else if (!may_be_empty && scope_has_unmatched(tree)) {
        verdict.exit_code = EXIT_RED;
        verdict.note = "An id in the scope names no test.";
    } else if (verdict.tally.stale + verdict.tally.steps_due > 0) {
        verdict.exit_code = EXIT_STALE;
    } else if (tally_total(&verdict.tally) == 0) {
        may_be_empty |= scope_has_step(tree);
        verdict.exit_code = may_be_empty ? EXIT_GREEN : EXIT_RED;
        if (!may_be_empty || tally_steps(&verdict.tally) == 0)
            verdict.note = expectation->shortfall ? expectation->shortfall : "No test matched.";
    } else if (expectation->uncovered) {
        verdict.exit_code = EXIT_RED;
        verdict.note = expectation->uncovered;
    }
    return verdict;
}
