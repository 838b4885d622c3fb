#include "project/other_runners.h"

#include <string.h>

#include "base/path.h"
#include "config/settings_file.h"
#include "config/values.h"

typedef struct {
    Setup *setup;
    const Manifest *manifest;
    Diagnostics *diagnostics;
    GStrv flags, operands; /* of the call */
    Search *search;        /* its one */
} Reading;

typedef struct {
    const char *program;
    Speech speech;
    const char *words[4]; /* between the program and the call's flags */

    /* Flags, each with a space on either side: those that take a value, those that are only about
     * output, and those whose meaning perch cannot keep when files run apart. */
    const char *valued, *dropped, *obstacles;

    /* Adds to the search and the ignored globs what the runner would take. */
    gboolean (*find)(Reading *reading, GError **error);
} OtherRunner;

static const char *dir_of(const Reading *reading)
{
    return reading->manifest->dir;
}

/* A leading `!` leaves files out. */
static gboolean add_glob(Reading *reading, const char *pattern, const char *base, GError **error)
{
    if (*pattern != '!')
        return search_add_glob(reading->search, pattern, base, error);
    Glob *glob = glob_new_covering(pattern + 1, base, error);
    if (glob)
        g_ptr_array_add(reading->setup->ignore, glob);
    return glob != NULL;
}

static gboolean add_globs(Reading *reading, char *const *patterns, const char *base, GError **error)
{
    while (*patterns && add_glob(reading, *patterns, base, error))
        patterns++;
    return !*patterns;
}

static GStrv texts_of(const cJSON *list)
{
    GStrv texts = g_new0(char *, 1);
    JSON_EACH (item, list) {
        if (cJSON_IsString(item))
            strv_take(&texts, g_strdup(item->valuestring));
    }
    return texts;
}

/* The value of the last such flag, or NULL. */
static const char *flag_value(const Reading *reading, const char *name)
{
    const char *value = NULL;
    for (char **flag = reading->flags; *flag; flag++) {
        if (g_str_has_prefix(*flag, name) && strchr("=", (*flag)[strlen(name)]))
            value = (*flag)[strlen(name)] ? *flag + strlen(name) + 1 : flag[1];
    }
    return value;
}

/* The file that --config names, or the first of these that exists; else an empty object. */
static cJSON *read_config(const Reading *reading, const char *const *names, GError **error)
{
    const char *named = flag_value(reading, "--config"), *path = NULL;
    for (; *names && !path; names++)
        path = diagnostics_look_for(reading->diagnostics, dir_of(reading), named ? named : *names);
    return path ? settings_file_read(path,
                                     &(ToolCall){dir_of(reading), reading->setup->settings->env},
                                     &reading->diagnostics->sources, error)
                : cJSON_CreateObject();
}

static gboolean find_for_tape(Reading *reading, GError **error)
{
    return add_globs(reading, reading->operands, dir_of(reading), error);
}

static gboolean find_for_ava(Reading *reading, GError **error)
{
    static const char *const configs[] = {"ava.config.js", "ava.config.cjs", "ava.config.mjs",
                                          NULL};
    static char *const usual[] = {"{,src/,source/}test", "**/__tests__/**/*",    "**/*.{spec,test}",
                                  "**/test-*",           "**/{test,tests}/**/*", NULL};
    static char *const never_usual[] = {"!**/__tests__/**/__{helper,fixture}{,s}__",
                                        "!**/{test,tests}/**/{helper,fixture}{,s}", NULL};
    g_autoptr(cJSON) file = read_config(reading, configs, error);
    if (!file)
        return FALSE;
    const cJSON *config = file->child ? file : json_get(reading->manifest->json, "ava");
    g_auto(GStrv) files = texts_of(json_get(config, "files"));
    if (*reading->operands || json_get(config, "typescript") || json_get(config, "sortTestFiles")) {
        reading->setup->obstacle = g_strdup("Only AVA can tell which files that names.");
        return TRUE;
    }
    g_autoptr(GString) endings = g_string_new(NULL);
    JSON_EACH (ending, json_get(config, "extensions")) {
        const char *name = ending->string ? ending->string : cJSON_GetStringValue(ending);
        g_string_append_printf(endings, "%s,", name ? name : "");
    }
    g_string_append(endings, endings->len > 0 ? "" : "js,cjs,mjs,");
    g_string_truncate(endings, endings->len - 1);

    gboolean names_files = FALSE;
    for (char **pattern = files; *pattern; pattern++)
        names_files |= **pattern != '!';
    for (char *const *name = usual; *name && !names_files; name++)
        strv_take(&files, g_strdup_printf("%s.{%s,%s}", *name, endings->str, endings->str));
    if (!names_files)
        strv_add_all(&files, never_usual);
    strv_take(&files, g_strdup("!**/_[!_]*"));
    return add_globs(reading, files, dir_of(reading), error);
}

