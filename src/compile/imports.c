#include "compile/imports.h"

#include <string.h>

/* What stands before the specifier's opening quote. */
static const struct Opening {
    const char *text;
    gboolean is_require;
    gboolean needs_token; /* a string that ends in this word looks the same */
} openings[] = {
    {"from", FALSE, TRUE},
    {"import", FALSE, TRUE},
    {"import(", FALSE, FALSE},
    {"require(", TRUE, FALSE},
};

static const struct Opening *opening_before(const char *code, const char *quote)
{
    for (gsize i = 0; i < G_N_ELEMENTS(openings); i++) {
        gsize length = strlen(openings[i].text);
        if ((gsize)(quote - code) < length || memcmp(quote - length, openings[i].text, length) != 0)
            continue;
        const char *start = quote - length;
        gboolean is_spread = start - code >= 3 && memcmp(start - 3, "...", 3) == 0;
        if (start == code || is_spread || !(g_ascii_isalnum(start[-1]) || strchr("_$.", start[-1])))
            return &openings[i];
    }
    return NULL;
}

static Position advance(Position position, const char *from, const char *to)
{
    for (; from < to; from = g_utf8_next_char(from)) {
        if (*from == '\n')
            position = (Position){position.line + 1, 1};
        else
            position.column += g_utf8_get_char(from) > 0xffff ? 2 : 1;
    }
    return position;
}

void imports_scan(const char *code, const SourceMap *map, GArray *imports)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Position position = {1, 1};
    const char *counted = code;
    for (const char *quote = strchr(code, '"'); quote; quote = strchr(quote + 1, '"')) {
        const struct Opening *opening = opening_before(code, quote);
        gsize length = opening ? strcspn(quote + 1, "\"\\\n") : 0;
        if (length == 0 || quote[1 + length] != '"' || quote[2 + length] == '+')
            continue;
        position = advance(position, counted, quote);
        counted = quote;
        if (opening->needs_token && !source_map_has_token(map, position))
            continue;
        if (!g_hash_table_add(
                seen, g_strdup_printf("%d%.*s", opening->is_require, (int)length, quote + 1)))
            continue;
        Import import = {g_strndup(quote + 1, length), opening->is_require,
                         source_map_to_source(map, position)};
        g_array_append_val(imports, import);
    }
}
