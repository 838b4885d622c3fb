/* GitHub's Markdown, as Mocha writes it, and with the failures that Mocha leaves out. */
#include <string.h>

#include "base/text.h"
#include "report/bodies.h"
#include "report/failures.h"
#include "report/reporter.h"

enum {
    MAX_HEADING = 6
};

/* Some marks are markup anywhere, and some only where they start a block. */
static void add_text(TextBuffer *buffer, const char *text)
{
    g_autofree char *line = g_strstrip(text_line(text));
    const char *after_number = line + strspn(line, "0123456789");
    for (const char *at = line; *at; at++) {
        gboolean starts_block = at == after_number && strchr(at == line ? "-+=" : ".)", *at);
        if (starts_block || strchr("\\`*_[]<>#|~&$", *at))
            g_string_append_c(buffer->text, '\\');
        g_string_append_c(buffer->text, *at);
    }
}

static void add_slug(TextBuffer *buffer, const char *title)
{
    gboolean after_dash = FALSE;
    for (const char *at = title; *at; at++) {
        gboolean is_dash = g_ascii_isspace(*at) || *at == '-';
        if (is_dash ? after_dash : !g_ascii_isalnum(*at) && *at != '_')
            continue;
        g_string_append_c(buffer->text, is_dash ? '-' : g_ascii_tolower(*at));
        after_dash = is_dash;
    }
}

static void print_code(TextBuffer *buffer, const char *language, const char *code)
{
    g_autofree char *plain = text_plain(code);
    g_autoptr(GString) fence = g_string_new("```");
    while (strstr(plain, fence->str))
        g_string_append(fence, "```");
    g_string_append_printf(buffer->text, "\n%s%s\n%s\n%s\n\n", fence->str, language, plain,
                           fence->str);
}

static void print_contents(const ResultList *list, TextBuffer *buffer)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    buffer_line(buffer, INK_PLAIN, "# TOC");
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row->result || !g_hash_table_add(listed, row->full_title))
            continue;
        buffer_add(buffer, INK_PLAIN, "%*s - [", 2 + 2 * (int)row->depth, "");
        add_text(buffer, row->title);
        buffer_add(buffer, INK_PLAIN, "](#");
        add_slug(buffer, row->full_title);
        buffer_line(buffer, INK_PLAIN, ")");
    }
}

static void print_heading(TextBuffer *buffer, const char *title, const char *full_title,
                          guint level)
{
    buffer_add(buffer, INK_PLAIN, "<a name=\"");
    add_slug(buffer, full_title);
    buffer_line(buffer, INK_PLAIN, "\"></a>");
    buffer_repeat(buffer, INK_PLAIN, "#", (int)MIN(level, MAX_HEADING));
    buffer_add(buffer, INK_PLAIN, " ");
    add_text(buffer, title);
    buffer_end_line(buffer);
}

static void print_pass(TextBuffer *buffer, const ResultRow *row, Bodies *bodies)
{
    g_autofree char *body = bodies_find(bodies, row);
    add_text(buffer, row->title);
    buffer_line(buffer, INK_PLAIN, ".%s", row->result->cached ? " (reused)" : "");
    print_code(buffer, "js", body);
    for (guint i = 0; i < row_failure_count(row); i++) {
        g_autofree char *headline = failure_headline(row_failure(row, i));
        buffer_line(buffer, INK_PLAIN, "Flaky: attempt %u failed.", i + 1);
        print_code(buffer, "", headline);
    }
}

static void print_failures(const ResultList *list, TextBuffer *buffer)
{
    buffer_line(buffer, INK_PLAIN, "# Failures");
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (!row_has_failed(row))
            continue;
        g_autofree char *stacks = row_stacks(row);
        add_text(buffer, row->full_title);
        buffer_line(buffer, INK_PLAIN, ".");
        print_code(buffer, "", stacks);
    }
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    g_auto(Bodies) bodies = {0};
    print_contents(list, buffer);
    print_heading(buffer, "", "", 0); /* Mocha's root suite */
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (!row->result)
            print_heading(buffer, row->title, row->full_title, row->depth + 1);
        else if (row_has_passed(row))
            print_pass(buffer, row, &bodies);
    }
    if (list->failed > 0)
        print_failures(list, buffer);
}

const Reporter markdown_reporter = {"markdown", .print = print};
