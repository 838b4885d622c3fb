/* See docs/protocol.md. */
#pragma once

#include "base/json.h"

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
