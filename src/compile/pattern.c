#include "compile/pattern.h"

#include <string.h>

GMatchInfo *pattern_match(const char *pattern, const char *text)
{
    static GMutex lock;
    static GHashTable *compiled;
    g_mutex_lock(&lock);
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        /* Unchecked pattern: it is checked where it is written. */
        regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    g_mutex_unlock(&lock);
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

gboolean pattern_finds(const char *pattern, const char *text)
{
    /* Unchecked pattern: it is checked where it is written. */
    g_autoptr(GMatchInfo) match = pattern_match(pattern, text);
    return g_match_info_matches(match);
}

static gboolean is_in_name(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$';
}

const char *pattern_find_word(const char *text, const char *name)
{
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return at;
    }
    return NULL;
}
