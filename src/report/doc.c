/* HTML sections that document the suites, as Mocha writes them. */
#include "report/bodies.h"
#include "report/failures.h"
#include "report/reporter.h"

static int indent_of(guint depth)
{
    return 4 + 4 * (int)depth;
}

static void print_element(TextBuffer *buffer, int indent, const char *open, const char *text,
                          const char *close)
{
    buffer_add(buffer, INK_PLAIN, "%*s%s", indent, "", open);
    buffer_markup(buffer, text);
    buffer_line(buffer, INK_PLAIN, "%s", close);
}

static void open_suite(TextBuffer *buffer, const ResultRow *row)
{
    int indent = indent_of(row->depth);
    buffer_line(buffer, INK_PLAIN, "%*s<section class=\"suite\">", indent, "");
    print_element(buffer, indent + 2, "<h1>", row->title, "</h1>");
    buffer_line(buffer, INK_PLAIN, "%*s<dl>", indent + 2, "");
}

static void close_suite(TextBuffer *buffer, guint depth)
{
    buffer_line(buffer, INK_PLAIN, "%*s</dl>", indent_of(depth) + 2, "");
    buffer_line(buffer, INK_PLAIN, "%*s</section>", indent_of(depth), "");
}

static void print_result(TextBuffer *buffer, const ResultRow *row, Bodies *bodies)
{
    int indent = indent_of(row->depth);
    gboolean failed = row_has_failed(row);
    const char *term = failed ? "<dt class=\"error\">" : "<dt>";
    g_autofree char *body = bodies_find(bodies, row);
    print_element(buffer, indent, term, row->title, "</dt>");
    print_element(buffer, indent, term, row->path, "</dt>");
    print_element(buffer, indent, failed ? "<dd class=\"error\"><pre><code>" : "<dd><pre><code>",
                  body, "</code></pre></dd>");
    for (guint i = 0; i < row_failure_count(row); i++) {
        g_autofree char *headline = failure_headline(row_failure(row, i));
        print_element(buffer, indent,
                      failed ? "<dd class=\"error\">" : "<dd class=\"flaky\">Flaky: ", headline,
                      "</dd>");
    }
    if (row->result->cached)
        print_element(buffer, indent, "<dd class=\"reused\">", "Reused", "</dd>");
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    g_auto(Bodies) bodies = {0};
    guint open = 0;
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        while (open > row->depth)
            close_suite(buffer, --open);
        if (!row->result) {
            open_suite(buffer, row);
            open++;
        } else if (row_has_passed(row) || row_has_failed(row)) {
            print_result(buffer, row, &bodies);
        }
    }
    while (open > 0)
        close_suite(buffer, --open);
}

const Reporter doc_reporter = {"doc", .print = print};
