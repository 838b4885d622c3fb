/* Failures by cause, within a budget of bytes, for whoever pays for each line that they read. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "report/failures.h"
#include "report/reporter.h"
#include "report/reporter_flags.h"
#include "report/summary.h"

enum {
    LEAST_BUDGET = 500,
    NOTICE_BYTES = 120, /* for the line on what is left out */
    MOST_LINE_CHARACTERS = 200,
    MOST_MESSAGE_LINES = 6,
    MOST_DIFF_LINES = 12,
    MOST_NAMES = 3,
};

static gboolean read_budget(const ReportOptions *options, guint64 *budget)
{
    return g_ascii_string_to_unsigned(reporter_setting(options, "budget", "4000"), 10, LEAST_BUDGET,
                                      G_MAXINT, budget, NULL);
}

static gboolean check(const ReportOptions *options, GError **error)
{
    return read_budget(options, NULL) ||
           perch_fail(error, PERCH_ERROR_USAGE,
                      "the reporter option budget must be a number of bytes, from %d",
                      LEAST_BUDGET);
}

static void print_line(TextBuffer *buffer, Ink ink, const char *before, const char *text)
{
    g_autofree char *plain = text_line(text);
    gboolean is_long = g_utf8_strlen(plain, -1) > MOST_LINE_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(plain, MOST_LINE_CHARACTERS) = '\0';
    buffer_line(buffer, ink, "%s%s%s", before, plain, is_long ? "…" : "");
}

static void print_lines(TextBuffer *buffer, char **lines, guint most)
{
    guint count = g_strv_length(lines);
    for (guint i = 0; i < MIN(count, most); i++)
        print_line(buffer, INK_PLAIN, "  ", lines[i]);
    if (count > most)
        buffer_line(buffer, INK_FAINT, "  … %u more line%s", count - most,
                    text_plural(count - most));
}

static void print_message(TextBuffer *buffer, const Failure *failure)
{
    g_autofree char *headline = failure_headline(failure);
    char *end = strstr(headline, "\n\n");
    /* A first paragraph such as Jest's "expect(received).toBe(expected)" says nothing without more.
     */
    if (end && !failure->diff && end - headline < MOST_LINE_CHARACTERS / 2)
        end = strstr(memmove(end, end + 1, strlen(end)), "\n\n");
    if (end)
        *end = '\0';
    g_auto(GStrv) lines = g_strsplit(headline, "\n", -1);
    print_lines(buffer, lines, MOST_MESSAGE_LINES);
}

/* From just before its first difference. */
static void print_diff(TextBuffer *buffer, const char *diff)
{
    g_autofree char *text = g_strchomp(g_strdup(diff));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **first = lines;
    while (first[0] && first[1] && !strchr("+-", *first[0]) && !strchr("+-", *first[1]))
        first++;
    buffer_line(buffer, INK_FAINT, "  (- expected, + actual)");
    print_lines(buffer, first, MOST_DIFF_LINES);
}

static void print_rerun(TextBuffer *buffer, const Node *node)
{
    const Node *file = node_file(node);
    if (file->file->in_every_scope || node_is_step(file))
        return;
    g_autofree char *quoted = tree_pattern_word(buffer->tree, node);
    buffer_line(buffer, INK_FAINT, "  rerun: perch run %s", quoted);
}

static void print_cause(TextBuffer *buffer, const GPtrArray *rows)
{
    const ResultRow *first = rows->pdata[0];
    const Failure *failure = row_failure(first, 0);
    Place place = row_place(first, failure);
    g_autofree char *shown = node_is_step(first->node)
                                 ? g_strdup(node_file(first->node)->file->project)
                                 : tree_place_text(buffer->tree, place);
    buffer_add(buffer, INK_RED, "FAIL ");
    print_line(buffer, INK_BOLD, "", shown);
    for (guint i = 0; i < MIN(rows->len, MOST_NAMES); i++) {
        g_autofree char *title =
            result_list_title(((const ResultRow *)rows->pdata[i])->node, " > ");
        print_line(buffer, INK_PLAIN, "  ✗ ", title);
    }
    if (rows->len > MOST_NAMES)
        buffer_line(buffer, INK_PLAIN, "  ✗ and %u more", rows->len - MOST_NAMES);
    print_message(buffer, failure);
    if (failure->diff)
        print_diff(buffer, failure->diff);
    print_rerun(buffer, first->node);
}

static int larger_first(gconstpointer a, gconstpointer b)
{
    return (int)(*(GPtrArray *const *)b)->len - (int)(*(GPtrArray *const *)a)->len;
}

/* Arrays of ResultRow. */
static GPtrArray *group_by_cause(const ResultList *list)
{
    GPtrArray *causes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < list->rows->len; i++) {
        ResultRow *row = list->rows->pdata[i];
        if (!row->node || !row_has_failed(row))
            continue;
        guint64 id = failure_cause(row_failure(row, 0), &(Place){0});
        if (!g_hash_table_contains(by_id, &id)) {
            g_ptr_array_add(causes, g_ptr_array_new());
            g_hash_table_insert(by_id, g_memdup2(&id, sizeof id), causes->pdata[causes->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_id, &id), row);
    }
    g_ptr_array_sort(causes, larger_first);
    return causes;
}

static void print_closing(const ResultList *list, TextBuffer *buffer)
{
    g_autoptr(GPtrArray) files = tree_list_files(buffer->tree);
    g_autoptr(GString) steps = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (file->tally.steps_stale > 0)
            g_string_append_printf(steps, "%s%s", steps->len ? "; " : "", file->file->project);
    }
    if (steps->len > 0)
        print_line(buffer, INK_YELLOW, "stale steps: ", steps->str);
    if (list->fixed + list->broke > 0)
        buffer_line(buffer, INK_PLAIN, "The last edit fixed %u and broke %u.", list->fixed,
                    list->broke);
    summary_print_counts(buffer, list->outcome);
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    guint64 budget = 0;
    read_budget(buffer->options, &budget);
    TextBuffer closing = *buffer;
    g_autoptr(GString) last_lines = closing.text = g_string_new(NULL);
    print_closing(list, &closing);

    gsize start = buffer->text->len;
    guint causes_left = 0, failures_left = 0;
    g_autoptr(GPtrArray) causes = group_by_cause(list);
    for (guint i = 0; i < causes->len; i++) {
        const GPtrArray *rows = causes->pdata[i];
        gsize before = buffer->text->len;
        print_cause(buffer, rows);
        if (buffer->text->len - start + last_lines->len + NOTICE_BYTES <= budget)
            continue;
        g_string_truncate(buffer->text, before);
        causes_left++;
        failures_left += rows->len;
    }
    if (causes_left > 0)
        buffer_line(
            buffer, INK_YELLOW,
            "Left out: %u failure%s of %u cause%s. --reporter-option budget=BYTES allows more.",
            failures_left, text_plural(failures_left), causes_left, text_plural(causes_left));
    g_string_append(buffer->text, last_lines->str);
}

const Reporter brief_reporter = {"brief", "agent", (const char *const[]){"budget", NULL},
                                 .check = check, .print = print};
