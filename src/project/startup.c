#include "project/startup.h"

#include "base/path.h"
#include "config/runners.h"
#include "config/values.h"
#include "project/loaders.h"

static const char *const file_flags[] = {"--env-file", "--env-file-if-exists",
                                         "--experimental-config-file", NULL};

/* NULL if value names a package, or flag names no file. */
static char *file_named(const char *flag, const char *value, const char *dir)
{
    if (g_strv_contains(file_flags, flag))
        return g_canonicalize_filename(value, dir);
    if (!loader_flag_loads(flag))
        return NULL;
    if (g_str_has_prefix(value, "file:"))
        return g_filename_from_uri(value, NULL, NULL);
    return *value == '.' || *value == '/' ? value_module(value, dir) : NULL;
}

static void add_named_files(RunnerSettings *settings, char *const *args)
{
    for (; *args; args++) {
        const char *value = NULL;
        g_autofree char *flag = loader_split_flag(args, &value);
        g_autofree char *path = value ? file_named(flag, value, settings->dir) : NULL;
        settings->preloads |= loader_flag_loads(flag);
        if (path && g_path_is_absolute(path) && !path_is_installed(path))
            strv_take(&settings->startup, g_steal_pointer(&path));
    }
}

void startup_add_node_files(RunnerSettings *settings, const char *node_options)
{
    add_named_files(settings, settings->node_args);
    g_auto(GStrv) options = NULL;
    if (node_options && g_shell_parse_argv(node_options, NULL, &options, NULL))
        add_named_files(settings, options);
}

void startup_add_env_files(RunnerSettings *settings)
{
    for (const char *const *name = runner_of(settings)->env_files; *name; name++)
        strv_take(&settings->startup, g_build_filename(settings->dir, *name, NULL));
}
