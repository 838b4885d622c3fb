#include "report/text_reporter.h"

#include "base/text.h"
#include "report/failures.h"
#include "report/summary.h"
#include "tree/scope.h"

enum {
    MS_PER_S = 1000
};

struct TextReporter {
    const TextStyle *style;
    GArray *files;     /* TestId: the run's, in the order in which they are printed */
    guint printed;     /* how many of files have been */
    GHashTable *ended; /* the set of TestId of files that wait for their turn */
    guint listed;      /* results of this run */
    GArray *numbered;  /* TestId: the failures listed since perch was last idle */
};

TextReporter *text_reporter_new(const TextStyle *style)
{
    TextReporter *text_reporter = g_new(TextReporter, 1);
    *text_reporter =
        (TextReporter){style, g_array_new(FALSE, FALSE, sizeof(TestId)),
                       .ended = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       .numbered = g_array_new(FALSE, FALSE, sizeof(TestId))};
    return text_reporter;
}

void text_reporter_free(TextReporter *text_reporter)
{
    g_array_unref(text_reporter->files);
    g_hash_table_unref(text_reporter->ended);
    g_array_unref(text_reporter->numbered);
    g_free(text_reporter);
}

static gboolean has_result_from(const Node *node, guint run)
{
    return node_has_result(node) && node->run == run && node->left_out == LEFT_IN &&
           node->result.status != STATUS_NOT_RUN;
}

static gboolean holds_result_from(const Node *node, guint run)
{
    for (guint i = 0; i < node_child_count(node); i++) {
        if (holds_result_from(node_child(node, i), run))
            return TRUE;
    }
    return has_result_from(node, run);
}

static void print_output(TextBuffer *buffer, const Node *node)
{
    if (node->output)
        buffer_block(buffer, INK_PLAIN, 0, node->output->str);
}

void text_reporter_print_remarks(TextBuffer *buffer, const Node *node, int indent)
{
    if (node->result.cached)
        buffer_add(buffer, INK_YELLOW, " (reused)");
    if (node->result.attempts > 1)
        buffer_add(buffer, INK_YELLOW, " (flaky: attempt %u)", node->result.attempts);
    else if (result_has_flipped(&node->result))
        buffer_add(buffer, INK_YELLOW, " (flaky: failed %u of %u runs)", node->result.failed_runs,
                   node->result.runs);
    buffer_end_line(buffer);
    failures_print_attempts(buffer, node, indent);
}

static void print_result(TextReporter *text_reporter, TextBuffer *buffer, const Node *node,
                         int indent)
{
    if (node->result.status == STATUS_FAILED)
        g_array_append_val(text_reporter->numbered, node->id);
    const ListedResult entry = {node, indent, text_reporter->listed++,
                                text_reporter->numbered->len};
    print_output(buffer, node);
    if (text_reporter->style->result)
        text_reporter->style->result(buffer, &entry);
}

static void print_children(TextReporter *text_reporter, TextBuffer *buffer, const Node *parent,
                           guint run, int indent)
{
    g_autoptr(GPtrArray) children = tree_list_as_run(buffer->tree, parent);
    for (guint i = 0; i < children->len; i++) {
        const Node *child = children->pdata[i];
        if (has_result_from(child, run))
            print_result(text_reporter, buffer, child, indent);
        if (node_has_result(child))
            print_children(text_reporter, buffer, child, run, indent + 2);
        if (node_has_result(child) || !holds_result_from(child, run))
            continue;
        if (text_reporter->style->is_nested)
            buffer_line(buffer, INK_PLAIN, "%*s%s", indent, "", child->title);
        print_output(buffer, child);
        print_children(text_reporter, buffer, child, run, indent + 2);
        if (parent->file && text_reporter->style->is_nested)
            buffer_end_line(buffer);
    }
}

static void print_file(TextReporter *text_reporter, TextBuffer *buffer, TestId id, guint run)
{
    const Node *file = tree_find(buffer->tree, id);
    if (!file || !holds_result_from(file, run))
        return;
    if (buffer->options->watching && text_reporter->style->is_nested)
        buffer_line(buffer, INK_BOLD, "%s", file->title);
    print_output(buffer, file);
    print_children(text_reporter, buffer, file, run, 2);
}

/* The output of one that failed is in its failure. */
static void print_step(TextReporter *text_reporter, TextBuffer *buffer, const Event *event)
{
    const Node *step = tree_find(buffer->tree, event->node);
    if (!step || event->screen_only)
        return;
    if (step->tally.failing > 0) {
        if (buffer->options->watching && text_reporter->style->is_nested)
            buffer_line(buffer, INK_BOLD, "%s", step->title);
        print_children(text_reporter, buffer, step, event->run, 2);
    } else if (text_reporter->style->is_nested) {
        buffer_add(buffer, INK_GREEN, "  ✔");
        buffer_line(buffer, INK_FAINT, " %s%s", step->title,
                    step->result.cached ? " (up to date)" : "");
        print_output(buffer, step);
    }
}

/* Otherwise files are printed by path, whichever ends first. */
static gboolean prints_as_they_end(const TextBuffer *buffer)
{
    return buffer->options->watching || tree_is_shuffled(buffer->tree);
}

