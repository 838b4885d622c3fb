#include "base/text.h"

#include <string.h>

enum {
    ESCAPE = 0x1b,
    LONGEST_WORD = 64
};

/* Returns what follows the escape sequence at text, by the grammar of ECMA-48. A string sequence
 * that is never closed ends with its line, so that it cannot hide the rest. */
static const char *skip_escape(const char *text)
{
    const char *at = text + 1;
    if (*at == '[') {
        for (at++; *at >= ' ' && *at <= '?';)
            at++;
        return *at >= '@' && *at <= '~' ? at + 1 : at;
    }
    if (*at && strchr("]PX^_", *at)) {
        at += strcspn(at, "\a\033\n");
        return *at == '\a' ? at + 1 : at;
    }
    while (*at >= ' ' && *at <= '/')
        at++;
    return *at >= '0' && *at <= '~' ? at + 1 : at;
}

char *text_plain(const char *text)
{
    char *plain = g_utf8_make_valid(text, -1);
    char *out = plain;
    for (const char *at = plain; *at;) {
        if (*at == ESCAPE) {
            at = skip_escape(at);
            continue;
        }
        const char *next = g_utf8_next_char(at);
        if (*at == '\n' || *at == '\t' || !g_unichar_iscntrl(g_utf8_get_char(at))) {
            while (at < next)
                *out++ = *at++;
        }
        at = next;
    }
    *out = '\0';
    return plain;
}

char *text_line(const char *text)
{
    return g_strdelimit(text_plain(text), "\n\t", ' ');
}

/* Levenshtein's distance, ignoring case, between the starts of the two words. */
static guint edit_distance(const char *a, const char *b)
{
    gsize a_length = strnlen(a, LONGEST_WORD), b_length = strnlen(b, LONGEST_WORD);
    guint row[LONGEST_WORD + 1];
    for (guint j = 0; j <= LONGEST_WORD; j++)
        row[j] = j;
    for (gsize i = 0; i < a_length; i++) {
        guint diagonal = row[0]++;
        for (gsize j = 0; j < b_length; j++) {
            guint replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

const char *text_nearest(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    guint least = G_MAXUINT;
    for (; *names; names++) {
        guint distance = edit_distance(word, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

gsize text_mark_length(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", TEXT_MARK_BYTES) == 0 ? TEXT_MARK_BYTES : 0;
}

const char *text_plural(guint count)
{
    return count == 1 ? "" : "s";
}
