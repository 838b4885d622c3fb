/* The resolved options as `perch config` shows them. */
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/options.h"

enum {
    KEY_WIDTH = 16
};

static void add_line(GString *text, const char *key, const char *value, const char *origin)
{
    g_string_append_printf(text, "  %-*s %s  (%s)\n", KEY_WIDTH, key, value, origin);
}

/* Some defaults are worked out while loading, so they are read from the field. */
static char *default_of(const Config *config, const Option *option)
{
    gconstpointer field = G_STRUCT_MEMBER_P(config, option->field);
    if (option->fallback)
        return g_strdup(option->fallback);
    if (option->type == &type_count)
        return g_strdup_printf("%d", *(const int *)field);
    return option->type == &type_path ? g_strdup(*(char *const *)field) : NULL;
}

char *config_describe(const Config *config)
{
    GString *text = g_string_new(NULL);
    for (const Option *const *row = options_all(); *row; row++) {
        const char *key = option_key(*row);
        g_autofree char *fallback = key ? default_of(config, *row) : NULL;
        if (fallback && !config_origin(config, key))
            add_line(text, key, fallback, "default");
        for (guint i = 0; i < config->mentions->len; i++) {
            const Mention *mention = config->mentions->pdata[i];
            if (mention->option == *row)
                add_line(text, key, mention->value, mention->origin);
        }
    }
    return g_string_free(text, FALSE);
}
