#include "app/bazel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/bazel_stage.h"
#include "base/error.h"
#include "base/path.h"
#include "config/load.h"
#include "config/values.h"

/* NULL when it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

gboolean bazel_applies(const Config *config)
{
    return config->is_bazel_test && (!config->command || g_str_equal(config->command, "run"));
}

/* Some come relative to the folder that perch is about to leave. */
static void anchor_paths(void)
{
    static const char *const names[] = {"TEST_SRCDIR",
                                        "TEST_TMPDIR",
                                        "TEST_SHARD_STATUS_FILE",
                                        "COVERAGE_DIR",
                                        "COVERAGE_OUTPUT_FILE",
                                        "TEST_UNDECLARED_OUTPUTS_DIR",
                                        "XML_OUTPUT_FILE",
                                        "TEST_PREMATURE_EXIT_FILE"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = variable(names[i]);
        g_autofree char *path = value ? g_canonicalize_filename(value, NULL) : NULL;
        if (path)
            g_setenv(names[i], path, TRUE);
    }
}

/* In place: the sandbox may let nothing else be made beside it. */
static gboolean write_file(const char *path, const char *text, GError **error)
{
    return !path ||
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, DEFFILEMODE, error);
}

/* Moves to the same place in a copy of the runfiles. Returns the copy's top, or NULL. */
static char *enter_stage(const char *cwd, const char *scratch, GError **error)
{
    g_autofree char *named =
        g_build_filename(variable("TEST_SRCDIR"), variable("TEST_WORKSPACE"), NULL);
    g_autofree char *runfiles = path_real(named);
    if (!path_is_within(cwd, runfiles))
        return g_strdup(cwd);
    g_autofree char *stage = g_build_filename(scratch, "workspace", NULL);
    g_autofree char *package = path_relative(cwd, runfiles);
    g_autofree char *place = g_canonicalize_filename(package, stage);
    if (!bazel_stage(runfiles, stage, error))
        return NULL;
    if (chdir(place) != 0) {
        perch_fail(error, PERCH_ERROR_TOOL, "cannot enter %s: %s\nCheck the test's runfiles.",
                   place, g_strerror(errno));
        return NULL;
    }
    g_setenv("PWD", place, TRUE);
    return g_steal_pointer(&stage);
}

static void add_flag(GStrvBuilder *flags, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_flag(GStrvBuilder *flags, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *flag = g_strdup_vprintf(format, values);
    va_end(values);
    g_strv_builder_add(flags, flag);
}

/* A reporter flag replaces the config's, so those are given again. */
static void add_reporters(GStrvBuilder *flags, const Config *config)
{
    const char *origin = config_origin(config, "reporters");
    if (!*config->reporters)
        add_flag(flags, "--reporter=spec");
    for (char **name = config->reporters; *name && origin && *origin != '-'; name++)
        add_flag(flags, "--reporter=%s", *name);
    if (variable("XML_OUTPUT_FILE"))
        add_flag(flags, "--reporter=xunit=%s", variable("XML_OUTPUT_FILE"));
    if (variable("TEST_UNDECLARED_OUTPUTS_DIR"))
        add_flag(flags, "--reporter=events=%s/events.jsonl",
                 variable("TEST_UNDECLARED_OUTPUTS_DIR"));
}

/* The user's own come last, and so win. */
static GStrv make_argv(const Config *config, char *const *argv, const char *scratch)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    add_flag(flags, "--cache-dir=%s/cache", scratch);
    const char *total = variable("TEST_TOTAL_SHARDS"), *index = variable("TEST_SHARD_INDEX");
    if (total && index && !g_str_equal(total, "0"))
        add_flag(flags, "--shard=%" G_GUINT64_FORMAT "/%s", g_ascii_strtoull(index, NULL, 10) + 1,
                 total);
    if (variable("TESTBRIDGE_TEST_ONLY"))
        add_flag(flags, "--grep=%s", variable("TESTBRIDGE_TEST_ONLY"));
    if (g_strcmp0(variable("TESTBRIDGE_TEST_RUNNER_FAIL_FAST"), "1") == 0)
        add_flag(flags, "--bail");
    if (variable("COVERAGE_DIR")) {
        g_strv_builder_add_many(flags, "--coverage", "--coverage-reporter=lcov", NULL);
        add_flag(flags, "--coverage-dir=%s/coverage", scratch);
    }
    add_reporters(flags, config);
    g_strv_builder_addv(flags, (const char **)argv);
    return g_strv_builder_end(flags);
}

