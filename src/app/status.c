/* `perch status`: the watching perch's verdict, printed here. Where no watch can give one that is
 * the caller's, it becomes `perch run`. */

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/replay.h"
#include "app/serving.h"
#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "config/load.h"
#include "config/values.h"
#include "control/client.h"
#include "control/reply.h"

enum {
    ANSWER_RUN = 1,
    KNOCK_US = 2000,
};

static char *const *reporters_of(const Config *config)
{
    static char *const usual[] = {"brief", NULL};
    return *config->reporters ? config->reporters : usual;
}

static cJSON *request_of(const Config *config, const Invocation *invocation)
{
    cJSON *request = client_request(config->again ? "run" : "status");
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

/* A background perch that does not suit the caller makes way for one that does. May be NULL. */
static cJSON *obtain_answer(const Config *config, const Invocation *invocation)
{
    g_autofree char *address = control_address(config->cwd, config->root);
    g_autoptr(cJSON) request = request_of(config, invocation), stop = client_request("stop");
    int fd = client_send(address, request);
    g_autoptr(cJSON) answer = fd >= 0 ? client_receive(fd) : NULL;
    gboolean is_unfit = json_string(answer, "differs") && json_bool(answer, "background");
    if (config->ci || (answer && !is_unfit))
        return g_steal_pointer(&answer);
    if (is_unfit && (fd = client_send(address, stop)) >= 0)
        cJSON_Delete(client_receive(fd));
    fd = start_watch(config, invocation, address, request);
    return fd >= 0 ? client_receive(fd) : NULL;
}

static int run_instead(const Config *config, const Invocation *invocation, GError **error)
{
    g_auto(GStrv) argv = g_new0(char *, 1);
    strv_take(&argv, os_own_path());
    strv_add_all(&argv, (char *[]){"run", *config->reporters ? NULL : "--reporter=brief", NULL});
    gboolean has_passed_command = FALSE;
    for (char *const *word = invocation->argv; *word; word++) {
        if (has_passed_command || !g_str_equal(*word, "status"))
            strv_take(&argv, g_strdup(*word));
        else
            has_passed_command = TRUE;
    }
    execv(argv[0], argv);
    perch_fail(error, PERCH_ERROR_TOOL, "%s cannot be started.", argv[0]);
    return EXIT_USAGE;
}

static int print_answer(const Config *config, const cJSON *answer, GError **error)
{
    const Verdict verdict = reply_verdict(answer);
    if (verdict.exit_code == EXIT_USAGE) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s",
                   verdict.note ? verdict.note : json_string(answer, "error"));
        return EXIT_USAGE;
    }
    g_autoptr(Tree) tree = tree_new(config->root, config->cwd);
    reply_fill_tree(answer, tree, ANSWER_RUN);
    const ReportOptions options = {reporters_of(config), config->color, FALSE, config->slow_ms,
                                   config->reporter_options};
    g_autoptr(Report) report = report_new(&options, tree, error);
    if (!report)
        return EXIT_USAGE;
    replay_files(report, tree, ANSWER_RUN,
                 (RunStart){.reason = "status", .target = config->target});
    replay_end(report, tree, ANSWER_RUN,
               (RunEnd){verdict.tally, .fixed = json_uint(answer, "fixed"),
                        .broke = json_uint(answer, "broke")});
    report_handle(report, &(Event){EVENT_IDLE, ANSWER_RUN, .verdict = verdict}, NULL);
    return report_finish(report, &verdict, error) ? (int)verdict.exit_code : EXIT_USAGE;
}

int command_status(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(cJSON) answer = obtain_answer(owned, invocation);
    const char *difference = json_string(answer, "differs");
    if (answer && !difference)
        return print_answer(owned, answer, error);
    g_autofree char *why = difference ? text_line(difference) : NULL;
    if (why)
        (void)fprintf(
            stderr, "perch: The watching perch cannot answer, since %s. Running the tests here.\n",
            why);
    return run_instead(owned, invocation, error);
}
