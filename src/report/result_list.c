#include "report/result_list.h"

#include "base/text.h"
#include "report/failures.h"
#include "tree/scope.h"

typedef struct {
    const Tree *tree;
    ResultList *list;
    gboolean wants_suites; /* of each file; otherwise what lies outside them */
} Walk;

static void row_free(gpointer data)
{
    ResultRow *row = data;
    g_free(row->suite);
    g_free(row->full_title);
    g_free(row);
}

static gboolean is_error_of_file(const Node *node)
{
    return node->kind == NODE_ERROR && node->parent->file;
}

char *result_list_title(const Node *node, const char *separator)
{
    if (is_error_of_file(node))
        return g_strconcat(node->parent->title, separator, node->title, NULL);
    return node_full_title(node, separator);
}

static void add_row(ResultList *list, const Node *node, guint depth)
{
    gboolean is_held = !node->parent->file || is_error_of_file(node);
    ResultRow *row = g_new(ResultRow, 1);
    *row = (ResultRow){node,
                       node_has_result(node) ? &node->result : NULL,
                       depth,
                       node->title,
                       is_held ? node_full_title(node->parent, " ") : g_strdup(""),
                       result_list_title(node, " "),
                       node_file(node)->file->path};
    g_ptr_array_add(list->rows, row);
}

static void add_result(const Walk *walk, const Node *node, guint depth)
{
    ResultList *list = walk->list;
    Tally own = node_own_tally(node);
    if (node->left_out != LEFT_IN || !scope_holds(walk->tree, node)) {
        list->left_out += node->kind == NODE_TEST && node->left_out != LEFT_OUT_BY_ERROR;
    } else if (tally_total(&own) > own.stale) {
        add_row(list, node, depth);
        list->passed += own.passed;
        list->failed += own.failed;
        list->errors += own.errors;
        list->pending += own.skipped + own.todo;
    }
}

static void add_node(const Walk *walk, const Node *node, guint depth)
{
    GPtrArray *rows = walk->list->rows;
    guint index = rows->len;
    gboolean is_suite = !node_has_result(node);
    if (is_suite)
        add_row(walk->list, node, depth);
    else
        add_result(walk, node, depth);
    g_autoptr(GPtrArray) children = tree_list_as_run(walk->tree, node);
    for (guint i = 0; i < children->len; i++)
        add_node(walk, children->pdata[i], depth + is_suite);
    if (is_suite && rows->len == index + 1)
        g_ptr_array_remove_index(rows, index);
    else
        walk->list->suites += is_suite;
}

static void add_files(const Walk *walk, const Node *parent)
{
    g_autoptr(GPtrArray) children = tree_list_as_run(walk->tree, parent);
    for (guint i = 0; i < children->len; i++) {
        const Node *child = children->pdata[i];
        if (!parent->file)
            add_files(walk, child);
        else if (walk->wants_suites == (!node_has_result(child) || tree_is_shuffled(walk->tree)))
            add_node(walk, child, 0);
    }
}

static Failure *explain_verdict(const Verdict *verdict)
{
    guint stale = verdict->tally.stale;
    if (verdict->note)
        return failure_new("%s", verdict->note);
    if (stale > 0)
        return failure_new("No current result for %u test%s.", stale, text_plural(stale));
    return failure_new("perch ended with code %d.", verdict->exit_code);
}

static void add_verdict(ResultList *list, const Verdict *verdict)
{
    static const char title[] = "The run did not pass";
    list->verdict = (Result){STATUS_FAILED, .attempts = 1};
    result_add_failure(&list->verdict, explain_verdict(verdict));
    ResultRow *row = g_new(ResultRow, 1);
    *row = (ResultRow){NULL, &list->verdict, 0, title, g_strdup("perch"), g_strdup(title), ""};
    g_ptr_array_add(list->rows, row);
    list->failed++;
    list->errors++;
}

ResultList *result_list_new(const Tree *tree, const Verdict *verdict, const RunEnd *run)
{
    ResultList *list = g_new(ResultList, 1);
    *list = (ResultList){g_ptr_array_new_with_free_func(row_free), .duration_ms = run->total_ms,
                         verdict, run->fixed, run->broke};
    /* Mocha has one root suite for all files, whose own tests come before any suite. */
    add_files(&(Walk){tree, list, FALSE}, tree_root(tree));
    add_files(&(Walk){tree, list, TRUE}, tree_root(tree));
    if (verdict->exit_code != EXIT_GREEN && (verdict->note || list->failed == 0))
        add_verdict(list, verdict);
    return list;
}

void result_list_free(ResultList *list)
{
    g_ptr_array_unref(list->rows);
    result_clear(&list->verdict);
    g_free(list);
}

gboolean row_is_test(const ResultRow *row)
{
    return row->node && row->node->kind == NODE_TEST;
}

gboolean row_has_failed(const ResultRow *row)
{
    return row->result && row->result->status == STATUS_FAILED;
}

gboolean row_has_passed(const ResultRow *row)
{
    return row->result && row->result->status == STATUS_PASSED;
}

guint row_failure_count(const ResultRow *row)
{
    guint count = row->result && row->result->failures ? row->result->failures->len : 0;
    if (row_has_failed(row))
        return MAX(count, 1);
    return row_has_passed(row) ? count : 0;
}

const Failure *row_failure(const ResultRow *row, guint index)
{
    /* A runner need not say why a test failed. */
    static const Failure unexplained = {.message = "The test failed."};
    const GPtrArray *failures = row->result->failures;
    return failures && index < failures->len ? failures->pdata[index] : &unexplained;
}

Place row_place(const ResultRow *row, const Failure *failure)
{
    return row->node ? failure_place(failure, row->node) : (Place){NULL};
}

static char *message_of(const ResultRow *row, const Failure *failure)
{
    return g_strchomp(text_plain(failure->message));
}

static char *stack_of(const ResultRow *row, const Failure *failure)
{
    if (failure->stack)
        return g_strchomp(text_plain(failure->stack));
    Place place = row_place(row, failure);
    g_autofree char *headline = failure_headline(failure);
    g_autoptr(GString) stack = g_string_new(headline);
    if (place.file)
        g_string_append_printf(stack, "\n    at %s:%u:%u", place.file, MAX(place.line, 1),
                               MAX(place.column, 1));
    return text_plain(stack->str);
}

static char *join_failures(const ResultRow *row,
                           char *(*describe)(const ResultRow *, const Failure *))
{
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < row_failure_count(row); i++) {
        g_autofree char *text = describe(row, row_failure(row, i));
        g_string_append_printf(all, "%s%s", i ? "\n" : "", text);
    }
    return g_string_free(all, FALSE);
}

char *row_messages(const ResultRow *row)
{
    return join_failures(row, message_of);
}

char *row_stacks(const ResultRow *row)
{
    return join_failures(row, stack_of);
}

char *row_explain(const ResultRow *row, const Failure *failure)
{
    g_autofree char *message = message_of(row, failure);
    g_autofree char *stack = stack_of(row, failure);
    g_autofree char *diff = failure->diff ? g_strchomp(text_plain(failure->diff)) : NULL;
    if (diff)
        return g_strdup_printf("%s\n\n- expected  + actual\n\n%s\n\n%s", message, diff, stack);
    return row->node ? g_strconcat(message, "\n", stack, NULL) : g_steal_pointer(&message);
}
