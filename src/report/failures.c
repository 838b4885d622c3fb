#include "report/failures.h"

#include <string.h>

#include "tree/scope.h"

enum {
    INDENT = 5,
    MAX_EXCERPT_WIDTH = 200, /* minified code has lines of any length */
};

typedef struct {
    const Tree *tree;
    GPtrArray *nodes;
} Gathering;

static gboolean gather(Node *node, gpointer data)
{
    Gathering *gathering = data;
    if (node->tally.failed == 0)
        return FALSE;
    if (node_own_tally(node).failed > 0 && scope_holds(gathering->tree, node))
        g_ptr_array_add(gathering->nodes, node);
    return TRUE;
}

GPtrArray *failures_in_scope(const Tree *tree)
{
    Gathering gathering = {tree, g_ptr_array_new()};
    node_walk(tree_root(tree), gather, &gathering);
    return gathering.nodes;
}

char *failure_headline(const Failure *failure)
{
    gboolean is_named = failure->name && *failure->name;
    return g_strchomp(is_named ? g_strconcat(failure->name, ": ", failure->message, NULL)
                               : g_strdup(failure->message));
}

static void print_titles(TextBuffer *buffer, const Node *node, guint number)
{
    g_autoptr(GPtrArray) titles = node_titles(node);
    if (node->kind == NODE_ERROR && node->parent->kind == NODE_FILE)
        g_ptr_array_insert(titles, 0, node->parent->title);
    buffer_add(buffer, INK_PLAIN, "  %u) ", number);
    for (guint i = 0; i < titles->len; i++)
        buffer_line(buffer, INK_PLAIN, "%*s%s%s", i ? INDENT + 2 * (int)i : 0, "",
                    (const char *)titles->pdata[i], i + 1 == titles->len ? ":" : "");
}

static void print_diff(TextBuffer *buffer, const char *diff)
{
    buffer_end_line(buffer);
    buffer_add(buffer, INK_GREEN, "%*s- expected", INDENT, "");
    buffer_line(buffer, INK_RED, "  + actual");
    buffer_end_line(buffer);
    g_auto(GStrv) lines = g_strsplit_set(diff, "\n", -1);
    for (char **line = lines; *line; line++) {
        Ink ink = **line == '-' ? INK_GREEN : INK_FAINT;
        buffer_block(buffer, **line == '+' ? INK_RED : ink, INDENT, *line);
    }
}

static void print_excerpt(TextBuffer *buffer, const Failure *failure)
{
    guint count = g_strv_length(failure->excerpt);
    int digits = g_snprintf(NULL, 0, "%u", failure->excerpt_line + count - 1);
    for (guint i = 0; i < count; i++) {
        guint line = failure->excerpt_line + i, column = failure->place.column;
        gboolean is_culprit = line == failure->place.line;
        buffer_add(buffer, INK_RED, "%*s", INDENT + 1, is_culprit ? ">" : "");
        buffer_add(buffer, INK_FAINT, " %*u |", digits, line);
        buffer_line(buffer, is_culprit ? INK_PLAIN : INK_FAINT, "%s%.*s",
                    *failure->excerpt[i] ? " " : "", MAX_EXCERPT_WIDTH, failure->excerpt[i]);
        if (is_culprit && column > 0 && column <= MAX_EXCERPT_WIDTH) {
            buffer_add(buffer, INK_FAINT, "%*s |", INDENT + 2 + digits, "");
            buffer_line(buffer, INK_RED, " %*s", (int)column, "^");
        }
    }
}

static gboolean is_same_place(const Place *a, const Place *b)
{
    return g_strcmp0(a->file, b->file) == 0 && a->line == b->line;
}

static void print_frames(TextBuffer *buffer, const Failure *failure)
{
    for (guint i = 0; failure->frames && i < failure->frames->len; i++) {
        const Frame *frame = &g_array_index(failure->frames, Frame, i);
        if (!frame->place.file || (i == 0 && is_same_place(&frame->place, &failure->place)))
            continue;
        g_autofree char *place = tree_place_text(buffer->tree, frame->place);
        if (frame->function)
            buffer_line(buffer, INK_FAINT, "%*sat %s (%s)", INDENT, "", frame->function, place);
        else
            buffer_line(buffer, INK_FAINT, "%*sat %s", INDENT, "", place);
    }
}

static void print_failure(TextBuffer *buffer, const Failure *failure, const Node *node)
{
    g_autofree char *headline = failure_headline(failure);
    buffer_block(buffer, INK_RED, INDENT, headline);
    if (failure->diff)
        print_diff(buffer, failure->diff);

    Place place = failure_place(failure, node);
    g_autofree char *shown = tree_place_text(buffer->tree, place);
    buffer_end_line(buffer);
    buffer_line(buffer, INK_CYAN, "%*s%s", INDENT, "", shown);
    if (failure->excerpt)
        print_excerpt(buffer, failure);
    print_frames(buffer, failure);
    buffer_end_line(buffer);
}

void failures_print(TextBuffer *buffer, const Node *node, guint number)
{
    const GPtrArray *failures = node->result.failures;
    print_titles(buffer, node, number);
    for (guint i = 0; failures && i < failures->len; i++)
        print_failure(buffer, failures->pdata[i], node);
}

void failures_print_brief(TextBuffer *buffer, const Node *node)
{
    const GPtrArray *failures = node->result.failures;
    Place place = failure_place(failures && failures->len ? failures->pdata[0] : NULL, node);
    g_autofree char *shown = tree_place_text(buffer->tree, place);
    g_autofree char *title = node_full_title(node, " > ");
    buffer_add(buffer, INK_CYAN, "  %s", shown);
    buffer_line(buffer, INK_RED, "  %s", title);
}

void failures_print_attempts(TextBuffer *buffer, const Node *node, int indent)
{
    const GPtrArray *failures = node->result.failures;
    for (guint i = 0; failures && i < failures->len; i++) {
        const char *message = ((const Failure *)failures->pdata[i])->message;
        buffer_line(buffer, INK_YELLOW, "%*sattempt %u: %.*s", indent, "", i + 1,
                    (int)strcspn(message, "\n"), message);
    }
}
