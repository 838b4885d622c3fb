#include "select/grep.h"

struct Grep {
    GPtrArray *patterns; /* GRegex */
    gboolean invert;
    Hash hash;
};

Grep *grep_new(const Config *config)
{
    if (!*config->grep && !*config->fgrep)
        return NULL;
    Grep *grep = g_new0(Grep, 1);
    grep->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (char **pattern = config->grep; *pattern; pattern++)
        /* Unchecked pattern: the user's own. */
        g_ptr_array_add(grep->patterns, g_regex_new(*pattern, G_REGEX_CASELESS, 0, NULL));
    for (char **text = config->fgrep; *text; text++) {
        g_autofree char *valid = g_utf8_make_valid(*text, -1);
        g_autofree char *pattern = g_regex_escape_string(valid, -1);
        /* Unchecked pattern: it is plain text. */
        g_ptr_array_add(grep->patterns, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    }
    grep->invert = config->invert;
    grep->hash = hash_join_int(
        hash_join_strv(hash_join_strv((Hash){0}, config->grep), config->fgrep), config->invert);
    return grep;
}

void grep_free(Grep *grep)
{
    g_ptr_array_unref(grep->patterns);
    g_free(grep);
}

static gboolean matches(const Grep *grep, const char *title)
{
    for (guint i = 0; i < grep->patterns->len; i++) {
        if (g_regex_match(grep->patterns->pdata[i], title, 0, NULL))
            return TRUE;
    }
    return FALSE;
}

gboolean grep_admits(const Grep *grep, const Node *test)
{
    if (!grep)
        return TRUE;
    g_autofree char *title = node_full_title(test, " "); /* as Mocha joins them */
    return matches(grep, title) != grep->invert;
}

Hash grep_hash(const Grep *grep)
{
    return grep ? grep->hash : (Hash){0};
}
