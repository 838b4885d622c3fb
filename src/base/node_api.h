/* The part of Node-API that perch's addons use. It is stable, and Node itself has the functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct NodeEnv NodeEnv;
typedef struct NodeValue NodeValue;
typedef struct NodeCall NodeCall;
typedef NodeValue *(*NodeFunc)(NodeEnv *env, NodeCall *call);

int napi_get_cb_info(NodeEnv *env, NodeCall *call, size_t *count, NodeValue **arguments,
                     NodeValue **self, void **data);
int napi_get_value_string_utf8(NodeEnv *env, NodeValue *value, char *text, size_t size,
                               size_t *length);
int napi_get_value_int32(NodeEnv *env, NodeValue *value, int32_t *result);
int napi_get_boolean(NodeEnv *env, bool value, NodeValue **result);
int napi_create_int32(NodeEnv *env, int32_t value, NodeValue **result);
int napi_create_string_utf8(NodeEnv *env, const char *text, size_t length, NodeValue **result);
int napi_create_function(NodeEnv *env, const char *name, size_t length, NodeFunc function,
                         void *data, NodeValue **result);
int napi_set_named_property(NodeEnv *env, NodeValue *object, const char *name, NodeValue *value);
__attribute__((visibility("default"))) NodeValue *napi_register_module_v1(NodeEnv *env,
                                                                          NodeValue *exports);

static inline void node_export(NodeEnv *env, NodeValue *exports, const char *name,
                               NodeFunc function)
{
    NodeValue *value = NULL;
    napi_create_function(env, NULL, 0, function, NULL, &value);
    napi_set_named_property(env, exports, name, value);
}
