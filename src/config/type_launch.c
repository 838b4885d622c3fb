/* --browser-launch HOW[:STYLE], and the flags that stand for it. */
#include <string.h>

#include "base/text.h"
#include "config/option_types.h"
#include "config/option_value.h"

static const char *const ways[] = {"headless", "open", "manual", "puppeteer", NULL};
static const char *const styles[] = {"classic", "slate", NULL};

static gboolean check(const char *word, const char *const *names, const OptionValue *given,
                      GError **error)
{
    return g_strv_contains(names, word) ||
           option_value_fail(given, given->value, error, "there is no \"%s\"\nDid you mean \"%s\"?",
                             word, text_nearest(word, names));
}

static gboolean store(char **field, const char *way, const char *style, const OptionValue *given,
                      GError **error)
{
    if (!check(way, ways, given, error) || (style && !check(style, styles, given, error)))
        return FALSE;
    g_free(*field);
    *field = g_strjoin(":", strcmp(way, "puppeteer") == 0 ? "headless" : way, style, NULL);
    return TRUE;
}

static gboolean apply_launch(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    g_auto(GStrv) parts = g_strsplit(text && *text ? text : ":", ":", 2);
    return store(field, parts[0], parts[1], given, error);
}

/* The way is the first word of the option's name. */
static gboolean apply_shortcut(gpointer field, const OptionValue *given, GError **error)
{
    if (cJSON_IsFalse(given->value))
        return store(field, "headless", NULL, given, error);
    const char *name = given->option->name, *style = cJSON_GetStringValue(given->value);
    g_autofree char *way = g_strndup(name, strcspn(name, "-"));
    return store(field, way, style && *style ? style : NULL, given, error);
}

static void clear_launch(gpointer field)
{
    g_clear_pointer((char **)field, g_free);
}

const OptionType type_launch = {apply_launch, .clear = clear_launch};
const OptionType type_launch_shortcut = {apply_shortcut};
