#include "event/failure_json.h"

#include <string.h>

#include "base/path.h"

enum {
    MOST_TEXT_BYTES = 256 * 1024
};

cJSON *failure_to_json(const Failure *failure, const char *base)
{
    g_autofree char *file = path_relative(failure->place.file, base);
    cJSON *error = cJSON_CreateObject();
    json_add_string(error, "message", failure->message);
    json_add_string(error, "name", failure->name);
    json_add_string(error, "file", file);
    cJSON_AddNumberToObject(error, "line", failure->place.line);
    if (failure->place.column)
        cJSON_AddNumberToObject(error, "column", failure->place.column);
    json_add_string(error, "stack", failure->stack);
    json_add_string(error, "diff", failure->diff);
    json_add_string(error, "expected", failure->expected);
    json_add_string(error, "actual", failure->actual);
    json_add_string(error, "hook", failure->hook);
    if (failure->excerpt) {
        json_add_strv(error, "excerpt", failure->excerpt);
        cJSON_AddNumberToObject(error, "excerptLine", failure->excerpt_line);
    }
    return error;
}

static char *limited_text(const cJSON *error, const char *key)
{
    const char *text = json_string(error, key);
    gsize length = text ? strlen(text) : 0;
    if (length <= MOST_TEXT_BYTES)
        return text ? g_utf8_make_valid(text, -1) : NULL;
    g_autofree char *cut =
        g_strdup_printf("%.*s\n[perch cut the middle of this text]\n%s", MOST_TEXT_BYTES / 2, text,
                        text + length - MOST_TEXT_BYTES / 2);
    return g_utf8_make_valid(cut, -1);
}

Failure *failure_from_json(const cJSON *error, const char *base)
{
    g_autofree char *message = limited_text(error, "message");
    Failure *failure = failure_new("%s", message ? message : "The runner gave no message.");
    failure->name = limited_text(error, "name");
    failure->stack = limited_text(error, "stack");
    failure->diff = limited_text(error, "diff");
    failure->expected = limited_text(error, "expected");
    failure->actual = limited_text(error, "actual");
    failure->hook = limited_text(error, "hook");
    failure->timed_out = json_bool(error, "timedOut");
    const char *file = json_string(error, "file");
    if (file && (base || g_path_is_absolute(file))) {
        failure->place = (Place){g_canonicalize_filename(file, base ? base : "/"),
                                 json_uint(error, "line"), json_uint(error, "column")};
    }
    return failure;
}
