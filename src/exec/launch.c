#include "exec/launch.h"

#include "base/path.h"
#include "config/environment.h"
#include "script/helper.h"

static void add_host_command(const RunnerSettings *settings, const NodeJs *node, GStrvBuilder *argv)
{
    const Runner *runner = runner_of(settings);
    g_strv_builder_add(argv, node->path);

    /* ES modules are served and prepared through Node's own loader. */
    if (runner->process == PROCESS_WAITING)
        g_strv_builder_add(argv, "--expose-internals");

    g_autofree char *start = path_of_libexec("start.cjs");
    g_autofree char *bundle = path_of_libexec(runner->bundle);
    g_strv_builder_addv(argv, (const char **)settings->node_args);
    if (runner->process == PROCESS_WAITING)
        g_strv_builder_add(argv, start);
    g_strv_builder_add(argv, bundle);
}

static void add_users_command(const RunnerSettings *settings, const char *path, GStrvBuilder *argv)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("^", escaped, "$", NULL);
    for (char **word = settings->args; *word; word++) {
        g_autoptr(GString) filled = g_string_new(g_str_equal(*word, "{folder}")         ? folder
                                                 : g_str_equal(*word, "{name-pattern}") ? pattern
                                                                                        : *word);
        g_string_replace(filled, "{file}", path, 0);
        g_strv_builder_add(argv, filled->str);
    }
}

void launch_set_variable(Launch *launch, const char *name, const char *value)
{
    GStrv env = (GStrv)launch->env;
    launch->env = value ? g_environ_setenv(env, name, value, TRUE) : g_environ_unsetenv(env, name);
}

static Launch launch_of(const RunnerSettings *settings, GStrvBuilder *argv, const char *path)
{
    Launch launch = {g_strv_builder_end(argv), settings->dir,
                     environment_for(settings->dir, settings->env)};
    if (path)
        launch_set_variable(&launch, "PERCH_FILE", path);
    return launch;
}

Launch runner_launch(const RunnerSettings *settings, const NodeJs *node, const char *path)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    if (path)
        add_users_command(settings, path, argv);
    else
        add_host_command(settings, node, argv);
    return launch_of(settings, argv, path);
}

Launch step_launch(const RunnerSettings *settings)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *helper = path_of_libexec(HELPER_NAME);
    g_strv_builder_add_many(argv, helper, "lead", *settings->args, NULL);
    return launch_of(settings, argv, NULL);
}

Launch bare_node_launch(const RunnerSettings *settings, const NodeJs *node)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *script = path_of_libexec("exit.cjs");
    g_strv_builder_add(argv, node->path);
    g_strv_builder_addv(argv, (const char **)settings->node_args);
    g_strv_builder_add(argv, script);
    return launch_of(settings, argv, NULL);
}

void launch_clear(Launch *launch)
{
    g_strfreev((char **)launch->argv);
    g_strfreev((char **)launch->env);
}
