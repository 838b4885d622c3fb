/* Options that hold one value. */
#include <string.h>

#include "base/text.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/values.h"

/* The value as text, with `true` and `false` read as the flag alone and its --no- form. */
static char *text_of(const OptionValue *given)
{
    if (cJSON_IsBool(given->value))
        return g_strdup(cJSON_IsTrue(given->value) ? given->option->bare : given->option->off);
    return value_text(given->value);
}

static gboolean refuse(const OptionValue *given, const char *wanted, const char *advice,
                       GError **error)
{
    g_autofree char *typed = json_print(given->value);
    return option_value_fail(given, given->value, error, "%.80s is not %s\n%s", typed, wanted,
                             advice);
}

static gboolean apply_switch(gpointer field, const OptionValue *given, GError **error)
{
    if (!cJSON_IsBool(given->value))
        return refuse(given, "true or false", "Write one of them, with no quotes.", error);
    *(gboolean *)field = cJSON_IsTrue(given->value);
    return TRUE;
}

static gboolean apply_count(gpointer field, const OptionValue *given, GError **error)
{
    g_autofree char *text = text_of(given);
    gboolean positive = (given->option->traits & OPTION_POSITIVE) != 0;
    guint64 count = 0;
    if (!text || !g_ascii_string_to_unsigned(text, 10, positive, G_MAXINT, &count, NULL))
        return refuse(given, positive ? "a whole number from 1 up" : "a whole number",
                      "Give one such as 4.", error);
    *(int *)field = (int)count;
    return TRUE;
}

static gboolean apply_duration(gpointer field, const OptionValue *given, GError **error)
{
    g_autofree char *text = text_of(given);
    int ms = text ? value_duration_ms(text) : -1;
    if (ms < 0 && g_strcmp0(given->flag, "-t") == 0)
        return refuse(given, "a time",
                      "As in Mocha, -t is the timeout. To choose tests by title, use --grep.",
                      error);
    if (ms < 0)
        return refuse(given, "a time",
                      "Give milliseconds, such as 5000, or a unit, such as \"5s\".", error);
    *(int *)field = ms;
    return TRUE;
}

static gboolean apply_choice_index(gpointer field, const OptionValue *given, GError **error)
{
    const char *typed = cJSON_GetStringValue(given->value);
    g_auto(GStrv) choices = g_strsplit(given->option->value_name, "|", -1);
    for (int i = 0; choices[i]; i++) {
        if (g_strcmp0(typed, choices[i]) == 0) {
            *(int *)field = i;
            return TRUE;
        }
    }
    g_autofree char *all = g_strjoinv(", ", choices);
    g_autofree char *wanted = g_strconcat("one of ", all, NULL);
    g_autofree char *advice = g_strdup_printf(
        "Did you mean \"%s\"?", text_nearest(typed ? typed : "", (const char *const *)choices));
    return refuse(given, wanted, advice, error);
}

static void store_text(gpointer field, char *text)
{
    g_free(*(char **)field);
    *(char **)field = text;
}

static void clear_text(gpointer field)
{
    store_text(field, NULL);
}

static gboolean apply_text(gpointer field, const OptionValue *given, GError **error)
{
    gboolean is_switch = given->option->bare && cJSON_IsBool(given->value);
    const char *text = cJSON_GetStringValue(given->value);
    if (!is_switch && (!text || !*text))
        return refuse(given, "text", "Give a string that is not empty.", error);
    store_text(field, text_of(given));
    return TRUE;
}

static gboolean apply_choice(gpointer field, const OptionValue *given, GError **error)
{
    int index = 0;
    return apply_choice_index(&index, given, error) && apply_text(field, given, error);
}

static gboolean apply_path(gpointer field, const OptionValue *given, GError **error)
{
    if (!apply_text(field, given, error))
        return FALSE;
    store_text(field, g_canonicalize_filename(*(char **)field, given->dir));
    return TRUE;
}

static gboolean apply_file(gpointer field, const OptionValue *given, GError **error)
{
    char **path = field;
    if (!apply_path(field, given, error))
        return FALSE;
    store_text(field, value_module(*path, given->dir));
    return g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
           option_value_fail(given, given->value, error, "there is no file %s\nCheck the path.",
                             *path);
}

/* A name is one word, so a slash or a dot makes a path. */
static gboolean apply_name_or_path(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    return (text && strpbrk(text, "/.") ? apply_path : apply_text)(field, given, error);
}

static gboolean apply_tsconfig(gpointer field, const OptionValue *given, GError **error)
{
    char **path = field;
    if (!apply_path(field, given, error))
        return FALSE;
    if (g_file_test(*path, G_FILE_TEST_IS_DIR))
        store_text(field, g_build_filename(*path, "tsconfig.json", NULL));
    return g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
           option_value_fail(
               given, given->value, error,
               "%s does not exist\nName a tsconfig file, or the folder that holds one.", *path);
}

static gboolean apply_editor(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    if (!text || !strstr(text, "{file}") || !g_shell_parse_argv(text, NULL, NULL, NULL))
        return refuse(given, "a command with {file} in it",
                      "Write one such as \"code --goto {file}:{line}\".", error);
    return apply_text(field, given, error);
}

const OptionType type_switch = {apply_switch};
const OptionType type_count = {apply_count};
const OptionType type_duration = {apply_duration};
const OptionType type_choice_index = {apply_choice_index};
const OptionType type_choice = {apply_choice, .clear = clear_text};
const OptionType type_text = {apply_text, .clear = clear_text};
const OptionType type_path = {apply_path, .clear = clear_text};
const OptionType type_file = {apply_file, .clear = clear_text};
const OptionType type_name_or_path = {apply_name_or_path, .clear = clear_text};
const OptionType type_tsconfig = {apply_tsconfig, .clear = clear_text};
const OptionType type_editor = {apply_editor, .clear = clear_text};
