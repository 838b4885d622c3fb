#include "app/asking.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/serving.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "config/values.h"
#include "control/client.h"

enum {
    KNOCK_US = 2000
};

static cJSON *request_of(const Config *config, const Invocation *invocation, const char *method)
{
    cJSON *request = client_request(method);
    g_auto(GStrv) env = g_get_environ(), flags = serving_flags(invocation->argv, FALSE);
    g_autofree char *settings = g_strjoinv(" ", flags), *node = g_find_program_in_path("node");
    g_autofree char *real = node ? path_real(node) : NULL;
    json_add_string(request, "cwd", config->cwd);
    json_add_strv(request, "patterns", config->patterns);
    json_add_strv(request, "ids", config->scope);
    cJSON_AddBoolToObject(request, "bail", config->bail);
    cJSON_AddBoolToObject(request, "all", *config->reporters != NULL);
    json_add_strv(request, "env", env);
    json_add_string(request, "node", real);
    json_add_string(request, "settings", settings);
    return request;
}

static void leave_terminal(gpointer data)
{
    setsid();
}

/* Returns the connection, or -1 if that perch has ended and no other has the socket. */
static int start_watch(const Config *config, const Invocation *invocation, const char *address,
                       const cJSON *request)
{
    g_auto(GStrv) argv = g_new0(char *, 1), flags = serving_flags(invocation->argv, FALSE);
    strv_take(&argv, os_own_path());
    strv_add_all(&argv,
                 (char *[]){"watch", "--background", "--start=none", "--reporter=quickfix", NULL});
    strv_add_all(&argv, flags);
    g_autofree char *folder = control_folder(config->cwd, config->root);
    GPid pid = 0;
    if (!g_spawn_async(folder, argv, NULL,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                       leave_terminal, NULL, &pid, NULL))
        return -1;
    (void)fputs("perch: Starting a perch in the background, which runs tests only when asked. "
                "`perch stop` ends it.\n",
                stderr);
    int fd = -1;
    for (gboolean lives = TRUE; fd < 0 && lives; g_usleep(KNOCK_US)) {
        lives = waitpid(pid, NULL, WNOHANG) == 0;
        fd = client_send(address, request);
    }
    return fd;
}

/* Takes answer. */
static cJSON *if_callers(cJSON *answer)
{
    if (!json_string(answer, "differs"))
        return answer;
    g_autofree char *why = text_line(json_string(answer, "differs"));
    (void)fprintf(stderr,
                  "perch: The watching perch cannot answer, since %s. Running the tests here.\n",
                  why);
    cJSON_Delete(answer);
    return NULL;
}

cJSON *asking_answer(const Config *config, const Invocation *invocation, const char *method)
{
    g_autofree char *address = control_address(config->cwd, config->root);
    g_autoptr(cJSON) request = request_of(config, invocation, method),
                     stop = client_request("stop");
    int fd = client_send(address, request);
    g_autoptr(cJSON) answer = fd >= 0 ? client_receive(fd) : NULL;
    gboolean is_unfit = json_string(answer, "differs") && json_bool(answer, "background");
    if (config->ci || (answer && !is_unfit))
        return if_callers(g_steal_pointer(&answer));
    if (is_unfit && (fd = client_send(address, stop)) >= 0)
        cJSON_Delete(client_receive(fd));
    fd = start_watch(config, invocation, address, request);
    return fd >= 0 ? if_callers(client_receive(fd)) : NULL;
}
