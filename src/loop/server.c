#include "loop/server.h"

#include <string.h>

#include "loop/targets.h"

struct Server {
    gboolean is_awaited;
    guint survey; /* after which it was last asked for */
};

Server *server_new(void)
{
    return g_new0(Server, 1);
}

void server_free(Server *server)
{
    g_free(server);
}

static void take_address(Loop *loop, const char *url)
{
    if (!loop->config->server)
        return;
    g_autofree char *variable = g_strconcat("PERCH_SERVER_URL=", url, NULL);
    pool_set_variables(loop->pool, POOL_SERVER_VARIABLES, (char *[]){variable, NULL});
    loop_log(loop, LOG_NOTICE, "The server is at %s", url);
}

void server_receive(Loop *loop, const cJSON *message)
{
    const char *type = json_string(message, "type"), *text = json_string(message, "text");
    if (strcmp(type, "serving") == 0)
        take_address(loop, json_string(message, "url"));
    else if (strcmp(type, "notice") == 0 && text)
        loop_log(loop, json_bool(message, "warning") ? LOG_WARNING : LOG_NOTICE, "%s", text);
}

/* In a watch the files fail with the same message, and the user may yet change the target. */
static void on_server_listed(const cJSON *listed, Hash sources, gpointer data)
{
    Loop *loop = data;
    const char *failure = json_string(json_get(listed, "error"), "message");
    loop->server->is_awaited = FALSE;
    if (failure && loop->options.watching) {
        loop_log(loop, LOG_WARNING, "%s", failure);
    } else if (failure) {
        g_free(loop->broken);
        loop->broken = g_strdup(failure);
        loop->ending = ENDING_NOW;
    }
    loop_advance_soon(loop);
}

/* It is asked after each survey, since that may have replaced the runners. */
void server_start(Loop *loop)
{
    if (!loop->survey || loop->server->is_awaited || loop->server->survey == loop->surveys ||
        loop->ending == ENDING_NOW || loop->ending == ENDING_DONE || !targets_want_server(loop))
        return;
    loop->server->survey = loop->surveys;
    loop->server->is_awaited = TRUE;
    g_autoptr(RunnerSettings) server = targets_server_settings(loop);
    pool_list(loop->pool, server, on_server_listed, loop);
}

gboolean server_is_awaited(const Server *server)
{
    return server->is_awaited;
}
