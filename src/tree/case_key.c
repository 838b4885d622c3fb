#include "tree/case_key.h"

#include <string.h>

#include "base/path.h"

enum {
    KEY_MAX_UNITS = 1024, /* of UTF-16 */
    KEY_KEPT_UNITS = 1006,
};

GRegex *case_id_pattern(char *const *codes)
{
    if (!*codes)
        return NULL;
    g_autoptr(GString) pattern = g_string_new("(?<![\\p{L}\\p{N}])(?:@|(?<!@))(");
    for (char *const *code = codes; *code; code++) {
        g_autofree char *literal = g_regex_escape_string(*code, -1);
        g_string_append_printf(pattern, "%s%s", code == codes ? "" : "|", literal);
    }
    g_string_append(pattern, ")[-_]([0-9]+)(?![\\p{L}\\p{N}])");
    /* Unchecked pattern: plain words, and one run of digits after them. */
    return g_regex_new(pattern->str, 0, 0, NULL);
}

static gboolean is_blank(gunichar c)
{
    return g_unichar_isspace(c) || g_unichar_iscntrl(c) || c == 0xFEFF;
}

static gboolean is_separator(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return c && (g_unichar_isspace(c) || g_utf8_strchr(",;:|_-–—", -1, c));
}

/* A stretch of a text. */
typedef struct {
    const char *from, *to;
} Span;

static Span with_separators(const char *text, Span span)
{
    while (span.from > text && is_separator(g_utf8_prev_char(span.from)))
        span.from = g_utf8_prev_char(span.from);
    while (is_separator(span.to))
        span.to = g_utf8_next_char(span.to);
    return span;
}

static char *cut_out(const char *text, Span id)
{
    Span gap = with_separators(text, id);
    while (gap.from > text &&
           ((gap.from[-1] == '[' && *gap.to == ']') || (gap.from[-1] == '(' && *gap.to == ')'))) {
        id = (Span){gap.from - 1, gap.to + 1};
        gap = with_separators(text, id);
    }
    GString *rest = g_string_new_len(text, gap.from - text);
    if (gap.from > text && *gap.to && !strchr("[(", gap.from[-1]) && !strchr("])", *gap.to)) {
        Span kept = gap.from < id.from ? (Span){gap.from, id.from} : (Span){id.to, gap.to};
        g_string_append_len(rest, kept.from, kept.to - kept.from);
    }
    return g_string_free(g_string_append(rest, gap.to), FALSE);
}

static char *take_ids(const char *segment, const GRegex *pattern, GPtrArray *ids)
{
    char *text = g_strdup(segment);
    while (pattern) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, text, 0, &match))
            break;
        g_autofree char *id = g_match_info_expand_references(match, "\\1-\\2", NULL);
        if (!g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL))
            g_ptr_array_add(ids, g_steal_pointer(&id));
        int from = 0, to = 0;
        g_match_info_fetch_pos(match, 0, &from, &to);
        g_autofree char *before = text;
        text = cut_out(before, (Span){before + from, before + to});
    }
    return text;
}

static char *tidy(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFC);
    GString *part = g_string_new(NULL);
    gboolean owes_space = FALSE;
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!is_blank(c))
            g_string_append_unichar(owes_space ? g_string_append_c(part, ' ') : part, c);
        owes_space = is_blank(c) && part->len > 0;
    }
    return g_string_free(part, FALSE);
}

/* The bytes of the longest start of text that has at most this many UTF-16 units. */
static gsize bytes_within(const char *text, int units)
{
    const char *at = text;
    while (*at && (units -= g_utf8_get_char(at) > 0xFFFF ? 2 : 1) >= 0)
        at = g_utf8_next_char(at);
    return (gsize)(at - text);
}

char *case_key_normalize(const char *text)
{
    g_autofree char *key = tidy(text);
    if (!key[bytes_within(key, KEY_MAX_UNITS)])
        return g_steal_pointer(&key);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    key[bytes_within(key, KEY_KEPT_UNITS)] = '\0';
    return g_strdup_printf("%s #%.16s", g_strchomp(key), digest);
}

/* JavaScript's text.replace(tag, value), in which `$` patterns of value are expanded. */
static void fill_tag(GString *text, const char *tag, const char *value)
{
    const char *found = strstr(text->str, tag);
    if (!found)
        return;
    g_autofree char *before = g_strndup(text->str, (gsize)(found - text->str));
    g_autofree char *after = g_strdup(found + strlen(tag));
    static const char marks[] = "$&`'";
    const char *meanings[] = {"$", tag, before, after};
    g_string_assign(text, before);
    for (const char *at = value; *at; at++) {
        const char *mark = at[0] == '$' && at[1] ? strchr(marks, at[1]) : NULL;
        if (mark) {
            g_string_append(text, meanings[mark - marks]);
            at++;
        } else {
            g_string_append_c(text, *at);
        }
    }
    g_string_append(text, after);
}

/* Probara names a Jest test as jest-junit's default template does, quirks included. */
static GStrv jest_segments(const Node *node)
{
    const char *project = node_file(node)->file->project;
    g_autofree char *suites = node->parent->file ? NULL : node_full_title(node->parent, " ");
    g_autoptr(GString) name = g_string_new("{classname} {title}");
    fill_tag(name, "{classname}", suites ? suites : "");
    fill_tag(name, "{title}", node->title);
    fill_tag(name, "{displayName}", *project ? project : "undefined");
    return g_strsplit(g_strstrip(name->str), " › ", -1);
}

static GStrv segments_of(const Node *node, const CaseStyle *style)
{
    if (style->is_jest)
        return jest_segments(node);
    g_autofree char *name = node_full_title(node, " > ");
    return g_strsplit(name, " > ", -1);
}

static GStrv titles_without_ids(char *const *segments, const GRegex *pattern, GPtrArray *ids)
{
    g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
    for (char *const *segment = segments; *segment; segment++) {
        g_autofree char *rest = take_ids(*segment, pattern, ids), *title = tidy(rest);
        if (*title)
            g_strv_builder_add(titles, title);
    }
    return g_strv_builder_end(titles);
}

CaseName case_name_of(const Node *node, const CaseStyle *style)
{
    g_auto(GStrv) segments = segments_of(node, style);
    GPtrArray *ids = g_ptr_array_new();
    GStrv titles = titles_without_ids(segments, style->ids, ids);
    if (!*titles) { /* a name of ids alone stays whole */
        g_strfreev(titles);
        titles = titles_without_ids(segments, NULL, ids);
    }
    g_ptr_array_add(ids, NULL);

    g_autofree char *file =
        style->root ? path_relative(node_file(node)->file->path, style->root) : NULL;
    g_autofree char *name = g_strjoinv(" > ", titles);
    g_autofree char *key = g_strconcat(file ? file : "", file && *name ? " > " : "", name, NULL);
    return (CaseName){case_key_normalize(key), titles, (GStrv)g_ptr_array_free(ids, FALSE)};
}

void case_name_clear(CaseName *name)
{
    g_free(name->key);
    g_strfreev(name->titles);
    g_strfreev(name->ids);
}
