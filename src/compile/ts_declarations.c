#include "compile/ts_declarations.h"

#include <string.h>

#include "compile/pattern.h"

static void add(GHashTable *names, char *name, NameKinds bits)
{
    bits |= GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
    g_hash_table_insert(names, name, GUINT_TO_POINTER(bits));
}

/* The patterns take a hundred times as long as this, and few files have one. */
static gboolean may_have_const_enum(const char *text)
{
    for (const char *at = strstr(text, "enum"); at; at = strstr(at + 1, "enum")) {
        const char *end = at;
        while (end > text && g_ascii_isspace(end[-1]))
            end--;
        if (end - text >= 5 && strncmp(end - 5, "const", 5) == 0)
            return TRUE;
    }
    return FALSE;
}

GHashTable *declarations_scan_enums(const char *path, const char *text)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!may_have_const_enum(text))
        return names;
    gboolean is_ambient = pattern_finds("\\.d\\.[cm]?ts$", path) ||
                          pattern_finds("\\bdeclare\\s+(?:global|namespace|module)\\b", text);
    PATTERN_EACH (match, "\\b(declare\\s+)?const\\s+enum\\s+([\\w$]+)", text) {
        g_autofree char *declare = g_match_info_fetch(match, 1);
        add(names, g_match_info_fetch(match, 2),
            is_ambient || *declare ? DECLARED_AMBIENT_ENUM : DECLARED_CONST_ENUM | DECLARED_VALUE);
    }
    return names;
}

GHashTable *declarations_scan(const char *path, const char *text)
{
    static const char *const pattern =
        "(?:^|\\bexport\\s+)(default\\s+)?(?:declare\\s+(?=interface|type))?(?:abstract\\s+|"
        "async\\s+)?"
        "(?:(interface|type)|class|const(?!\\s+enum)|let|var|function\\*?|enum)\\s+([\\w$]+)";
    GHashTable *names = declarations_scan_enums(path, text);
    PATTERN_EACH (match, pattern, text) {
        g_autofree char *is_default = g_match_info_fetch(match, 1);
        g_autofree char *is_type = g_match_info_fetch(match, 2);
        add(names, g_match_info_fetch(match, 3), *is_type ? DECLARED_TYPE : DECLARED_VALUE);
        if (*is_default && *is_type)
            add(names, g_strdup("default"), DECLARED_TYPE);
    }
    return names;
}

gboolean declarations_need_module(const char *text)
{
    /* An unindented line that awaits before it opens a function. */
    static const char *const awaits = "^(?![\\s/*])(?:(?!\\basync\\b)[^\\v'\"`])*?\\bawait\\s";
    return (strstr(text, "import.meta") &&
            pattern_finds("^(?!\\h*(?:\\*|//)).*\\bimport\\.meta\\b", text)) ||
           (strstr(text, "await") && pattern_finds(awaits, text));
}

gboolean declarations_use_commonjs(const char *text)
{
    static const char *const commonjs =
        "\\b(?:require\\s*[(.]|__dirname\\b|__filename\\b|module\\.exports\\b|export\\s*=)";
    return pattern_finds(commonjs, text);
}
