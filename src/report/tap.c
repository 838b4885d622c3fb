/* The Test Anything Protocol, version 12 or 13, as Mocha writes it. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "report/reporter_flags.h"

static const char *version_of(const ReportOptions *options)
{
    return reporter_setting(options, "tapVersion", "12");
}

static gboolean check(const ReportOptions *options, GError **error)
{
    const char *version = version_of(options);
    return g_str_equal(version, "12") || g_str_equal(version, "13") ||
           perch_fail(error, PERCH_ERROR_USAGE, "unknown tapVersion \"%.80s\"\nUse 12 or 13.",
                      version);
}

/* A bare # would start a directive, and could turn a failure into a todo. */
static void add_escaped(TextBuffer *buffer, const char *text)
{
    g_autofree char *line = text_line(text);
    for (const char *at = line; *at; at++) {
        if (*at == '#' || *at == '\\')
            g_string_append_c(buffer->text, '\\');
        g_string_append_c(buffer->text, *at);
    }
}

/* Version 12 has no way to quote, and parsers take indented TAP for a subtest. */
static void print_loose(TextBuffer *buffer, const char *text)
{
    static const char tap[] =
        "^\\s*((not )?ok\\b|\\d+\\.\\.\\d|bail out!|tap version|pragma |---|\\.\\.\\.|#)";
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        gboolean is_tap = g_regex_match_simple(tap, *line, G_REGEX_CASELESS, 0);
        buffer_line(buffer, INK_PLAIN, "  %s%s", is_tap ? "> " : "", *line);
    }
}

/* Perl's `prove` reads only a small part of YAML, which has quoted scalars but no `|-`. */
static void print_yaml_field(TextBuffer *buffer, const char *key, const char *text)
{
    g_autoptr(cJSON) scalar = cJSON_CreateString(text);
    g_autofree char *quoted = json_print(scalar);
    buffer_line(buffer, INK_PLAIN, "  %s: %s", key, quoted);
}

static void print_failure(TextBuffer *buffer, const ResultRow *row, gboolean as_yaml)
{
    g_autofree char *messages = row_messages(row);
    g_autofree char *stacks = row->node ? row_stacks(row) : g_strdup("");
    if (as_yaml) {
        buffer_line(buffer, INK_PLAIN, "  ---");
        print_yaml_field(buffer, "message", messages);
        print_yaml_field(buffer, "stack", stacks);
        buffer_line(buffer, INK_PLAIN, "  ...");
    } else {
        print_loose(buffer, messages);
        print_loose(buffer, stacks);
    }
}

static void print_row(TextBuffer *buffer, const ResultRow *row, guint number, gboolean as_yaml)
{
    buffer_add(buffer, INK_PLAIN, "%s %u ", row_has_failed(row) ? "not ok" : "ok", number);
    add_escaped(buffer, row->full_title);
    if (!row_has_failed(row) && !row_has_passed(row)) {
        buffer_add(buffer, INK_PLAIN, " # SKIP ");
        add_escaped(buffer, row->result->note ? row->result->note : "-");
    }
    buffer_end_line(buffer);
    if (row_has_failed(row))
        print_failure(buffer, row, as_yaml);
    for (guint i = 0; row_has_passed(row) && i < row_failure_count(row); i++)
        buffer_line(buffer, INK_PLAIN, "# flaky: attempt %u: %s", i + 1,
                    row_failure(row, i)->message);
    if (row->result->cached)
        buffer_line(buffer, INK_PLAIN, "# reused");
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    gboolean as_yaml = g_str_equal(version_of(buffer->options), "13");
    if (as_yaml)
        buffer_line(buffer, INK_PLAIN, "TAP version 13");
    guint count = 0;
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result)
            print_row(buffer, row, ++count, as_yaml);
    }
    buffer_line(buffer, INK_PLAIN, "# tests %u", list->passed + list->failed);
    buffer_line(buffer, INK_PLAIN, "# pass %u", list->passed);
    buffer_line(buffer, INK_PLAIN, "# fail %u", list->failed);
    buffer_line(buffer, INK_PLAIN, "1..%u", count);
}

static const char *const settings[] = {"tapVersion", NULL};
const Reporter tap_reporter = {"tap", .settings = settings, .check = check, .print = print};