static void start_run(TextReporter *text_reporter, TextBuffer *buffer, const Event *event)
{
    const RunStart *start = &event->run_start;
    if (text_reporter->style->clears && buffer->is_terminal)
        g_string_append(buffer->text, "\033[2J\033[H");
    buffer_end_line(buffer);
    if (buffer->options->watching) {
        buffer_line(buffer, INK_CYAN, "run %u: %s (%u file%s)", event->run, start->reason,
                    start->file_count, text_plural(start->file_count));
    } else if (!prints_as_they_end(buffer)) {
        g_array_set_size(text_reporter->files, 0);
        g_array_append_vals(text_reporter->files, start->files, start->file_count);
        text_reporter->printed = 0;
    }
    text_reporter->listed = 0;
    if (text_reporter->style->is_nested)
        buffer_end_line(buffer);
}

static void end_file(TextReporter *text_reporter, TextBuffer *buffer, const Event *event)
{
    if (prints_as_they_end(buffer)) {
        print_file(text_reporter, buffer, event->node, event->run);
        return;
    }
    g_hash_table_add(text_reporter->ended, g_memdup2(&event->node, sizeof event->node));
    for (; text_reporter->printed < text_reporter->files->len; text_reporter->printed++) {
        const TestId *next = &g_array_index(text_reporter->files, TestId, text_reporter->printed);
        if (!g_hash_table_remove(text_reporter->ended, next))
            break;
        print_file(text_reporter, buffer, *next, event->run);
    }
}

static void end_run(TextReporter *text_reporter, TextBuffer *buffer, const Event *event)
{
    while (text_reporter->printed < text_reporter->files->len)
        print_file(text_reporter, buffer,
                   g_array_index(text_reporter->files, TestId, text_reporter->printed++),
                   event->run);
    g_hash_table_remove_all(text_reporter->ended);
    if (text_reporter->style->is_one_line)
        buffer_end_line(buffer);
}

static void print_epilogue(TextBuffer *buffer, const Tally *tally, double ms)
{
    buffer_end_line(buffer);
    buffer_add(buffer, INK_GREEN, "  %u passing", tally->passed);
    buffer_line(buffer, INK_FAINT, " (%.0f%s)", ms < MS_PER_S ? ms : ms / MS_PER_S,
                ms < MS_PER_S ? "ms" : "s");
    if (tally->skipped + tally->todo > 0)
        buffer_line(buffer, INK_CYAN, "  %u pending", tally->skipped + tally->todo);
    if (tally->failed > 0)
        buffer_line(buffer, INK_RED, "  %u failing", tally->failed);
    buffer_end_line(buffer);
}

/* Those listed since the last time keep their numbers. In a watch, older ones get a line each. */
static void print_failures(TextReporter *text_reporter, TextBuffer *buffer)
{
    g_autoptr(GPtrArray) failures = failures_in_scope(buffer->tree);
    g_autoptr(GHashTable) unprinted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < failures->len; i++)
        g_hash_table_add(unprinted, failures->pdata[i]);

    guint number = text_reporter->numbered->len;
    for (guint i = 0; i < text_reporter->numbered->len; i++) {
        const Node *node =
            tree_find(buffer->tree, g_array_index(text_reporter->numbered, TestId, i));
        if (g_hash_table_remove(unprinted, node))
            failures_print(buffer, node, i + 1);
    }
    gboolean is_brief = buffer->options->watching && g_hash_table_size(unprinted) > 0;
    if (is_brief)
        buffer_line(buffer, INK_RED, "still failing:");
    for (guint i = 0; i < failures->len; i++) {
        if (!g_hash_table_contains(unprinted, failures->pdata[i]))
            continue;
        if (is_brief)
            failures_print_brief(buffer, failures->pdata[i]);
        else
            failures_print(buffer, failures->pdata[i], ++number);
    }
}

static gboolean print_flaky(Node *node, gpointer data)
{
    TextBuffer *buffer = data;
    if (node_own_tally(node).flaky && scope_holds(buffer->tree, node)) {
        g_autofree char *title = node_full_title(node, " ");
        buffer_add(buffer, INK_YELLOW, "  %s", title);
        text_reporter_print_remarks(buffer, node, 4);
        buffer_end_line(buffer);
    }
    return node->tally.flaky > 0;
}

void text_reporter_close(TextReporter *text_reporter, TextBuffer *buffer, const Verdict *verdict,
                         const RunEnd *run)
{
    if (run) {
        const Tally *tally = buffer->options->watching ? &run->tally : &verdict->tally;
        const Score score = {*tally, text_reporter->listed, 1, verdict->exit_code != EXIT_GREEN};
        if (text_reporter->style->picture)
            text_reporter->style->picture(buffer, &score);
        print_epilogue(buffer, tally, run->total_ms);
    }
    if (run && !text_reporter->style->has_remarks)
        node_walk(tree_root(buffer->tree), print_flaky, buffer);
    print_failures(text_reporter, buffer);
    summary_print(buffer, verdict, run);
    g_array_set_size(text_reporter->numbered, 0);
}

void text_reporter_handle(TextReporter *text_reporter, TextBuffer *buffer, const Event *event)
{
    if (event->kind == EVENT_RUN_START)
        start_run(text_reporter, buffer, event);
    else if (event->kind == EVENT_RUN_GROWS && !prints_as_they_end(buffer))
        g_array_append_vals(text_reporter->files, event->run_start.files,
                            event->run_start.file_count);
    else if (event->kind == EVENT_STEP)
        print_step(text_reporter, buffer, event);
    else if (event->kind == EVENT_FILE)
        end_file(text_reporter, buffer, event);
    else if (event->kind == EVENT_RUN_END)
        end_run(text_reporter, buffer, event);
}
