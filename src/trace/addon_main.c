/* The Node addon with which a test's process joins a trace, or has the children that it starts join
 * one. src/host/inputs/kernel.ts loads it, only once a test starts something. */

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/node_api.h"
#include "trace/join.h"
#include "trace/wire.h"

/* To perch, once the whole process has joined. */
static int connection = -1;

/* What the calling thread's next child joins, and where it says that it has. */
static _Thread_local char child_address[MOST_ADDRESS_BYTES];
static _Thread_local bool *has_child_joined;

static void join_in_child(void)
{
    if (*child_address)
        *has_child_joined = connection >= 0 || trace_join(child_address) >= 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, join_in_child);
}

static void read_address(NodeEnv *env, NodeCall *call, char *address)
{
    NodeValue *argument = NULL;
    napi_get_cb_info(env, call, &(size_t){1}, &argument, NULL, NULL);
    if (napi_get_value_string_utf8(env, argument, address, MOST_ADDRESS_BYTES, NULL) != 0)
        *address = '\0';
}

static NodeValue *boolean(NodeEnv *env, bool value)
{
    NodeValue *result = NULL;
    napi_get_boolean(env, value, &result);
    return result;
}

static NodeValue *begin_spawn(NodeEnv *env, NodeCall *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!has_child_joined) {
        void *shared =
            mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED)
            return NULL;
        has_child_joined = shared;
    }
    *has_child_joined = false;
    read_address(env, call, child_address);
    return NULL;
}

/* Node waits for its child's exec, so the answer is there by now. */
static NodeValue *end_spawn(NodeEnv *env, NodeCall *call)
{
    *child_address = '\0';
    return boolean(env, connection >= 0 || (has_child_joined && *has_child_joined));
}

static NodeValue *join(NodeEnv *env, NodeCall *call)
{
    char address[MOST_ADDRESS_BYTES];
    read_address(env, call, address);
    if (connection >= 0)
        return boolean(env, trace_move(connection, address));
    connection = trace_join(address);
    return boolean(env, connection >= 0);
}

NodeValue *napi_register_module_v1(NodeEnv *env, NodeValue *exports)
{
    node_export(env, exports, "beginSpawn", begin_spawn);
    node_export(env, exports, "endSpawn", end_spawn);
    node_export(env, exports, "join", join);
    return exports;
}
