/* Options that have a syntax of their own, or set more than their own field. */
#include <string.h>

#include "base/text.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/values.h"

enum {
    FULL_PERCENT = 100
};

static const char *const measures[] = {"lines", "branches", "functions", "statements", NULL};

static gboolean apply_opposite(gpointer field, const OptionValue *given, GError **error)
{
    gboolean is_on = FALSE;
    if (!type_switch.apply(&is_on, given, error))
        return FALSE;
    *(gboolean *)field = !is_on;
    return TRUE;
}

static gboolean apply_strict_check(gpointer field, const OptionValue *given, GError **error)
{
    if (!type_switch.apply(field, given, error))
        return FALSE;
    if (!config_origin(given->config, "transpileOnly"))
        given->config->type_check |= *(gboolean *)field;
    return TRUE;
}

/* Drawn once, so that reading the config again does not change the order. Jest takes no more than
 * 31 bits. */
static guint32 random_seed(void)
{
    static gsize seed;
    if (g_once_init_enter(&seed)) {
        const char *bazels = g_getenv("TEST_RANDOM_SEED");
        guint64 drawn = g_random_int_range(1, G_MAXINT32);
        (void)g_ascii_string_to_unsigned(bazels ? bazels : "", 10, 1, G_MAXINT32, &drawn, NULL);
        g_once_init_leave(&seed, drawn);
    }
    return (guint32)seed;
}

static gboolean apply_shuffle(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    int seed = (int)random_seed();
    gboolean gives_seed = !cJSON_IsBool(given->value) && g_strcmp0(text, given->option->bare) != 0;
    if (gives_seed && !type_count.apply(&seed, given, error))
        return FALSE;
    *(gboolean *)field = !cJSON_IsFalse(given->value);
    given->config->seed = (guint32)seed;
    return TRUE;
}

static void clear_compiler_options(gpointer field)
{
    g_clear_pointer((cJSON **)field, cJSON_Delete);
}

static gboolean apply_compiler_options(gpointer field, const OptionValue *given, GError **error)
{
    if (!cJSON_IsObject(given->value))
        return type_tsconfig.apply((gpointer)&given->config->project, given, error);
    const cJSON *inner = json_get(given->value, "compilerOptions");
    clear_compiler_options(field);
    *(cJSON **)field = cJSON_Duplicate(cJSON_IsObject(inner) ? inner : given->value, TRUE);
    return TRUE;
}

/* measure is NULL for all four. */
static gboolean set_threshold(double *thresholds, const char *measure, const char *amount,
                              const OptionValue *given, GError **error)
{
    char *end = NULL;
    double percent = g_ascii_strtod(amount ? amount : "", &end);
    if (!amount || !g_ascii_isdigit(*amount) || *end || percent > FULL_PERCENT)
        return option_value_fail(given, given->value, error,
                                 "a threshold is a number from 0 to 100\n"
                                 "Give one such as 80, or several such as lines=80,branches=70.");
    if (measure && !g_strv_contains(measures, measure))
        return option_value_fail(given, given->value, error,
                                 "coverage has no \"%.80s\"\nDid you mean \"%s\"?", measure,
                                 text_nearest(measure, measures));
    for (guint i = 0; measures[i]; i++) {
        if (!measure || g_str_equal(measure, measures[i]))
            thresholds[i] = percent;
    }
    return TRUE;
}

static gboolean add_threshold(gpointer field, const OptionValue *given, const cJSON *entry,
                              GError **error)
{
    g_autofree char *amount = value_text(entry);
    return set_threshold(field, entry->string, amount, given, error);
}

static gboolean apply_thresholds(gpointer field, const OptionValue *given, GError **error)
{
    if (cJSON_IsObject(given->value))
        return field_each_entry(field, given, add_threshold, "{\"lines\": 80}", error);
    g_autofree char *text = value_text(given->value);
    g_auto(GStrv) parts = g_strsplit(text && *text ? text : " ", ",", -1);
    for (char **part = parts; *part; part++) {
        char *equals = strchr(g_strstrip(*part), '=');
        if (equals)
            *equals = '\0';
        if (!set_threshold(field, equals ? *part : NULL, equals ? equals + 1 : *part, given, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_node_option(gpointer args, const char *text, const char *dir, GError **error)
{
    strv_take(args, g_strconcat("--", text + strspn(text, "-"), NULL));
    return TRUE;
}

static gboolean apply_node_options(gpointer field, const OptionValue *given, GError **error)
{
    return option_value_each_text(given, given->value, add_node_option, field, error);
}

const OptionType type_opposite = {apply_opposite};
const OptionType type_strict_check = {apply_strict_check};
const OptionType type_shuffle = {apply_shuffle};
const OptionType type_compiler_options = {apply_compiler_options, .clear = clear_compiler_options};
const OptionType type_thresholds = {apply_thresholds};
const OptionType type_node_options = {apply_node_options};

static const char *const launch_ways[] = {"headless", "open", "manual", "puppeteer", NULL};
static const char *const launch_styles[] = {"classic", "slate", NULL};

static gboolean check_launch_word(const char *word, const char *const *names,
                                  const OptionValue *given, GError **error)
{
    return g_strv_contains(names, word) ||
           option_value_fail(given, given->value, error, "there is no \"%s\"\nDid you mean \"%s\"?",
                             word, text_nearest(word, names));
}

static gboolean store_launch(char **field, const char *way, const char *style,
                             const OptionValue *given, GError **error)
{
    if (!check_launch_word(way, launch_ways, given, error) ||
        (style && !check_launch_word(style, launch_styles, given, error)))
        return FALSE;
    g_free(*field);
    *field = g_strjoin(":", strcmp(way, "puppeteer") == 0 ? "headless" : way, style, NULL);
    return TRUE;
}

static gboolean apply_launch(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    g_auto(GStrv) parts = g_strsplit(text && *text ? text : ":", ":", 2);
    return store_launch(field, parts[0], parts[1], given, error);
}

/* The way is the first word of the option's name. */
static gboolean apply_shortcut(gpointer field, const OptionValue *given, GError **error)
{
    if (cJSON_IsFalse(given->value))
        return store_launch(field, "headless", NULL, given, error);
    const char *name = given->option->name, *style = cJSON_GetStringValue(given->value);
    g_autofree char *way = g_strndup(name, strcspn(name, "-"));
    return store_launch(field, way, style && *style ? style : NULL, given, error);
}

static void clear_launch(gpointer field)
{
    g_clear_pointer((char **)field, g_free);
}

const OptionType type_launch = {apply_launch, .clear = clear_launch};
const OptionType type_launch_shortcut = {apply_shortcut};

static gboolean apply_shard(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", "/", 2);
    guint64 index = 0, total = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &total, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, total, &index, NULL)) {
        return option_value_fail(
            given, given->value, error,
            "expected I/N, with I from 1 to N\nThe first of three shards is 1/3.");
    }
    *(Shard *)field = (Shard){(int)index, (int)total};
    return TRUE;
}

const OptionType type_shard = {apply_shard};
