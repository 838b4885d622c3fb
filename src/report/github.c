/* Workflow commands, from which GitHub Actions makes annotations. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "report/failures.h"
#include "report/reporter.h"

static const char in_message[] = "%\n", in_property[] = "%\n:,";

static void add_escaped(TextBuffer *buffer, const char *text, const char *special)
{
    g_autofree char *plain = text_plain(text);
    for (const char *at = plain; *at; at++) {
        if (strchr(special, *at))
            g_string_append_printf(buffer->text, "%%%02X", *at);
        else
            g_string_append_c(buffer->text, *at);
    }
}

/* GitHub wants paths from the top of the checkout, wherever the step runs. */
static void add_place(TextBuffer *buffer, const Place *place)
{
    const char *workspace = g_getenv("GITHUB_WORKSPACE");
    g_autofree char *top =
        path_real(workspace && *workspace == '/' ? workspace : tree_cwd(buffer->tree));
    g_autofree char *file = path_relative(place->file, top);
    buffer_add(buffer, INK_PLAIN, "file=");
    add_escaped(buffer, file, in_property);
    if (place->line)
        buffer_add(buffer, INK_PLAIN, ",line=%u", place->line);
    if (place->line && place->column)
        buffer_add(buffer, INK_PLAIN, ",col=%u", place->column);
    buffer_add(buffer, INK_PLAIN, ",");
}

static void annotate(TextBuffer *buffer, const ResultRow *row, guint index)
{
    const Failure *failure = row_failure(row, index);
    Place place = row_place(row, failure);
    g_autofree char *headline = failure_headline(failure);
    buffer_add(buffer, INK_PLAIN, "::%s ", row_has_failed(row) ? "error" : "warning");
    if (place.file)
        add_place(buffer, &place);
    buffer_add(buffer, INK_PLAIN, "title=");
    add_escaped(buffer, row->full_title, in_property);
    buffer_add(buffer, INK_PLAIN, "::");
    if (row_has_passed(row))
        buffer_add(buffer, INK_PLAIN, "flaky: attempt %u: ", index + 1);
    add_escaped(buffer, headline, in_message);
    if (failure->diff) {
        add_escaped(buffer, "\n\n- expected  + actual\n\n", in_message);
        add_escaped(buffer, failure->diff, in_message);
    }
    buffer_end_line(buffer);
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        for (guint attempt = 0; attempt < row_failure_count(row); attempt++)
            annotate(buffer, row, attempt);
    }
}

const Reporter github_reporter = {"github", .mixes = TRUE, .print = print};
