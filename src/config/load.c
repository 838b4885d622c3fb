#include "config/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/resources.h"
#include "config/cascade.h"
#include "config/flags.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/workspace.h"

static gboolean is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value;
}

static gboolean is_ci(void)
{
    static const char *const off[] = {"", "0", "false", NULL};
    const char *value = g_getenv("CI");
    return value && !g_strv_contains(off, value);
}

static const char *command_of(const Flags *flags)
{
    const cJSON *watch = flags_last(flags, "watch");
    if (cJSON_IsTrue(flags_last(flags, "help")))
        return "help";
    if (cJSON_IsTrue(flags_last(flags, "version")))
        return "version";
    if (cJSON_IsTrue(flags_last(flags, "dump-config")))
        return "config";
    const char *name = flags->command ? flags->command->name : NULL;
    if (watch && (!name || g_str_equal(name, "run") || g_str_equal(name, "watch")))
        return cJSON_IsTrue(watch) ? "watch" : "run";
    return name;
}

static Config *config_new(const Flags *flags)
{
    gboolean takes_patterns = !flags->command || flags->command->takes_patterns;
    Config *config = g_new0(Config, 1);
    config->read_ns = g_get_real_time() * 1000;
    config->command = g_strdup(command_of(flags));
    config->operands = g_strdupv((GStrv)flags->operands->pdata);
    config->patterns = takes_patterns ? g_strdupv(config->operands) : g_new0(char *, 1);
    config->ci = is_ci();
    config->is_bazel_test = is_set("TEST_SRCDIR") && is_set("TEST_TMPDIR");
    config->sources = g_new0(char *, 1);
    config->warnings = g_new0(char *, 1);
    config->jobs = (int)g_get_num_processors();
    config->color = config->isolated_transpile = config->watch = -1;
    config->debug_stack = g_strcmp0(g_getenv("PERCH_DEBUG_STACK"), "1") == 0;
    config->forbid_only = config->ci;
    for (guint i = 0; i < THRESHOLD_COUNT; i++)
        config->coverage_thresholds[i] = -1;
    option_values_init(config);
    return config;
}

void config_free(Config *config)
{
    if (!config)
        return;
    option_values_clear(config);
    g_free(config->command);
    g_strfreev(config->operands);
    g_strfreev(config->patterns);
    g_free(config->cwd);
    g_free(config->root);
    g_strfreev(config->sources);
    g_strfreev(config->warnings);
    g_free(config->mocharc);
    g_free(config);
}

static gboolean find_root(Config *config, GError **error)
{
    config->cwd = realpath(".", NULL);
    if (!config->cwd)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "cannot use the working directory: %s\nChange to the project's folder.",
                          g_strerror(errno));
    config->root = workspace_find_root(config->cwd, &config->warnings);
    return TRUE;
}

/* Mocha has a --config too, so a script that named Mocha's file keeps working. */
static gboolean apply_files(Config *config, const cJSON *named, GError **error)
{
    if (cJSON_IsFalse(named)) {
        config->mocharc = g_strdup("");
        return TRUE;
    }
    if (!cascade_apply_user(config, error))
        return FALSE;
    if (!named)
        return cascade_apply_project(config, error);

    g_autofree char *path = g_canonicalize_filename(named->valuestring, config->cwd);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "--config: there is no file %s\nCheck the path.", path);
    if (!strstr(strrchr(path, '/'), "mocha"))
        return cascade_apply_file(config, path, error);
    config->mocharc = g_steal_pointer(&path);
    return cascade_apply_project(config, error);
}

static gboolean apply_flags(Config *config, const Flags *flags, GError **error)
{
    for (guint i = 0; i < flags->settings->len; i++) {
        OptionValue given = g_array_index(flags->settings, OptionValue, i);
        given.dir = config->cwd;
        if (given.option->type && !option_value_apply(config, &given, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_combination(const Config *config, GError **error)
{
    if (config->invert && !*config->grep && !*config->fgrep)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "%s: there is no filter to invert\nAdd --grep or --fgrep.",
                          config_origin(config, "invert"));
    return TRUE;
}

static char *default_cache_dir(const char *root)
{
    g_autofree char *modules = g_build_filename(root, "node_modules", NULL);
    if (g_file_test(modules, G_FILE_TEST_IS_DIR))
        return g_build_filename(modules, ".cache", "perch", NULL);
    g_autofree char *name =
        g_strdup_printf("%.64s-%.12s", strrchr(root, '/') + 1, hash_hex(hash_text(root)).text);
    return g_build_filename(g_get_user_cache_dir(), "perch", name, NULL);
}

/* Help is most wanted when the config is broken. */
static gboolean only_prints(const char *command)
{
    static const char *const commands[] = {"help",   "version", "completions",
                                           "schema", "types",   NULL};
    return command && g_strv_contains(commands, command);
}

/* The default makes do with what the system allows. */
static gboolean fit_jobs(Config *config, GError **error)
{
    g_autoptr(GError) shortage = NULL;
    config->jobs = (int)resources_fit_jobs((guint)config->jobs, &shortage);
    if (!shortage || (config->jobs > 0 && !config_origin(config, "jobs")))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&shortage));
    return FALSE;
}

static gboolean apply_settings(Config *config, const Flags *flags, GError **error)
{
    return apply_files(config, flags_last(flags, "config"), error) &&
           apply_flags(config, flags, error) && check_combination(config, error) &&
           runners_finish(config, error) && fit_jobs(config, error);
}

/* Every Node that perch starts would wait for a debugger, and none would say where. */
static void take_over_inspect_brk(Config *config)
{
    const char *options = g_environ_getenv(config->env, "NODE_OPTIONS");
    if (!options || !strstr(options, "--inspect-brk"))
        return;
    g_auto(GStrv) parts = g_regex_split_simple("--inspect-brk\\S*", options, 0, 0);
    g_autofree char *rest = g_strjoinv("", parts);
    config->env = g_environ_setenv(config->env, "NODE_OPTIONS", rest, TRUE);
    config->inspect_brk = TRUE;
}

static void derive_values(Config *config)
{
    take_over_inspect_brk(config);
    /* A file's `watch` decides only for plain `perch`, so that `perch run` always ends. */
    if (!config->command && config->watch >= 0)
        config->command = g_strdup(config->watch ? "watch" : "run");
    config->strict_type_check &= config->type_check;
    if (!config->coverage_dir)
        config->coverage_dir = g_build_filename(config->root, "coverage", NULL);
    if (!config->cache_dir)
        config->cache_dir = default_cache_dir(config->root);
}

Config *config_load(char *const *argv, GError **error)
{
    g_autoptr(Flags) flags = flags_parse(argv, error);
    if (!flags)
        return NULL;
    g_autoptr(Config) config = config_new(flags);
    if (!find_root(config, error))
        return NULL;

    if (!only_prints(config->command) && !apply_settings(config, flags, error))
        return NULL;
    derive_values(config);
    return g_steal_pointer(&config);
}
