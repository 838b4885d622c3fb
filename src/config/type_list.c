/* Options that hold a list. A file gives a string or an array; a flag is repeated. */
#include <string.h>

#include "base/error.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/values.h"

enum {
    ID_DIGITS = 16
};

void field_init_strv(gpointer field)
{
    *(GStrv *)field = g_new0(char *, 1);
}

void field_clear_strv(gpointer field)
{
    g_strfreev(*(GStrv *)field);
}

void field_clear_array(gpointer field)
{
    g_ptr_array_unref(*(GPtrArray **)field);
}

gboolean field_add_text(gpointer field, const char *text, const char *dir, GError **error)
{
    strv_take(field, g_strdup(text));
    return TRUE;
}

static gboolean add_words(gpointer field, const char *text, const char *dir, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word; word++) {
        if (*g_strstrip(*word))
            field_add_text(field, *word, dir, error);
    }
    return TRUE;
}

static gboolean add_pair(gpointer field, const OptionValue *given, const cJSON *entry,
                         GError **error)
{
    g_autofree char *value = value_text(entry);
    if (!value)
        return option_value_fail(given, entry, error,
                                 "%s has no text for a value\nGive a string, number or boolean.",
                                 entry->string);
    strv_take(field, g_strconcat(entry->string, "=", value, NULL));
    return TRUE;
}

static gboolean apply_pairs(gpointer field, const OptionValue *given, GError **error)
{
    return cJSON_IsObject(given->value)
               ? field_each_entry(field, given, add_pair, "{\"key\": \"value\"}", error)
               : option_value_each_text(given, given->value, add_words, field, error);
}

const OptionType type_pairs = {apply_pairs, field_init_strv, field_clear_strv};

static gboolean add_path(gpointer field, const char *text, const char *dir, GError **error)
{
    strv_take(field, g_canonicalize_filename(text, dir));
    return TRUE;
}

static gboolean add_module(gpointer field, const char *text, const char *dir, GError **error)
{
    strv_take(field, value_module(text, dir));
    return TRUE;
}

/* As in Mocha, the expression may be written between slashes. */
static gboolean add_regex(gpointer field, const char *text, const char *dir, GError **error)
{
    const char *close = text[0] == '/' ? strrchr(text + 1, '/') : NULL;
    gboolean slashed = close && close > text + 1 && !close[1 + strspn(close + 1, "gimy")];
    g_autofree char *source = slashed ? g_strndup(text + 1, close - text - 1) : g_strdup(text);
    /* Unchecked pattern: the user's own, which is only compiled here. */
    g_autoptr(GRegex) regex =
        g_utf8_validate(source, -1, NULL) ? g_regex_new(source, 0, 0, NULL) : NULL;
    if (!regex)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "\"%.80s\" is not a regular expression\n"
                          "Escape its special characters, or use --fgrep for plain text.",
                          text);
    return field_add_text(field, source, dir, error);
}

static gboolean add_ids(gpointer field, const char *text, const char *dir, GError **error)
{
    g_auto(GStrv) ids = g_strsplit(text, ",", -1);
    for (char **id = ids; *id; id++) {
        g_strstrip(*id);
        if (strspn(*id, "0123456789abcdef") != ID_DIGITS || (*id)[ID_DIGITS] ||
            strspn(*id, "0") == ID_DIGITS)
            return perch_fail(error, PERCH_ERROR_USAGE,
                              "\"%.80s\" is not a test id\n"
                              "Copy one from perch's closing lines, or use --grep for titles.",
                              *id);
        field_add_text(field, *id, dir, error);
    }
    return TRUE;
}

static gboolean add_reporters(gpointer field, const char *text, const char *dir, GError **error)
{
    g_auto(GStrv) reporters = g_strsplit(text, ",", -1);
    for (char **reporter = reporters; *reporter; reporter++) {
        g_auto(GStrv) parts = g_strsplit(g_strstrip(*reporter), "=", 2);
        if (!parts[0] || !*parts[0] || (parts[1] && !*parts[1]))
            return perch_fail(error, PERCH_ERROR_USAGE,
                              "\"%.80s\" lacks a name or a file\nWrite NAME or NAME=FILE.", text);
        g_autofree char *file = parts[1] ? g_canonicalize_filename(parts[1], dir) : NULL;
        g_autofree char *module = *parts[0] == '.' ? g_canonicalize_filename(parts[0], dir) : NULL;
        strv_take(field, g_strjoin("=", module ? module : parts[0], file, NULL));
    }
    return TRUE;
}

static gboolean add_pattern(gpointer field, const char *text, const char *dir, GError **error)
{
    if (text[0] == '!' && text[1] != '(')
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "\"%.80s\" starts with !\nGive the files to leave out as \"ignore\", "
                          "with no !.",
                          text);
    return pattern_list_add(*(GPtrArray **)field, text, dir, error);
}

static gboolean add_joined_patterns(gpointer field, const char *text, const char *dir,
                                    GError **error)
{
    guint depth = 0;
    const char *start = text;
    for (const char *at = text; *at; at++) {
        depth += *at == '{';
        depth -= *at == '}' && depth > 0;
        if (*at != ',' || depth > 0)
            continue;
        g_autofree char *part = g_strstrip(g_strndup(start, at - start));
        if (*part && !pattern_list_add(*(GPtrArray **)field, part, dir, error))
            return FALSE;
        start = at + 1 + strspn(at + 1, " ");
    }
    return !*start || pattern_list_add(*(GPtrArray **)field, start, dir, error);
}

static void init_patterns(gpointer field)
{
    *(GPtrArray **)field = pattern_list_new();
}

#define LIST_TYPE(name, add, init, clear)                                                  \
    static gboolean apply_##name(gpointer field, const OptionValue *given, GError **error) \
    {                                                                                      \
        return option_value_each_text(given, given->value, add, field, error);             \
    }                                                                                      \
    const OptionType type_##name = {apply_##name, init, clear}

LIST_TYPE(texts, field_add_text, field_init_strv, field_clear_strv);
LIST_TYPE(words, add_words, field_init_strv, field_clear_strv);
LIST_TYPE(paths, add_path, field_init_strv, field_clear_strv);
LIST_TYPE(modules, add_module, field_init_strv, field_clear_strv);
LIST_TYPE(regexes, add_regex, field_init_strv, field_clear_strv);
LIST_TYPE(ids, add_ids, field_init_strv, field_clear_strv);
LIST_TYPE(reporters, add_reporters, field_init_strv, field_clear_strv);
LIST_TYPE(patterns, add_pattern, init_patterns, field_clear_array);
LIST_TYPE(joined_patterns, add_joined_patterns, init_patterns, field_clear_array);