/* Bazel wants paths from the top of the workspace. A rule with no merger gets the result too. */
static gboolean hand_over_coverage(const char *lcov, const char *package, GError **error)
{
    g_autofree char *text = NULL;
    if (!variable("COVERAGE_DIR") || !g_file_get_contents(lcov, &text, NULL, NULL))
        return TRUE;
    g_autoptr(GString) records = g_string_new(text);
    g_autofree char *prefix = g_strconcat("\nSF:", package, "/", NULL);
    if (*package && !g_str_equal(package, "."))
        g_string_replace(records, "\nSF:", prefix, 0);
    g_autofree char *path = g_build_filename(variable("COVERAGE_DIR"), "perch.dat", NULL);
    (void)g_mkdir_with_parents(variable("COVERAGE_DIR"), ACCESSPERMS); /* the write will tell */
    return write_file(path, records->str, error) &&
           (variable("LCOV_MERGER") ||
            write_file(variable("COVERAGE_OUTPUT_FILE"), records->str, error));
}

static int run_staged(const Config *given, const Invocation *invocation, const char *scratch,
                      GError **error)
{
    g_autofree char *top = enter_stage(given->cwd, scratch, error);
    g_auto(GStrv) argv = make_argv(given, invocation->argv, scratch);
    Config *config = top ? config_load(argv, error) : NULL;
    if (!config)
        return EXIT_USAGE;
    strv_take(&config->reporter_options, g_strconcat("pathsFrom=", top, NULL));
    g_autofree char *package = path_relative(config->root, top);
    g_autofree char *lcov = g_build_filename(config->coverage_dir, "lcov.info", NULL);
    int code = command_test(config, &(Invocation){argv, invocation->started_us}, error);
    return code == EXIT_USAGE || hand_over_coverage(lcov, package, error) ? code : EXIT_USAGE;
}

/* Returns a folder for this run alone, and makes TMPDIR one inside it. */
static char *make_scratch(GError **error)
{
    g_autofree char *parent = path_real(variable("TEST_TMPDIR"));
    g_autofree char *scratch = g_build_filename(parent, "perch-XXXXXX", NULL);
    g_autofree char *temp = g_mkdtemp(scratch) ? g_build_filename(scratch, "tmp", NULL) : NULL;
    if (!temp || mkdir(temp, S_IRWXU) != 0) {
        perch_fail(error, PERCH_ERROR_TOOL,
                   "cannot write in TEST_TMPDIR (%s): %s\nSet it to a writable folder.", parent,
                   g_strerror(errno));
        return NULL;
    }
    g_setenv("TMPDIR", temp, TRUE);
    return g_steal_pointer(&scratch);
}

int command_bazel_test(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) given = config;
    if (given->changed) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "--changed cannot be used under Bazel, which would cache a part as the whole\n"
                   "Remove it: Bazel reruns only the targets whose inputs changed.");
        return EXIT_USAGE;
    }
    anchor_paths();
    if (!given->ci)
        g_setenv("CI", "1", TRUE);
    g_autofree char *scratch = make_scratch(error);
    if (!scratch || !write_file(variable("TEST_SHARD_STATUS_FILE"), "", error) ||
        !write_file(variable("TEST_PREMATURE_EXIT_FILE"), "", error))
        return EXIT_USAGE;
    int code = run_staged(given, invocation, scratch, error);
    if (variable("TEST_PREMATURE_EXIT_FILE"))
        (void)unlink(variable("TEST_PREMATURE_EXIT_FILE")); /* if it stays, the test fails */
    return code;
}
