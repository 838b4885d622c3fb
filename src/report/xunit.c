/* JUnit XML, as Mocha writes it. */
#include <math.h>

#include "base/path.h"
#include "base/text.h"
#include "report/reporter_flags.h"

enum {
    MS_PER_S = 1000
};

static void add_attribute(TextBuffer *buffer, const char *name, const char *value)
{
    g_autofree char *line = text_line(value);
    buffer_add(buffer, INK_PLAIN, " %s=\"", name);
    buffer_markup(buffer, line);
    buffer_add(buffer, INK_PLAIN, "\"");
}

static void add_time(TextBuffer *buffer, double ms)
{
    buffer_add(buffer, INK_PLAIN, " time=\"%.10g\"", round(ms) / MS_PER_S);
}

static void add_element(TextBuffer *buffer, const char *name, const char *text)
{
    buffer_add(buffer, INK_PLAIN, "<%s>", name);
    buffer_markup(buffer, text);
    buffer_add(buffer, INK_PLAIN, "</%s>", name);
}

/* Many readers look at only one failure of a test, so it holds every attempt. */
static void add_failure(TextBuffer *buffer, const ResultRow *row)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < row_failure_count(row); i++) {
        g_autofree char *text = row_explain(row, row_failure(row, i));
        g_string_append_printf(all, "%s%s", i ? "\n\n" : "", text);
    }
    add_element(buffer, "failure", all->str);
    if (row->node && row->node->output && row->node->output->len > 0)
        add_element(buffer, "system-out", row->node->output->str);
}

/* As Maven's Surefire marks them. */
static void add_attempts(TextBuffer *buffer, const ResultRow *row)
{
    for (guint i = 0; i < row_failure_count(row); i++) {
        const Failure *failure = row_failure(row, i);
        g_autofree char *text = row_explain(row, failure);
        buffer_add(buffer, INK_PLAIN, "<flakyFailure");
        add_attribute(buffer, "message", failure->message);
        add_attribute(buffer, "type", failure->name ? failure->name : "Error");
        buffer_add(buffer, INK_PLAIN, ">");
        add_element(buffer, "stackTrace", text);
        buffer_add(buffer, INK_PLAIN, "</flakyFailure>");
    }
}

static void print_case(TextBuffer *buffer, const ResultRow *row)
{
    gboolean is_relative =
        row->node && reporter_setting_is_on(buffer->options, "showRelativePaths");
    g_autofree char *file =
        is_relative ? path_relative(row->path, tree_cwd(buffer->tree)) : g_strdup(row->path);
    buffer_add(buffer, INK_PLAIN, "<testcase");
    add_attribute(buffer, "classname", row->suite);
    add_attribute(buffer, "name", row->title);
    if (*file)
        add_attribute(buffer, "file", file);
    add_time(buffer, row->result->duration_ms);
    if (row_has_passed(row) && row_failure_count(row) == 0 && !row->result->cached) {
        buffer_line(buffer, INK_PLAIN, "/>");
        return;
    }
    buffer_add(buffer, INK_PLAIN, ">");
    if (row->result->cached)
        buffer_add(buffer, INK_PLAIN,
                   "<properties><property name=\"cached\" value=\"true\"/></properties>");
    if (row_has_failed(row))
        add_failure(buffer, row);
    else if (row_has_passed(row))
        add_attempts(buffer, row);
    else
        buffer_add(buffer, INK_PLAIN, "<skipped/>");
    buffer_line(buffer, INK_PLAIN, "</testcase>");
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%a, %d %b %Y %H:%M:%S GMT");
    buffer_add(buffer, INK_PLAIN, "<testsuite");
    add_attribute(buffer, "name", reporter_setting(buffer->options, "suiteName", "Mocha Tests"));
    /* Mocha counts every failure under `errors`. */
    buffer_add(buffer, INK_PLAIN, " tests=\"%u\" failures=\"0\" errors=\"%u\" skipped=\"%u\"",
               list->passed + list->failed + list->pending, list->failed, list->pending);
    add_attribute(buffer, "timestamp", timestamp);
    add_time(buffer, list->duration_ms);
    buffer_line(buffer, INK_PLAIN, ">");
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result)
            print_case(buffer, row);
    }
    buffer_line(buffer, INK_PLAIN, "</testsuite>");
}

static const char *const settings[] = {"output", "suiteName", "showRelativePaths", NULL};
const Reporter xunit_reporter = {"xunit", "junit", settings, .print = print};
