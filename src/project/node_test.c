#include "project/node_test.h"

#include <string.h>

#include "config/values.h"

/* Those whose value may be the next word. */
static const char *const flags_with_values[] = {"-r",
                                                "--require",
                                                "--import",
                                                "--loader",
                                                "--experimental-loader",
                                                "-C",
                                                "--conditions",
                                                "--env-file",
                                                "--env-file-if-exists",
                                                "--disable-warning",
                                                "--unhandled-rejections",
                                                "--tsconfig",
                                                "--watch-path",
                                                "--test-concurrency",
                                                "--test-timeout",
                                                "--test-reporter",
                                                "--test-reporter-destination",
                                                "--test-name-pattern",
                                                "--test-skip-pattern",
                                                "--test-shard",
                                                "--test-isolation",
                                                "--experimental-test-isolation",
                                                "--test-global-setup",
                                                "--test-coverage-include",
                                                "--test-coverage-exclude",
                                                NULL};

/* These take a value too. */
static const char *const threshold_flags[] = {"--test-coverage-lines", "--test-coverage-branches",
                                              "--test-coverage-functions", NULL};

static const char *const preloading_flags[] = {"-r", "--require", "--import", NULL};

/* Those that act in a test file's own process. */
static const char *const test_file_flags[] = {
    "--test-only",       "--test-name-pattern",     "--test-skip-pattern",
    "--test-force-exit", "--test-update-snapshots", NULL};

/* Starts of the other flags, for what perch does in its own way. */
static const char *const needless_starts[] = {"--test", "--watch", "--experimental-test-coverage",
                                              "--experimental-test-isolation"};

/* Each is followed by its extensions. */
static const char *const usual_names[] = {"**/*[.\\-_]test", "**/test-*", "**/test",
                                          "**/test/**/*"};

static gboolean is_needless(const char *flag)
{
    for (gsize i = 0; i < G_N_ELEMENTS(needless_starts); i++) {
        if (g_str_has_prefix(flag, needless_starts[i]))
            return !g_strv_contains(test_file_flags, flag);
    }
    return g_str_equal(flag, "--");
}

static gboolean takes_value(const char *flag)
{
    return g_strv_contains(flags_with_values, flag) || g_strv_contains(threshold_flags, flag);
}

/* value is NULL for a switch. */
static void apply_flag(RunnerSettings *settings, const char *flag, const char *value)
{
    const char *name = g_str_equal(flag, "-C") ? "--conditions" : flag;
    if (g_str_equal(name, "--test-concurrency"))
        settings->serial = g_strcmp0(value, "1") == 0;
    if (value && g_strv_contains(preloading_flags, name)) {
        strv_take(&settings->require, value_module(value, settings->dir));
        strv_add_all(&settings->inherited, (char *[]){(char *)name, (char *)value, NULL});
    } else if (value && g_str_equal(name, "--test-timeout")) {
        settings->timeout_ms = value_duration_ms(value);
    } else if (value && g_str_equal(name, "--tsconfig")) { /* tsx's */
        g_free(settings->tsconfig);
        settings->tsconfig = g_strdup(value);
    } else if (!is_needless(name)) {
        strv_take(&settings->node_args, g_strjoin("=", name, value, NULL));
    }
}

GStrv node_test_apply(char *const *args, RunnerSettings *settings)
{
    GStrv specs = g_new0(char *, 1);
    for (; *args; args++) {
        g_autofree char *flag = g_strndup(*args, strcspn(*args, "="));
        const char *attached = strchr(*args, '=');
        if (**args != '-')
            strv_take(&specs, g_strdup(*args));
        else if (attached)
            apply_flag(settings, flag, attached + 1);
        else
            apply_flag(settings, flag, args[1] && takes_value(flag) ? *++args : NULL);
    }
    return specs;
}

gboolean node_test_has_threshold(char *const *args)
{
    for (; *args; args++) {
        g_autofree char *flag = g_strndup(*args, strcspn(*args, "="));
        if (g_strv_contains(threshold_flags, flag))
            return TRUE;
    }
    return FALSE;
}

static void add_names(Search *search, const char *dir, const char *extensions)
{
    for (gsize i = 0; i <= G_N_ELEMENTS(usual_names); i++) {
        const char *name = i < G_N_ELEMENTS(usual_names) ? usual_names[i] : "**/*";
        g_autofree char *pattern = g_strconcat(name, extensions, NULL);
        if (i < G_N_ELEMENTS(usual_names) || g_str_has_suffix(dir, "/test"))
            search_add_glob(search, pattern, dir, NULL);
    }
}

/* Where Node would find nothing because it cannot read TypeScript, perch still runs that. */
static void add_usual_names(Search *search, const char *dir, gboolean takes_typescript)
{
    add_names(search, dir, takes_typescript ? ".{js,cjs,mjs,ts,cts,mts}" : ".{js,cjs,mjs}");
    if (takes_typescript)
        return;
    Search *typescript = search_new("the same in TypeScript");
    add_names(typescript, dir, ".{ts,cts,mts,tsx}");
    search_add_fallback(search, typescript);
}

static gboolean has_flag(char *const *args, const char *pattern)
{
    /* Unchecked pattern: the callers' below, none of which repeats anything. */
    while (*args && !g_regex_match_simple(pattern, *args, G_REGEX_RAW, 0))
        args++;
    return *args != NULL;
}

gboolean node_test_takes_typescript(const RunnerSettings *settings, guint major, guint minor)
{
    gboolean strips = major >= 24 || (major == 23 && minor >= 6) || (major == 22 && minor >= 18);
    if (major >= 21 &&
        (has_flag(settings->node_args, "=tsx$") || has_flag(settings->require, "^tsx$")))
        return TRUE;
    return strips ? !has_flag(settings->node_args, "^--no-(experimental-)?strip-types")
                  : has_flag(settings->node_args, "^--experimental-(strip|transform)-types");
}

char *node_test_find_obstacle(char *const *args, gboolean has_own_global_setup)
{
    if (has_flag(args, "^--test-global-setup") && !has_own_global_setup)
        return g_strdup("Only Node can run its --test-global-setup.");
    if (has_flag(args, "^--(experimental-)?test-(isolation|shard|rerun-failures)(?!=process)"))
        return g_strdup("Only Node can share a process among files, or choose among them so.");
    return NULL;
}

gboolean node_test_add_searches(GPtrArray *searches, char *const *specs, const char *dir,
                                gboolean takes_typescript, GError **error)
{
    if (!*specs) {
        Search *search = search_new("the names that node --test takes");
        add_usual_names(search, dir, takes_typescript);
        g_ptr_array_add(searches, search);
    }
    for (; *specs; specs++) {
        g_autofree char *path = g_canonicalize_filename(*specs, dir);
        Search *search = search_new(*specs);
        g_ptr_array_add(searches, search);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_usual_names(search, path, takes_typescript);
        else if (!search_is_glob(*specs, dir))
            search_add_file(search, path);
        else if (!search_add_glob(search, *specs, dir, error))
            return FALSE;
    }
    return TRUE;
}
