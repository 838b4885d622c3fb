/* `file:line:column: message` for each failure, as editors read a compiler's output. */
#include "report/failures.h"
#include "report/reporter.h"

static void print_failure(TextBuffer *buffer, const ResultRow *row, const Failure *failure)
{
    Place place = row_place(row, failure);
    g_autofree char *headline = failure_headline(failure);
    if (!place.file) {
        buffer_line(buffer, INK_PLAIN, "perch: %s", headline);
        return;
    }
    place.line = MAX(place.line, 1);
    place.column = MAX(place.column, 1);
    g_autofree char *shown = tree_place_text(buffer->tree, place);
    g_autofree char *title = node_full_title(row->node, " > ");
    buffer_add(buffer, INK_PLAIN, "%s: %s", shown, row_has_passed(row) ? "warning: flaky: " : "");
    if (!g_str_has_prefix(title, shown)) /* a type error's title is its place */
        buffer_add(buffer, INK_PLAIN, "%s: ", title);
    buffer_line(buffer, INK_PLAIN, "%s", headline);
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        for (guint attempt = 0; attempt < row_failure_count(row); attempt++)
            print_failure(buffer, row, row_failure(row, attempt));
    }
}

const Reporter quickfix_reporter = {"quickfix", .print = print};
