#include "exec/protocol.h"

char *protocol_path(const cJSON *text)
{
    const char *path = cJSON_GetStringValue(text);
    return path && g_path_is_absolute(path) ? g_canonicalize_filename(path, "/") : NULL;
}

Aspect protocol_aspect(const cJSON *message)
{
    static const char *const names[ASPECT_COUNT] = {
        [ASPECT_CONTENT] = "content",
        [ASPECT_EXISTS] = "exists",
        [ASPECT_LISTING] = "listing",
        [ASPECT_SOURCE] = "source",
    };
    const char *name = json_string(message, "aspect");
    Aspect aspect = 0;
    while (aspect < ASPECT_COUNT && !(name && g_strcmp0(name, names[aspect]) == 0))
        aspect++;
    return aspect;
}
