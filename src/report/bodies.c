#include "report/bodies.h"

#include <string.h>

#include "base/text.h"

enum {
    MAX_DEPTH = 200 /* of brackets; the scan recurses */
};

void bodies_clear(Bodies *bodies)
{
    g_clear_pointer(&bodies->source, g_free);
}

static const char *skip_token(const char *at, char before, int depth);

/* Returns the first of stops that lies outside brackets, strings and comments, or the end. */
static const char *scan_to(const char *at, const char *stops, int depth)
{
    char before = '(';
    while (*at && !strchr(stops, *at)) {
        gboolean is_blank = g_ascii_isspace(*at) || (*at == '/' && (at[1] == '/' || at[1] == '*'));
        at = skip_token(at, before, depth);
        before = is_blank ? before : at[-1];
    }
    return at;
}

static const char *step(const char *at)
{
    return *at ? at + 1 : at;
}

/* A string, template or regular expression. Only a template goes on past its line. */
static const char *skip_quoted(const char *at, int depth)
{
    char quote = *at++;
    gboolean in_class = FALSE;
    for (; *at && (*at != quote || in_class) && (*at != '\n' || quote == '`'); at = step(at)) {
        if (*at == '\\')
            at++;
        else if (quote == '`' && g_str_has_prefix(at, "${"))
            at = scan_to(at + 2, "}", depth + 1);
        else if (quote == '/' && (*at == '[' || *at == ']'))
            in_class = *at == '[';
    }
    return step(at);
}

static const char *skip_token(const char *at, char before, int depth)
{
    if (depth > MAX_DEPTH)
        return at + strlen(at);
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (strchr("'\"`", *at) || (*at == '/' && strchr("(,=:[!&|?{;>", before)))
        return skip_quoted(at, depth);
    return strchr("([{", *at) ? step(scan_to(at + 1, ")]}", depth + 1)) : at + 1;
}

static char *dedent(const char *start, const char *end)
{
    g_autofree char *text = g_strndup(start, end - start);
    g_autofree char *plain = text_plain(text);
    const char *first = plain + strspn(plain, "\n");
    gsize indent = first > plain ? strspn(first, " \t") : 0;
    g_auto(GStrv) lines = g_strsplit(first, "\n", -1);
    GString *body = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append_printf(body, "%s\n", *line + MIN(indent, strspn(*line, " \t")));
    return g_strstrip(g_string_free(body, FALSE));
}

/* NULL unless the argument from start to end is a function. */
static char *body_of_argument(const char *start, const char *end)
{
    start += strspn(start, " \t\r\n");
    gboolean is_plain =
        g_str_has_prefix(start, "function") || g_str_has_prefix(start, "async function");
    const char *at = scan_to(start, is_plain ? "{" : "=,)", 0);
    if (at >= end || (!is_plain && at[1] != '>'))
        return NULL;
    if (!is_plain)
        at += 2 + strspn(at + 2, " \t\r\n");
    return *at == '{' ? dedent(at + 1, scan_to(at + 1, "}", 0)) : dedent(at, end);
}

/* The call may be the second of two, as in `it.each(rows)(title, function)`. */
static char *body_of_call(const char *at)
{
    for (at = scan_to(at, "(\n", 0); *at == '(' || *at == ',';) {
        const char *end = scan_to(at + 1, ",)", 0);
        char *body = body_of_argument(at + 1, end);
        if (body)
            return body;
        at = *end == ')' && end[1] == '(' ? end + 1 : end;
    }
    return g_strdup("");
}

char *bodies_find(Bodies *bodies, const ResultRow *row)
{
    if (!row_is_test(row) || !row->node->line)
        return g_strdup("");
    if (g_strcmp0(bodies->path, row->path) != 0) {
        bodies_clear(bodies);
        bodies->path = row->path;
        g_file_get_contents(row->path, &bodies->source, NULL, NULL);
    }
    const char *at = bodies->source ? bodies->source : "";
    for (guint line = 1; *at && line < row->node->line; line++)
        at = step(strchrnul(at, '\n'));
    for (guint column = 1; *at && *at != '\n' && column < row->node->column; column++)
        at = g_utf8_find_next_char(at, NULL);
    return body_of_call(at);
}
