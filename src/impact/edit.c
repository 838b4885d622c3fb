#include "impact/edit.h"

#include <string.h>

#include "git/hunks.h"

enum {
    SHORTEST_WORD = 4,
    MOST_WORDS = 8,
    LONGEST_LINE = 2000, /* to look for words in */
};

static void clear_change(gpointer change)
{
    g_free(((Change *)change)->declared);
}

void edit_free(Edit *edit)
{
    g_array_unref(edit->hunks);
    g_array_unref(edit->changes);
    g_ptr_array_unref(edit->words);
    g_free(edit);
}

static gboolean is_remark(const char *line)
{
    line += strspn(line, " \t\r");
    return !*line || g_str_has_prefix(line, "//") || g_str_has_prefix(line, "/*") ||
           (*line == '*' && strchr(" /\r", line[1]));
}

static gboolean are_remarks(char *const *lines, guint count)
{
    while (count > 0 && is_remark(lines[count - 1]))
        count--;
    return count == 0;
}

/* The nearest line at or above that starts in the first column opens the declaration. */
static char *find_declared(char *const *lines, guint index)
{
    static const char pattern[] =
        "^(?:(?:export|default|declare|abstract|async|const|let|var|class|enum|function\\*?) )*"
        "(?:(?:module\\.)?exports\\.)?([\\w$]{1,80})";
    while (index > 0 && !g_ascii_isalpha(*lines[index]))
        index--;
    static GRegex *regex;
    regex = regex ? regex : g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_str_has_prefix(lines[index], "import") || !g_regex_match(regex, lines[index], 0, &match))
        return NULL;
    char *name = g_match_info_fetch(match, 1);
    if (!lines[index][0] || g_str_has_prefix(lines[index], name))
        g_clear_pointer(&name, g_free); /* a statement, not a declaration */
    return name;
}

static void add_word(Edit *edit, const char *start, gsize length, const char *after)
{
    g_autofree char *word = g_strstrip(g_strndup(start, length));
    if (edit->words->len < MOST_WORDS && strlen(word) >= SHORTEST_WORD && !strstr(after, word))
        g_ptr_array_add(edit->words, g_steal_pointer(&word));
}

/* Of a template or a string with escapes, each plain piece counts by itself. */
static void add_words(Edit *edit, const char *line, const char *after)
{
    static const char name_bytes[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$";
    char quote = 0;
    for (const char *at = strlen(line) > LONGEST_LINE ? "" : line; *at;) {
        gsize length =
            quote ? strcspn(at, (char[]){quote, '\\', '$', '}', 0}) : strspn(at, name_bytes);
        if (length > 0)
            add_word(edit, at, length, after);
        else if (strchr("'\"`", *at))
            quote = quote ? 0 : *at;
        at += length > 0 ? length : 1U + (*at == '\\' && at[1]);
    }
}

static guint first_difference(const char *a, const char *b)
{
    gsize same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    return (guint)g_utf8_strlen(a, (gssize)MAX(same, strspn(a, " \t"))) + 1;
}

/* Added lines are within whatever holds both of their neighbours. */
static Change change_of(const Hunk *hunk, char *const *before, char *const *after)
{
    guint line = hunk->old_start + 1;
    if (hunk->old_count == 0)
        return (Change){{MAX(line - 1, 1), G_MAXUINT}, {line, 0}};
    const char *other = hunk->new_count > 0 ? after[hunk->new_start] : "";
    Position first = {line, first_difference(before[hunk->old_start], other)};
    return (Change){first, hunk->old_count > 1 ? (Position){line + hunk->old_count - 1, G_MAXUINT}
                                               : first};
}

Edit *edit_new(const char *before, const char *after)
{
    Edit *edit = g_new(Edit, 1);
    *edit = (Edit){hunks_between(before, after), g_array_new(FALSE, FALSE, sizeof(Change)),
                   g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(edit->changes, clear_change);
    g_auto(GStrv) old_lines = g_strsplit(before, "\n", -1), new_lines = g_strsplit(after, "\n", -1);
    for (guint i = 0; *old_lines && i < edit->hunks->len; i++) {
        const Hunk *hunk = &g_array_index(edit->hunks, Hunk, i);
        if (are_remarks(old_lines + hunk->old_start, hunk->old_count) &&
            are_remarks(new_lines + hunk->new_start, hunk->new_count))
            continue;
        Change change = change_of(hunk, old_lines, new_lines);
        change.declared = find_declared(old_lines, change.first.line - 1);
        g_array_append_val(edit->changes, change);
        for (guint j = 0; j < hunk->old_count && edit->words->len < MOST_WORDS; j++)
            add_words(edit, old_lines[hunk->old_start + j], after);
    }
    return edit;
}

guint edit_line_before(const Edit *edit, guint line)
{
    for (guint i = edit->hunks->len; i-- > 0;) {
        const Hunk *hunk = &g_array_index(edit->hunks, Hunk, i);
        if (line <= hunk->new_start)
            continue;
        guint past = line - hunk->new_start;
        return hunk->old_start + (past > hunk->new_count ? past - hunk->new_count + hunk->old_count
                                                         : MIN(past, hunk->old_count));
    }
    return line;
}