static gboolean find_for_jasmine(Reading *reading, GError **error)
{
    static const char *const configs[] = {"spec/support/jasmine.mjs", "spec/support/jasmine.json",
                                          "spec/support/jasmine.js", NULL};
    g_autofree char *reporter = path_of_libexec("jasmine-reporter.cjs");
    strv_take(&reading->flags, g_strconcat("--reporter=", reporter, NULL));
    if (*reading->operands)
        return add_globs(reading, reading->operands, dir_of(reading), error);
    g_autoptr(cJSON) config = read_config(reading, configs, error);
    const char *folder = json_string(config, "spec_dir");
    g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", dir_of(reading));
    g_auto(GStrv) files = texts_of(json_get(config, "spec_files"));
    return config && add_globs(reading, files, base, error);
}

/* Its operands are a folder and a regular expression. */
static gboolean find_for_uvu(Reading *reading, GError **error)
{
    static char *const usual[] = {
        "**/{test,tests,__test__,__tests__}/**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}",
        "**/{test,*.test,*-test,*_test,*.spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}", NULL};
    const char *folder = *reading->operands;
    if (!folder)
        return add_globs(reading, usual, dir_of(reading), error);
    if (reading->operands[1])
        reading->setup->obstacle = g_strdup("Only uvu can tell which files that pattern names.");
    g_autofree char *base = g_canonicalize_filename(folder, dir_of(reading));
    return add_glob(reading, "**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}", base, error);
}

static gboolean find_for_bun(Reading *reading, GError **error)
{
    if (*reading->operands ||
        diagnostics_look_for(reading->diagnostics, dir_of(reading), "bunfig.toml"))
        reading->setup->obstacle = g_strdup("Only Bun can tell which files that names.");
    return add_glob(reading, "**/*[._]{test,spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}", dir_of(reading),
                    error);
}

static const OtherRunner runners[] = {
    {"ava",
     SPEECH_TAP,
     {"--tap"},
     " --config --node-arguments -T --timeout -c --concurrency ",
     " -v --verbose -t --tap --color --no-color ",
     " -m --match -w --watch -u --update-snapshots ",
     find_for_ava},
    {"tape",
     SPEECH_TAP_OR_NONE,
     {NULL},
     " -r --require ",
     " ",
     " -i --ignore --ignore-pattern ",
     find_for_tape},
    {"jasmine",
     SPEECH_TAP,
     {NULL},
     " ",
     " --color --no-color ",
     " --filter --reporter --parallel ",
     find_for_jasmine},
    {"uvu",
     SPEECH_EXIT_CODE,
     {NULL},
     " -r --require ",
     " -c --color ",
     " -i --ignore -C --cwd ",
     find_for_uvu},
    {"bun",
     SPEECH_EXIT_CODE,
     {"test"},
     " --timeout --preload -r ",
     " ",
     " --coverage -t --test-name-pattern --watch ",
     find_for_bun},
};

static gboolean lists(const char *flags, const char *word)
{
    g_autofree char *name = g_strdup_printf(" %.*s ", (int)strcspn(word, "="), word);
    return strstr(flags, name) != NULL;
}

static void sort_words(Reading *reading, const OtherRunner *runner, char *const *args)
{
    for (; *args; args++) {
        if (lists(runner->obstacles, *args) && !reading->setup->obstacle)
            reading->setup->obstacle =
                g_strdup_printf("Only %s can follow %s.", runner->program, *args);
        if (lists(runner->dropped, *args))
            continue;
        strv_take(**args == '-' || strchr(*args, '=') ? &reading->flags : &reading->operands,
                  g_strdup(*args));
        if (lists(runner->valued, *args) && !strchr(*args, '=') && args[1])
            strv_take(&reading->flags, g_strdup(*++args));
    }
}

gboolean other_runner_read(Setup *setup, const SetupPlan *plan, Diagnostics *diagnostics,
                           GError **error)
{
    const OtherRunner *runner = runners;
    while (!g_str_equal(runner->program, plan->call->program))
        runner++;
    Reading reading = {setup,
                       plan->manifest,
                       diagnostics,
                       g_new0(char *, 1),
                       g_new0(char *, 1),
                       search_new(plan->call->name)};
    g_ptr_array_add(setup->searches, reading.search);
    sort_words(&reading, runner, plan->call->args);
    gboolean ok = runner->find(&reading, error);
    if (*plan->call->node_args && !setup->obstacle)
        setup->obstacle = g_strdup("It is started with flags of Node's.");

    RunnerSettings *settings = setup->settings;
    g_free(settings->label);
    settings->label = g_strdup(runner->program);
    settings->speech = runner->speech;
    strv_take(&settings->args, g_strdup(runner->program));
    strv_add_all(&settings->args, (char *const *)runner->words);
    strv_add_all(&settings->args, reading.flags);
    gboolean takes_pattern = runner->find == find_for_uvu;
    strv_add_all(&settings->args, takes_pattern ? (char *[]){"{folder}", "{name-pattern}", NULL}
                                                : (char *[]){"{file}", NULL});
    setup->has_spec = TRUE;
    g_strfreev(reading.flags);
    g_strfreev(reading.operands);
    return ok;
}
