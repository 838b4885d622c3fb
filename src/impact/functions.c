#include "impact/functions.h"

#include <string.h>

enum {
    MOST_NAME_BYTES = 80,
    DECIMAL = 10,
};

/* The items of a function in the message. */
enum {
    ITEM_LINE,
    ITEM_COLUMN,
    ITEM_LAST_LINE,
    ITEM_LAST_COLUMN,
    ITEM_HAS_RUN,
    ITEM_NAME,
};

static guint number_at(const cJSON *function, int index)
{
    const cJSON *item = cJSON_GetArrayItem(function, index);
    return cJSON_IsNumber(item) ? (guint)CLAMP(item->valuedouble, 0, G_MAXINT) : 0;
}

static gboolean is_plain_name(const char *name)
{
    return name && strlen(name) <= MOST_NAME_BYTES && !strchr(name, '\n') &&
           g_utf8_validate(name, -1, NULL);
}

GRefString *functions_from_message(const cJSON *module, LocateFunc locate, gpointer data)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *emitted = json_bool(module, "asWritten") ? NULL : json_string(module, "path");
    JSON_EACH (function, json_get(module, "functions")) {
        Position start = {number_at(function, ITEM_LINE), number_at(function, ITEM_COLUMN)};
        Position end = {number_at(function, ITEM_LAST_LINE), number_at(function, ITEM_LAST_COLUMN)};
        if (emitted) {
            start = locate(emitted, start, data);
            end = locate(emitted, end, data);
        }
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(function, ITEM_NAME));
        if (start.line > 0 && end.line >= start.line)
            g_string_append_printf(text, "%u %u %u %u %s\n", start.line, start.column, end.line,
                                   number_at(function, ITEM_HAS_RUN),
                                   is_plain_name(name) ? name : "");
    }
    return g_ref_string_new_intern(text->str);
}

static guint take_number(char **at)
{
    return (guint)g_ascii_strtoull(*at, at, DECIMAL);
}

GArray *functions_list(const char *text)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        char *at = *line;
        Function function = {0};
        function.start.line = take_number(&at);
        function.start.column = take_number(&at);
        function.last_line = take_number(&at);
        function.has_run = take_number(&at) != 0;
        function.name = g_intern_string(g_strchug(at));
        g_array_append_val(functions, function);
    }
    return functions;
}

static gboolean is_before(Position a, Position b)
{
    return a.line < b.line || (a.line == b.line && a.column < b.column);
}

/* A source map tells no more of a function's end than its line. */
const Function *functions_find(const GArray *functions, Position place, gboolean named)
{
    const Function *found = NULL;
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = &g_array_index(functions, Function, i);
        if (is_before(place, function->start) || place.line > function->last_line ||
            (named && !*function->name))
            continue;
        if (!found || is_before(found->start, function->start) ||
            (function->has_run && !is_before(function->start, found->start)))
            found = function;
    }
    return found;
}
