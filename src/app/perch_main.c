#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "app/bazel.h"
#include "app/commands.h"
#include "app/config.h"
#include "app/coverage_output.h"
#include "app/merge.h"
#include "base/child.h"
#include "base/path.h"
#include "base/resources.h"
#include "base/text.h"
#include "config/load.h"
#include "config/values.h"
#include "project/own_call.h"
#include "script/helper.h"

/* Takes config and text. With no text, error is set. */
static int print_and_free(Config *config, char *text)
{
    gboolean ok = text && printf("%s\n", g_strchomp(text)) >= 0 && fflush(stdout) == 0;
    g_free(text);
    config_free(config);
    return ok ? EXIT_GREEN : EXIT_USAGE;
}

static int command_help(Config *config, const Invocation *invocation, GError **error)
{
    return print_and_free(config, config_help());
}

static int command_version(Config *config, const Invocation *invocation, GError **error)
{
    return print_and_free(config, g_strdup(PERCH_VERSION));
}

static int command_schema(Config *config, const Invocation *invocation, GError **error)
{
    return print_and_free(config, config_schema());
}

static int command_types(Config *config, const Invocation *invocation, GError **error)
{
    g_autofree char *path = path_of_libexec("perch.d.ts");
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return print_and_free(config, text);
}

static int command_completions(Config *config, const Invocation *invocation, GError **error)
{
    return print_and_free(config, config_completions(config->operands[0], error));
}

static const struct {
    const char *name;
    int (*run)(Config *config, const Invocation *invocation, GError **error);
} commands[] = {
    {"status", command_status},
    {"explain", command_explain},
    {"stop", command_stop},
    {"ask", command_ask},
    {"mcp", command_serve},
    {"lsp", command_serve},
    {"list", command_list},
    {"why", command_why},
    {"config", command_config},
    {"cache", command_cache},
    {"help", command_help},
    {"version", command_version},
    {"schema", command_schema},
    {"types", command_types},
    {"completions", command_completions},
    {"coverage-report", command_coverage_report},
    {"merge", command_merge},
};

static int dispatch(Config *config, const Invocation *invocation, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_strcmp0(config->command, commands[i].name) == 0)
            return commands[i].run(config, invocation, error);
    }
    return (bazel_applies(config) ? command_bazel_test : command_test)(config, invocation, error);
}

/* A wrapper that another perch runs has called this one, which that perch stands in for. */
static int stand_in_for_probe(char **argv)
{
    if (!g_getenv(HELPER_ADDRESS_VARIABLE))
        return HELPER_DECLINED;
    g_auto(GStrv) words = g_new0(char *, 1);
    strv_take(&words, path_of_libexec(HELPER_NAME));
    strv_add_all(&words, (char *[]){"probe", "perch", NULL});
    strv_add_all(&words, argv + 1);
    int status = 0;
    return g_spawn_sync(NULL, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL)
               ? spawn_exit_code(status)
               : HELPER_DECLINED;
}

int main(int argc, char **argv)
{
    const Invocation invocation = {argv + 1, g_get_monotonic_time()};
    (void)setlocale(LC_CTYPE, "");

    /* A closed pipe or a file size limit is an error from the write, which perch deals with. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    int probed = stand_in_for_probe(argv);
    if (probed != HELPER_DECLINED)
        return probed;

    g_autoptr(GError) error = NULL;
    Config *config = resources_check_descriptors(0, &error)
                         ? own_call_load_config(invocation.argv, &error)
                         : NULL;
    int code = config ? dispatch(config, &invocation, &error) : EXIT_USAGE;
    child_wait_for_all();
    if (error) {
        g_autofree char *message = text_plain(error->message);
        (void)fprintf(stderr, "perch: %s\n", message);
    }
    return code;
}
