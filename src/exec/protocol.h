/* See docs/dev/protocol.md. */
#pragma once

#include "base/json.h"
#include "resolve/disk.h"

enum {
    PROTOCOL_VERSION = 1
};

/* A new message, which the caller deletes. */
static inline cJSON *protocol_message(const char *type)
{
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "type", type);
    return message;
}

/* NULL unless text is an absolute path. The caller frees it. */
char *protocol_path(const cJSON *text);

/* Of an `input`. ASPECT_COUNT for one that is not known. */
Aspect protocol_aspect(const cJSON *message);
