#include "report/summary.h"

enum {
    MS_PER_S = 1000,
    MAX_ONLY_FILES = 5,
};

static void add_count(TextBuffer *buffer, Ink ink, guint count, const char *what)
{
    if (count == 0)
        return;
    buffer_add(buffer, INK_PLAIN, ", ");
    buffer_add(buffer, ink, "%u %s", count, what);
}

static void print_steps(TextBuffer *buffer, const Tally *tally, guint left_out)
{
    if (tally_steps(tally) + left_out == 0)
        return;
    buffer_add(buffer, INK_PLAIN, "; steps: ");
    buffer_add(buffer, tally->steps_passed ? INK_GREEN : INK_PLAIN, "%u passed",
               tally->steps_passed);
    add_count(buffer, INK_RED, tally->steps_failed, "failed");
    add_count(buffer, INK_YELLOW, tally->steps_stale, "stale");
    add_count(buffer, INK_YELLOW, left_out, "left out by --no-steps");
}

void summary_print_counts(TextBuffer *buffer, const Verdict *verdict)
{
    const Tally tests = tally_of_tests(&verdict->tally), *tally = &tests;
    buffer_add(buffer, INK_PLAIN, "tests: ");
    buffer_add(buffer, tally->passed ? INK_GREEN : INK_PLAIN, "%u passed", tally->passed);
    add_count(buffer, INK_RED, tally->failed, "failed");
    if (tally->errors)
        buffer_add(buffer, INK_RED, " (%u outside any test)", tally->errors);
    add_count(buffer, INK_CYAN, tally->skipped, "skipped");
    add_count(buffer, INK_CYAN, tally->todo, "todo");
    add_count(buffer, INK_YELLOW, tally->stale, "stale");
    add_count(buffer, INK_YELLOW, tally->only, "left out by .only");
    add_count(buffer, INK_YELLOW, tally->flaky, "flaky");
    add_count(buffer, INK_YELLOW, tally->cached, "cached");
    print_steps(buffer, tally, verdict->steps_left_out);
    buffer_end_line(buffer);
}

static gboolean gather_only(Node *node, gpointer titles)
{
    if (node->file && node->file->has_only)
        g_ptr_array_add(titles, node->title);
    return !node->file;
}

static void print_only(TextBuffer *buffer)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    node_walk(tree_root(buffer->tree), gather_only, titles);
    for (guint i = 0; i < MIN(titles->len, MAX_ONLY_FILES); i++)
        buffer_add(buffer, INK_YELLOW, "%s%s",
                   i ? ", " : ".only in: ", (const char *)titles->pdata[i]);
    if (titles->len > MAX_ONLY_FILES)
        buffer_add(buffer, INK_YELLOW, " and %u more", titles->len - MAX_ONLY_FILES);
    if (titles->len > 0)
        buffer_end_line(buffer);
}

static void print_outside(TextBuffer *buffer, const Tally *outside)
{
    if (outside->failing || outside->stale)
        buffer_line(buffer, INK_YELLOW, "outside the scope: %u failed, %u stale", outside->failing,
                    outside->stale);
}

static void add_time(TextBuffer *buffer, const char *before, double ms)
{
    if (ms >= MS_PER_S)
        buffer_add(buffer, INK_FAINT, "%s%.2f s", before, ms / MS_PER_S);
    else
        buffer_add(buffer, INK_FAINT, "%s%.0f ms", before, ms);
}

static void print_run(TextBuffer *buffer, const RunEnd *run)
{
    add_time(buffer, "time: ", run->total_ms);
    add_time(buffer, " (find ", run->find_ms);
    add_time(buffer, ", compile ", run->compile_ms);
    add_time(buffer, ", test ", run->test_ms);
    buffer_line(buffer, INK_FAINT, ")%s", run->cancelled ? ", cancelled" : "");
    if (run->cache)
        buffer_line(buffer, INK_FAINT, "cache: %s", run->cache);
}

void summary_print(TextBuffer *buffer, const Verdict *verdict, const RunEnd *run)
{
    summary_print_counts(buffer, verdict);
    print_only(buffer);
    print_outside(buffer, &verdict->outside);
    if (verdict->note)
        buffer_block(buffer, verdict->exit_code == EXIT_GREEN ? INK_YELLOW : INK_RED, 0,
                     verdict->note);
    if (run)
        print_run(buffer, run);
}
