#include "config/values.h"

#include <math.h>

#include "base/json_file.h"

int value_duration_ms(const char *text)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"", 1}, {"ms", 1}, {"s", 1000}, {"m", 60000}, {"min", 60000}, {"h", 3600000}};

    char *unit = NULL;
    double amount = g_ascii_strtod(text, &unit);
    for (gsize i = 0; g_ascii_isdigit(*text) && i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(unit + (*unit == ' '), units[i].name))
            return (int)MIN(ceil(amount * units[i].ms), G_MAXINT);
    }
    return -1;
}

char *value_module(const char *name, const char *dir)
{
    static const char *const endings[] = {"", ".js", ".ts", ".cjs", ".mjs", ".cts", ".mts"};

    g_autofree char *path = g_canonicalize_filename(name, dir);
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *file = g_strconcat(path, endings[i], NULL);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&file);
    }
    gboolean is_path = name[0] == '.' || name[0] == '/' || g_file_test(path, G_FILE_TEST_IS_DIR);
    return is_path ? g_steal_pointer(&path) : g_strdup(name);
}

char *value_text(const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", value->valuedouble));
    }
    if (cJSON_IsBool(value))
        return g_strdup(cJSON_IsTrue(value) ? "true" : "false");
    return g_strdup(cJSON_GetStringValue(value));
}

char *value_origin(const char *file, const cJSON *value)
{
    guint line = json_line(value);
    return line ? g_strdup_printf("%s:%u", file, line) : g_strdup(file);
}

static void pattern_free(gpointer data)
{
    Pattern *pattern = data;
    g_free(pattern->text);
    g_free(pattern->base);
    g_free(pattern);
}

GPtrArray *pattern_list_new(void)
{
    return g_ptr_array_new_with_free_func(pattern_free);
}

gboolean pattern_list_add(GPtrArray *list, const char *text, const char *base, GError **error)
{
    g_autoptr(Glob) glob = glob_new(text, base, error);
    if (!glob)
        return FALSE;
    Pattern *pattern = g_new(Pattern, 1);
    *pattern = (Pattern){g_strdup(text), g_strdup(base)};
    g_ptr_array_add(list, pattern);
    return TRUE;
}

void strv_take(GStrv *list, char *text)
{
    guint length = g_strv_length(*list);
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = text;
    (*list)[length + 1] = NULL;
}

void strv_add_all(GStrv *list, char *const *items)
{
    guint length = g_strv_length(*list);
    *list = g_renew(char *, *list, length + g_strv_length((char **)items) + 1);
    for (; *items; items++)
        (*list)[length++] = g_strdup(*items);
    (*list)[length] = NULL;
}
