#include "base/glob_syntax.h"

#include <string.h>

/* Each !(...) repeats what follows it, so a short pattern can stand for a huge expression. */
enum {
    MAX_REGEX_BYTES = 32 * 1024
};

/* Steps over one byte, or a backslash and the byte after it. */
static const char *step(const char *at)
{
    return at + (at[0] == '\\' && at[1] ? 2 : 1);
}

/* The next `separator` or `close` at this level of nesting, or NULL when neither comes. */
static const char *part_end(const char *at, char open, char separator, char close)
{
    for (guint depth = 0; *at; at = step(at)) {
        if (depth == 0 && (*at == separator || *at == close))
            return at;
        depth += *at == open;
        depth -= *at == close;
    }
    return NULL;
}

/* The closing brace, if `at` opens a list of two or more. */
static const char *braces_end(const char *at)
{
    const char *comma = *at == '{' ? part_end(at + 1, '{', ',', '}') : NULL;
    return comma && *comma == ',' ? part_end(comma, '{', '}', '}') : NULL;
}

gboolean glob_expand_braces(const char *pattern, guint limit, GPtrArray *patterns)
{
    const char *open = pattern;
    while (*open && !braces_end(open))
        open = step(open);
    if (!*open) {
        g_ptr_array_add(patterns, g_strdup(pattern));
        return patterns->len <= limit;
    }

    const char *close = braces_end(open);
    for (const char *part = open + 1; part <= close;) {
        const char *end = part_end(part, '{', ',', '}');
        g_autofree char *one = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                               (int)(end - part), part, close + 1);
        if (!glob_expand_braces(one, limit, patterns))
            return FALSE;
        part = end + 1;
    }
    return TRUE;
}

/* The closing parenthesis, if `at` starts @(a|b) or one of its kin. */
static const char *group_end(const char *at)
{
    return strchr("@?*+!", *at) && at[1] == '(' ? part_end(at + 2, '(', ')', ')') : NULL;
}

/* The end of [:alpha:] or its like, if one starts here. */
static const char *named_class_end(const char *at)
{
    if (at[0] != '[' || at[1] != ':')
        return NULL;
    for (at += 2; g_ascii_islower(*at);)
        at++;
    return at[0] == ':' && at[1] == ']' ? at + 2 : NULL;
}

/* The closing bracket, if `at` starts a class. A bracket that comes first is a member. */
static const char *class_end(const char *at)
{
    if (*at++ != '[')
        return NULL;
    at += *at == '!' || *at == '^';
    at += *at == ']';
    while (*at && *at != ']')
        at = named_class_end(at) ? named_class_end(at) : step(at);
    return *at ? at : NULL;
}

char *glob_name_literal(const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = name; *at; at = step(at)) {
        if (*at == '*' || *at == '?' || group_end(at) || class_end(at))
            return NULL;
        g_string_append_c(text, step(at)[-1]);
    }
    return g_strdup(text->str);
}

static void add_literal(GString *regex, char byte)
{
    if (g_ascii_ispunct(byte))
        g_string_append_c(regex, '\\');
    g_string_append_c(regex, byte);
}

static void add_class(GString *regex, const char *at, const char *end)
{
    gboolean negated = *at == '!' || *at == '^';
    g_string_append(regex, negated ? "[^" : "[");
    for (at += negated; at < end;) {
        const char *named = named_class_end(at);
        if (named)
            g_string_append_len(regex, at, named - at);
        else if (*at == '-')
            g_string_append_c(regex, '-');
        else
            add_literal(regex, step(at)[-1]);
        at = named ? named : step(at);
    }
    g_string_append_c(regex, ']');
}

static void add_sequence(GString *regex, const char *text, const char *after);

/* rest is the glob that follows the group, to the end of the name. */
static void add_group(GString *regex, const char *at, const char *end, const char *rest)
{
    char kind = *at;
    g_string_append(regex, kind == '!' ? "(?!(?:" : "(?:");
    for (const char *part = at + 2; part <= end;) {
        const char *stop = part_end(part, '(', '|', ')');
        g_autofree char *choice = g_strndup(part, stop - part);
        add_sequence(regex, choice, rest);
        g_string_append_c(regex, stop == end ? ')' : '|');
        part = stop + 1;
    }
    if (kind == '!') {
        add_sequence(regex, rest, "");
        g_string_append(regex, "\\z).*");
    } else if (kind != '@') {
        g_string_append_c(regex, kind);
    }
}

static void add_sequence(GString *regex, const char *text, const char *after)
{
    for (const char *at = text; *at && regex->len < MAX_REGEX_BYTES;) {
        const char *group = group_end(at);
        const char *class = class_end(at);
        const char *end = group ? group : class;
        if (group) {
            g_autofree char *rest = g_strconcat(group + 1, after, NULL);
            add_group(regex, at, group, rest);
        } else if (class) {
            add_class(regex, at + 1, class);
        } else if (*at == '*' || *at == '?') {
            g_string_append(regex, *at == '*' ? ".*" : ".");
        } else {
            add_literal(regex, step(at)[-1]);
        }
        at = end ? end + 1 : step(at);
    }
}

GRegex *glob_name_regex(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autoptr(GString) regex = g_string_new(NULL);
    add_sequence(regex, valid, "");
    if (regex->len >= MAX_REGEX_BYTES)
        return NULL;
    g_string_append(regex, "\\z");
    /* Unchecked pattern: it is matched against one name in a path, of 255 bytes at most. */
    return g_regex_new(regex->str, G_REGEX_ANCHORED | G_REGEX_DOTALL, 0, NULL);
}
