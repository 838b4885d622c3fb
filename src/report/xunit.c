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

/* What tells the rows apart. GitLab keeps only the first of those with one class and one name. */
typedef struct {
    GHashTable *totals, *printed; /* counts, by key_of */
} Names;

static char *key_of(const ResultRow *row, const char *path)
{
    return g_strjoin("\n", path, row->suite, row->title, NULL);
}

/* Takes key, and returns its new count. */
static guint count_in(GHashTable *counts, char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count;
}

static void add_names(TextBuffer *buffer, const ResultRow *row, const Names *names)
{
    g_autofree char *key = key_of(row, "");
    gboolean is_shared = GPOINTER_TO_UINT(g_hash_table_lookup(names->totals, key)) > 1;
    g_autofree char *file = is_shared ? tree_path_text(buffer->tree, row->path) : g_strdup("");
    g_autofree char *class = g_strconcat(file, *file && *row->suite ? " " : "", row->suite, NULL);
    guint number = count_in(names->printed, key_of(row, row->path));
    g_autofree char *numbered = g_strdup_printf("%s (%u)", row->title, number);
    add_attribute(buffer, "classname", class);
    add_attribute(buffer, "name", number > 1 ? numbered : row->title);
}

static void print_case(TextBuffer *buffer, const ResultRow *row, const Names *names)
{
    gboolean is_relative = reporter_setting_is_on(buffer->options, "showRelativePaths");
    const char *base =
        reporter_setting(buffer->options, "pathsFrom", is_relative ? tree_cwd(buffer->tree) : NULL);
    g_autofree char *top = base && row->node ? g_canonicalize_filename(base, NULL) : NULL;
    g_autofree char *file = top ? path_relative(row->path, top) : g_strdup(row->path);
    buffer_add(buffer, INK_PLAIN, "<testcase");
    add_names(buffer, row, names);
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
    g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result)
            count_in(totals, key_of(row, ""));
    }
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result)
            print_case(buffer, row, &(Names){totals, printed});
    }
    buffer_line(buffer, INK_PLAIN, "</testsuite>");
}

static const char *const settings[] = {"output", "suiteName", "showRelativePaths", "pathsFrom",
                                       NULL};
const Reporter xunit_reporter = {"xunit", "junit", settings, .print = print};
