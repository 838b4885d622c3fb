/* `perch stop`, `perch ask`, `perch mcp` and `perch lsp`. */

#include <stdio.h>
#include <unistd.h>

#include "app/commands.h"
#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "config/load.h"
#include "control/client.h"
#include "control/request.h"

enum {
    KNOCK_MS = 250,
    CHUNK_BYTES = 64 * 1024,
};

static const char nobody[] = "No perch is watching here.";

int command_stop(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autofree char *address = control_address(owned->cwd, owned->root);
    g_autoptr(cJSON) request = client_request("stop");
    int fd = client_send(address, request);
    g_autoptr(cJSON) answer = fd >= 0 ? client_receive(fd) : NULL;
    if (json_string(answer, "error")) {
        perch_fail(error, PERCH_ERROR_USAGE, "%s", json_string(answer, "error"));
        return EXIT_USAGE;
    }
    puts(fd >= 0 ? "The background perch has ended." : nobody);
    return EXIT_GREEN;
}

/* Waits for fd, or with -1 for a while. Returns FALSE once the reader of stdout has gone. */
static gboolean await(int fd)
{
    GPollFD fds[] = {{STDOUT_FILENO, 0}, {fd, G_IO_IN}};
    g_poll(fds, G_N_ELEMENTS(fds), fd < 0 ? KNOCK_MS : -1);
    return fds[0].revents == 0;
}

int command_ask(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(cJSON) request = *owned->operands ? cJSON_Parse(*owned->operands) : NULL;
    if (!cJSON_IsObject(request)) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "`perch ask` needs a JSON object.\nTry `perch ask '{\"method\": \"status\"}'`.");
        return EXIT_USAGE;
    }
    cJSON_AddNumberToObject(request, "version", CONTROL_VERSION); /* the first of a name counts */
    json_add_string(request, "cwd", owned->cwd);
    g_autofree char *address = control_address(owned->cwd, owned->root);
    gboolean follows = g_strcmp0(json_string(request, "method"), "follow") == 0;
    int fd = client_send(address, request);
    while (fd < 0 && follows && await(-1))
        fd = client_send(address, request);
    if (fd < 0) {
        perch_fail(error, PERCH_ERROR_USAGE, nobody);
        return EXIT_USAGE;
    }
    char bytes[CHUNK_BYTES];
    for (gssize length; await(fd) && (length = read(fd, bytes, sizeof bytes)) > 0;) {
        (void)fwrite(bytes, 1, (gsize)length, stdout);
        (void)fflush(stdout);
    }
    close(fd);
    return EXIT_GREEN;
}

int command_serve(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autofree char *name = g_strconcat(owned->command, ".cjs", NULL);
    g_autofree char *bundle = path_of_libexec(name), *self = os_own_path();
    execvp("node", (char *[]){"node", bundle, self, PERCH_VERSION, NULL});
    perch_fail(error, PERCH_ERROR_TOOL, "`perch %s` needs Node, which was not found on PATH.",
               owned->command);
    return EXIT_USAGE;
}
