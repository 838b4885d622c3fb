#include "ui/failures.h"

#include "base/text.h"

gboolean node_is_failure(const Node *node)
{
    return node && node->result.status == STATUS_FAILED && node->left_out == LEFT_IN;
}

const Node *failure_within(const Node *node)
{
    if (!node || node->tally.failing == 0)
        return NULL;
    if (node_is_failure(node))
        return node;
    const Node *found = NULL;
    for (guint i = 0; !found && i < node_child_count(node); i++)
        found = failure_within(node_child(node, i));
    return found;
}

static gboolean collect(Node *node, gpointer failures)
{
    if (node_is_failure(node))
        g_ptr_array_add(failures, node);
    return node->tally.failing > 0;
}

GPtrArray *failures_within(const Node *node)
{
    GPtrArray *failures = g_ptr_array_new();
    node_walk(node, collect, failures);
    return failures;
}

/* How many failures come before node in the tree's order. */
static guint failures_before(const Node *node)
{
    guint count = 0;
    for (; node->parent; node = node->parent) {
        count += node_is_failure(node->parent); /* a test with subtests */
        for (guint i = 0; node_child(node->parent, i) != node; i++)
            count += node_child(node->parent, i)->tally.failing;
    }
    return count;
}

const Node *failure_beside(const Tree *tree, const Node *from, int step)
{
    g_autoptr(GPtrArray) failures = failures_within(tree_root(tree));
    if (failures->len == 0)
        return NULL;
    guint index = from ? failures_before(from) : 0;
    if (step < 0)
        index += failures->len - 1;
    else if (node_is_failure(from))
        index++;
    return g_ptr_array_index(failures, index % failures->len);
}

const Failure *node_last_failure(const Node *node)
{
    const GPtrArray *failures = node->result.failures;
    return failures && failures->len ? g_ptr_array_index(failures, failures->len - 1) : NULL;
}

Place node_place(const Node *node)
{
    const Failure *failure = node_is_failure(node) ? node_last_failure(node) : NULL;
    if (failure && failure->place.file)
        return failure->place;
    const Node *file = node_file(node);
    return (Place){file ? file->file->path : NULL, node->line, node->column};
}

static void append_failure(GString *text, const Tree *tree, const Failure *failure)
{
    g_string_append_printf(text, "\n%s%s%s\n", failure->name ? failure->name : "",
                           failure->name ? ": " : "", failure->message);
    if (failure->diff)
        g_string_append_printf(text, "\n- expected\n+ actual\n\n%s\n", failure->diff);
    if (failure->place.file) {
        g_autofree char *place = tree_place_text(tree, failure->place);
        g_string_append_printf(text, "\n%s\n", place);
    }
    for (guint i = 0; failure->excerpt && failure->excerpt[i]; i++) {
        guint line = failure->excerpt_line + i;
        g_string_append_printf(text, "%c %4u | %s\n", line == failure->place.line ? '>' : ' ', line,
                               failure->excerpt[i]);
    }
    for (guint i = 0; failure->frames && i < failure->frames->len; i++) {
        const Frame *frame = &g_array_index(failure->frames, Frame, i);
        g_autofree char *place = tree_place_text(tree, frame->place);
        g_string_append_printf(text, "%s  at %s%s%s\n", i ? "" : "\n",
                               frame->function ? frame->function : "", frame->function ? " " : "",
                               place);
    }
}

char *failure_report(const Tree *tree, const Node *node)
{
    g_autofree char *title = node_full_title(node, " > ");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s > %s\n", node_file(node)->title, title);
    const GPtrArray *failures = node->result.failures;
    for (guint i = 0; failures && i < failures->len; i++)
        append_failure(text, tree, g_ptr_array_index(failures, i));
    if (node->output && node->output->len)
        g_string_append_printf(text, "\nOutput:\n%s", node->output->str);
    return text_plain(text->str);
}
