#include "config/option_value.h"

#include "base/error.h"
#include "config/values.h"

static gpointer field_of(Config *config, const Option *option)
{
    return G_STRUCT_MEMBER_P(config, option->field);
}

static void mention_free(gpointer data)
{
    Mention *mention = data;
    g_free(mention->value);
    g_free(mention->origin);
    g_free(mention);
}

const char *config_origin(const Config *config, const char *key)
{
    for (guint i = config->mentions->len; i-- > 0;) {
        const Mention *mention = config->mentions->pdata[i];
        if (g_str_equal(option_key(mention->option), key))
            return mention->origin;
    }
    return NULL;
}

static void forget_mentions(Config *config, const Option *option)
{
    for (guint i = config->mentions->len; i-- > 0;) {
        if (((const Mention *)config->mentions->pdata[i])->option == option)
            g_ptr_array_remove_index(config->mentions, i);
    }
}

void option_values_init(Config *config)
{
    config->mentions = g_ptr_array_new_with_free_func(mention_free);
    for (const Option *const *row = options_all(); *row; row++) {
        const Option *option = *row;
        if (option->type && option->type->init)
            option->type->init(field_of(config, option));
        if (!option->type || !option->fallback)
            continue;
        g_autoptr(cJSON) value = option->value_name ? cJSON_CreateString(option->fallback)
                                                    : cJSON_Parse(option->fallback);
        OptionValue given = {option, value, .flag = option->name};
        if (!option->type->apply(field_of(config, option), &given, NULL))
            g_error("the default of --%s is not valid", option->name);
    }
}

void option_values_clear(Config *config)
{
    g_ptr_array_unref(config->mentions);
    for (const Option *const *row = options_all(); *row; row++) {
        if ((*row)->type && (*row)->type->clear)
            (*row)->type->clear(field_of(config, *row));
    }
}

gboolean option_value_fail(const OptionValue *given, const cJSON *at, GError **error,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    if (given->flag)
        return perch_fail(error, PERCH_ERROR_USAGE, "%s: %s", given->flag, message);
    g_autofree char *origin = value_origin(given->file, at);
    return perch_fail(error, PERCH_ERROR_CONFIG, "%s: \"%s\": %s", origin,
                      option_key(given->option), message);
}

static gboolean add_text(const OptionValue *given, const cJSON *item, AddText add, gpointer list,
                         GError **error)
{
    if (!cJSON_IsString(item))
        return option_value_fail(given, item, error,
                                 "this is not text\nGive a string, or a list of strings.");
    if (!*item->valuestring)
        return option_value_fail(given, item, error,
                                 "the value is empty\nGive one, or leave it out.");
    g_autoptr(GError) problem = NULL;
    return add(list, item->valuestring, given->dir, &problem) ||
           option_value_fail(given, item, error, "%s", problem->message);
}

gboolean option_value_each_text(const OptionValue *given, const cJSON *value, AddText add,
                                gpointer list, GError **error)
{
    if (!cJSON_IsArray(value))
        return add_text(given, value, add, list, error);
    JSON_EACH (item, value) {
        if (!add_text(given, item, add, list, error))
            return FALSE;
    }
    return TRUE;
}

static guint count_items(const cJSON *value)
{
    guint count = 0;
    JSON_EACH (item, value)
        count += 1 + count_items(item);
    return count;
}

static gboolean replaces_list(const Config *config, const OptionValue *given)
{
    const Option *option = given->option;
    if (!given->flag)
        return !(option->traits & OPTION_ADDS_UP);
    if (!(option->traits & OPTION_FLAGS_REPLACE))
        return FALSE;
    const char *origin = config_origin(config, option_key(option));
    return !origin || origin[0] != '-';
}

gboolean option_value_apply(Config *config, const OptionValue *given, GError **error)
{
    const Option *option = given->option;
    gpointer field = field_of(config, option);
    if (count_items(given->value) > OPTION_MAX_ITEMS)
        return option_value_fail(given, given->value, error,
                                 "this has more than %d items\nUse globs to say it in fewer.",
                                 OPTION_MAX_ITEMS);
    gboolean replaces = !option->type->init || replaces_list(config, given);
    if (replaces)
        forget_mentions(config, option);
    if (replaces && option->type->init) {
        option->type->clear(field);
        option->type->init(field);
    }
    OptionValue placed = *given;
    placed.config = config;
    if (!option->type->apply(field, &placed, error))
        return FALSE;

    Mention *mention = g_new(Mention, 1);
    *mention =
        (Mention){option, json_print(given->value),
                  given->flag ? g_strdup(given->flag) : value_origin(given->file, given->value)};
    g_ptr_array_add(config->mentions, mention);
    return TRUE;
}
