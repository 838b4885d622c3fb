/* The format of `cargo test`. Its first line has the number of tests, which is known only once
 * every file has been loaded. */
#include "base/text.h"
#include "report/reporter.h"

enum {
    MS_PER_S = 1000
};

static char *name_of(const ResultRow *row)
{
    return row->node ? result_list_title(row->node, "::") : g_strdup(row->title);
}

static void print_result(TextBuffer *buffer, const ResultRow *row)
{
    g_autofree char *name = name_of(row);
    buffer_add(buffer, INK_PLAIN, "test %s ... ", name);
    if (row_has_passed(row))
        buffer_line(buffer, INK_GREEN, "ok");
    else if (row_has_failed(row))
        buffer_line(buffer, INK_RED, "FAILED");
    else if (row->result->note)
        buffer_line(buffer, INK_YELLOW, "ignored, %s", row->result->note);
    else
        buffer_line(buffer, INK_YELLOW, "ignored");
}

static void print_block(TextBuffer *buffer, const ResultRow *row)
{
    g_autofree char *name = name_of(row);
    buffer_line(buffer, INK_PLAIN, "---- %s stdout ----", name);
    if (row->node && row->node->output)
        buffer_block(buffer, INK_PLAIN, 0, row->node->output->str);
    if (row->result->cached)
        buffer_line(buffer, INK_PLAIN, "reused");
    for (guint i = 0; i < row_failure_count(row); i++) {
        g_autofree char *text = row_explain(row, row_failure(row, i));
        if (row_has_passed(row))
            buffer_add(buffer, INK_PLAIN, "flaky: attempt %u: ", i + 1);
        buffer_block(buffer, INK_PLAIN, 0, text);
    }
    buffer_end_line(buffer);
}

static void print_part(const ResultList *list, TextBuffer *buffer, const char *heading,
                       gboolean (*belongs)(const ResultRow *row))
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (!belongs(row))
            continue;
        if (names->len == 0)
            g_string_append_printf(buffer->text, "\n%s:\n\n", heading);
        g_ptr_array_add(names, name_of(row));
        print_block(buffer, row);
    }
    if (names->len > 0)
        g_string_append_printf(buffer->text, "\n%s:\n", heading);
    for (guint i = 0; i < names->len; i++)
        buffer_line(buffer, INK_PLAIN, "    %s", (const char *)names->pdata[i]);
}

static gboolean is_remarkable_pass(const ResultRow *row)
{
    return row_has_passed(row) && (row_failure_count(row) > 0 || row->result->cached);
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    guint total = list->passed + list->failed + list->pending;
    g_string_append_printf(buffer->text, "\nrunning %u test%s\n", total, text_plural(total));
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result)
            print_result(buffer, row);
    }
    print_part(list, buffer, "successes", is_remarkable_pass); /* as with --show-output */
    print_part(list, buffer, "failures", row_has_failed);

    g_string_append(buffer->text, "\ntest result: ");
    buffer_add(buffer, list->failed ? INK_RED : INK_GREEN, "%s", list->failed ? "FAILED" : "ok");
    buffer_line(
        buffer, INK_PLAIN,
        ". %u passed; %u failed; %u ignored; 0 measured; %u filtered out; finished in %.2fs",
        list->passed, list->failed, list->pending, list->left_out, list->duration_ms / MS_PER_S);
    buffer_end_line(buffer);
}

const Reporter cargo_reporter = {"cargo", .print = print};
