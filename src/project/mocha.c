#include "project/mocha.h"

#include <string.h>

#include "base/error.h"
#include "base/json_file.h"
#include "base/path.h"
#include "config/option_value.h"
#include "config/settings_file.h"
#include "config/values.h"
#include "script/variables.h"

/* In the order in which Mocha looks for them. */
static const char *const rc_names[] = {
    ".mocharc.cjs", ".mocharc.js",    ".mocharc.mjs",  ".mocharc.yaml",
    ".mocharc.yml", ".mocharc.jsonc", ".mocharc.json",
};

/* Mocha climbs for each name in turn. perch stops at top. */
static const char *find_rc(const char *start, const char *top, Diagnostics *diagnostics)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rc_names); i++) {
        g_autofree char *dir = g_strdup(start);
        do {
            const char *path = diagnostics_look_for(diagnostics, dir, rc_names[i]);
            if (path)
                return path;
        } while (!g_str_equal(dir, top) && path_climb(dir));
    }
    return NULL;
}

static gboolean choose_rc(const Config *config, const char *dir, const Part *call,
                          const GPtrArray *options, Diagnostics *diagnostics, const char **rc,
                          GError **error)
{
    const MochaOption *named = mocha_options_get(options, "config");
    if (config->mocharc) {
        *rc = *config->mocharc ? diagnostics_look_for(diagnostics, dir, config->mocharc) : NULL;
    } else if (!named) {
        *rc = find_rc(dir, call->tool == TOOL_MOCHA ? config->root : dir, diagnostics);
    } else if (!g_str_equal(named->value, "false")) {
        *rc = diagnostics_look_for(diagnostics, dir, named->value);
        if (!*rc)
            return perch_fail(error, PERCH_ERROR_CONFIG,
                              "%s: Mocha's config file %s does not exist\nCheck the path.",
                              named->origin, named->value);
    }
    return TRUE;
}

/* perch's own reader takes more: an empty file, and trailing commas. */
static gboolean check_as_mocha(const char *rc, GError **error)
{
    gsize length = 0;
    gboolean is_json = g_str_has_suffix(rc, ".json") || g_str_has_suffix(rc, ".jsonc");
    g_autofree char *text = is_json ? json_read_text(rc, &length, NULL) : NULL;
    cJSON_Minify(text);
    g_autoptr(cJSON) json = cJSON_Parse(text);
    return !text || json ||
           perch_fail(error, PERCH_ERROR_CONFIG,
                      "%s: Mocha cannot read this as JSON\n"
                      "It must hold an object, with no comma after the last item of anything.",
                      rc);
}

static gboolean add_rc(GPtrArray *options, const char *rc, const char *dir, const Part *call,
                       Diagnostics *diagnostics, GError **error)
{
    const ToolCall mochas = {dir, call->env, call->tool == TOOL_MOCHA ? call->args : NULL};
    g_autoptr(cJSON) settings = settings_file_read(rc, &mochas, &diagnostics->sources, error);
    if (settings)
        mocha_options_add_object(options, settings, rc);
    return settings != NULL;
}

/* The options of Mocha's that perch takes as its own. */
static void add_own_options(GPtrArray *options, const Config *config)
{
    g_autoptr(cJSON) own = cJSON_CreateObject();
    json_add_strv(own, "extension", config->extensions);
    if (config_origin(config, "recursive"))
        cJSON_AddBoolToObject(own, "recursive", config->recursive);
    if (config_origin(config, "parallel"))
        cJSON_AddBoolToObject(own, "parallel", config->parallel);
    mocha_options_add_object(options, own, "perch's settings");
}

static gboolean add_package_key(GPtrArray *options, const Manifest *manifest,
                                Diagnostics *diagnostics, gboolean *has_key, GError **error)
{
    const MochaOption *named = mocha_options_get(options, "package");
    if (named && g_str_equal(named->value, "false"))
        return TRUE;
    g_autofree char *path =
        named ? g_canonicalize_filename(named->value, manifest->dir) : g_strdup(manifest->path);
    if (named)
        diagnostics_look_for(diagnostics, manifest->dir, path);
    g_autoptr(cJSON) other = named ? json_read_file(path, error) : NULL;
    const cJSON *key = json_get(named ? other : manifest->json, "mocha");
    *has_key = cJSON_IsObject(key);
    if (*has_key)
        mocha_options_add_object(options, key, path);
    return !named || other;
}

GPtrArray *mocha_read(const Config *config, const Manifest *manifest, const Part *call,
                      Diagnostics *diagnostics, const char **source, GError **error)
{
    g_autoptr(GPtrArray) options = mocha_options_new();
    add_own_options(options, config);
    if (call->tool == TOOL_MOCHA)
        mocha_options_add_args(options, call->args, call->origin);
    const char *variable = variables_get(call->env, "MOCHA_OPTIONS");
    g_auto(GStrv) words = NULL;
    if (variable && g_shell_parse_argv(variable, NULL, &words, NULL))
        mocha_options_add_args(options, words, "MOCHA_OPTIONS");

    const char *rc = NULL;
    if (!choose_rc(config, manifest->dir, call, options, diagnostics, &rc, error) ||
        (rc && !add_rc(options, rc, manifest->dir, call, diagnostics, error)) ||
        (rc && call->tool == TOOL_MOCHA && !check_as_mocha(rc, error)))
        return NULL;

    gboolean has_key = FALSE;
    if (!add_package_key(options, manifest, diagnostics, &has_key, error))
        return NULL;
    if (options->len > OPTION_MAX_ITEMS) {
        perch_fail(error, PERCH_ERROR_CONFIG,
                   "%s: Mocha's settings have more than %d items\nUse globs to say it in fewer.",
                   rc ? rc : manifest->path, OPTION_MAX_ITEMS);
        return NULL;
    }

    *source = rc;
    if (!rc && (has_key || call->tool == TOOL_MOCHA))
        *source = manifest->path ? manifest->path : manifest->dir;
    return g_steal_pointer(&options);
}

static gboolean is_own_interface(const MochaOption *ui)
{
    return g_str_equal(ui->value, "bdd") || g_str_equal(ui->value, "tdd");
}

static gboolean is_set(const MochaOption *option)
{
    return !g_str_equal(option->value, "false") && !g_str_equal(option->value, "0");
}

char *mocha_find_obstacle(const GPtrArray *options)
{
    const MochaOption *ui = mocha_options_get(options, "ui");
    if (ui && !is_own_interface(ui))
        return g_strdup_printf("Only Mocha has the \"%.80s\" interface.", ui->value);
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        if (option->use == MOCHA_USE_MISSING && is_set(option))
            return g_strdup_printf("Only Mocha has the option \"%.80s\".", option->name);
    }
    return NULL;
}

static gboolean apply_ui(const MochaOption *ui, RunnerSettings *settings, GError **error)
{
    if (!is_own_interface(ui))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s: perch does not have Mocha's \"%.80s\" interface\n"
                          "It runs \"bdd\" and \"tdd\".",
                          ui->origin, ui->value);
    g_free(settings->ui);
    settings->ui = g_strdup(ui->value);
    return TRUE;
}

static gboolean apply_timeout(const MochaOption *timeout, RunnerSettings *settings, GError **error)
{
    gboolean is_off = g_str_equal(timeout->value, "false");
    settings->timeout_ms = is_off ? 0 : value_duration_ms(timeout->value);
    return settings->timeout_ms >= 0 ||
           perch_fail(error, PERCH_ERROR_CONFIG,
                      "%s: the timeout \"%.80s\" is not a time\n"
                      "Give milliseconds, such as 5000, or a unit, such as \"5s\".",
                      timeout->origin, timeout->value);
}

static gboolean apply_retries(const MochaOption *retries, RunnerSettings *settings, GError **error)
{
    gint64 count = 0;
    if (!g_ascii_string_to_signed(retries->value, 10, -1, G_MAXINT, &count, NULL))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s: \"%.80s\" is not a number of retries\nGive one such as 2.",
                          retries->origin, retries->value);
    settings->retries = (int)MAX(count, 0);
    return TRUE;
}

/* The caller frees it. */
static char *node_flag(const MochaOption *option)
{
    if (g_str_equal(option->name, "node-option"))
        return g_strconcat("--", option->value + strspn(option->value, "-"), NULL);
    gboolean is_v8s =
        g_str_has_prefix(option->name, "v8-") && !g_str_equal(option->name, "v8-pool-size");
    const char *name = option->name + (is_v8s ? strlen("v8-") : 0);
    if (g_str_equal(option->value, "true") || g_str_equal(option->value, "false"))
        return g_strconcat(*option->value == 't' ? "--" : "--no-", name, NULL);
    return g_strconcat("--", name, "=", option->value, NULL);
}

static void add_modules(const GPtrArray *options, const char *name, const char *dir, GStrv *list)
{
    g_auto(GStrv) modules = mocha_options_list(options, name, TRUE);
    for (char **module = modules; *module; module++)
        strv_take(list, value_module(*module, dir));
}

static void add_setup_files(const GPtrArray *options, RunnerSettings *settings)
{
    g_auto(GStrv) files = mocha_options_list(options, "file", TRUE);
    for (char **file = files; *file; file++) {
        g_autofree char *path = g_canonicalize_filename(*file, settings->dir);
        strv_take(&settings->file, value_module(path, settings->dir));
    }
}

/* The `mocha` field of a `run`, which is made on demand. */
static cJSON *rules_of(RunnerSettings *settings)
{
    settings->extra = settings->extra ? settings->extra : cJSON_CreateObject();
    cJSON *rules = (cJSON *)json_get(settings->extra, "mocha");
    return rules ? rules : cJSON_AddObjectToObject(settings->extra, "mocha");
}

static void add_rules(const GPtrArray *options, RunnerSettings *settings)
{
    static const char *const switches[][2] = {{"invert", "invert"},
                                              {"async-only", "asyncOnly"},
                                              {"forbid-pending", "forbidPending"},
                                              {"sort", "sort"}};
    static const char *const texts[] = {"grep", "fgrep"};
    for (gsize i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (mocha_options_is_on(options, switches[i][0]))
            cJSON_AddTrueToObject(rules_of(settings), switches[i][1]);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        const MochaOption *option = mocha_options_get(options, texts[i]);
        if (option && !g_str_equal(option->value, "false"))
            json_add_string(rules_of(settings), texts[i], option->value);
    }
    g_auto(GStrv) globals = mocha_options_list(options, "global", TRUE);
    if (mocha_options_is_on(options, "check-leaks"))
        json_add_strv(rules_of(settings), "allowedGlobals", globals);
}

/* One that is not installed counts as the latest. */
static gboolean is_at_least(const char *dir, int major, int minor)
{
    g_autofree char *older = package_version_before("mocha", dir, major, minor);
    return !older;
}

gboolean mocha_requires_modules(const char *dir)
{
    return is_at_least(dir, 11, 7);
}

/* ts-mocha is Mocha with itself as the first required module, and its flags as variables. */
static void apply_ts_mocha(const GPtrArray *options, RunnerSettings *settings)
{
    g_auto(GStrv) others = settings->require;
    settings->require = g_strdupv((char *[]){"ts-mocha", NULL});
    strv_add_all(&settings->require, others);
    g_autofree char *project = g_strconcat("_TS_PROJECT_PATH__=", settings->tsconfig, NULL);
    if (settings->tsconfig)
        variables_change(&settings->env, project);
    if (mocha_options_is_on(options, "paths"))
        variables_change(&settings->env, "TS_CONFIG_PATHS=true");
    if (mocha_options_is_on(options, "type-check"))
        variables_change(&settings->env, "TS_TYPE_CHECK=true");
}

void mocha_apply_call(const GPtrArray *options, const char *program, RunnerSettings *settings)
{
    cJSON_AddTrueToObject(rules_of(settings), "isCalled");
    if (is_at_least(settings->dir, 8, 0))
        cJSON_AddTrueToObject(rules_of(settings), "passesRejections");
    settings->is_mochas = !mocha_options_is_on(options, "parallel");
    if (g_str_equal(program, "ts-mocha"))
        apply_ts_mocha(options, settings);
}

gboolean mocha_apply(const GPtrArray *options, RunnerSettings *settings, Diagnostics *diagnostics,
                     GError **error)
{
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        if (option->use == MOCHA_USE_NODE || g_str_equal(option->name, "node-option"))
            strv_take(&settings->node_args, node_flag(option));
        else if (option->use == MOCHA_USE_MISSING && is_set(option))
            diagnostics_warn(diagnostics,
                             "%s: perch does not apply Mocha's \"%.80s\", so results may differ",
                             option->origin, option->name);
        else if (option->use == MOCHA_USE_UNKNOWN && is_set(option))
            diagnostics_warn(diagnostics, "%s: \"%.80s\" is no option of Mocha's that perch knows",
                             option->origin, option->name);
    }
    add_modules(options, "import", settings->dir, &settings->require);
    add_modules(options, "require", settings->dir, &settings->require);
    add_setup_files(options, settings);
    add_rules(options, settings);
    settings->retry_alone = !mocha_options_is_on(options, "parallel");
    settings->bail = mocha_options_is_on(options, "bail");
    if (mocha_options_get(options, "forbid-only"))
        settings->forbid_only = mocha_options_is_on(options, "forbid-only");

    const MochaOption *retries = mocha_options_get(options, "retries");
    const MochaOption *project = mocha_options_get(options, "project");
    const MochaOption *ui = mocha_options_get(options, "ui");
    const MochaOption *timeout = mocha_options_get(options, "timeout");
    if (project)
        settings->tsconfig = g_canonicalize_filename(project->value, settings->dir);
    return (!retries || apply_retries(retries, settings, error)) &&
           (!ui || apply_ui(ui, settings, error)) &&
           (!timeout || apply_timeout(timeout, settings, error));
}

/* Mocha takes a spec that is no glob as a file, as a file without its extension, or as a folder. */
static gboolean add_mocha_path(Search *search, const char *path, const GPtrArray *options,
                               GError **error)
{
    static const char *const usual[] = {"js", "cjs", "mjs", NULL};

    g_auto(GStrv) given = mocha_options_list(options, "extension", TRUE);
    const char *depth = mocha_options_is_on(options, "recursive") ? "**/*." : "*.";
    gboolean is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    search_add_file(search, path);
    for (const char *const *at = *given ? (const char *const *)given : usual; *at && !is_file;
         at++) {
        const char *extension = *at + (**at == '.');
        g_autofree char *file = g_strconcat(path, ".", extension, NULL);
        g_autofree char *pattern = g_strconcat(depth, extension, NULL);
        search_add_file(search, file);
        if (!search_add_glob(search, pattern, path, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_spec(GPtrArray *searches, const char *spec, const char *dir,
                         const GPtrArray *options, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(spec, dir);
    Search *search = search_new(spec);
    g_ptr_array_add(searches, search);
    return search_is_glob(spec, dir) ? search_add_glob(search, spec, dir, error)
                                     : add_mocha_path(search, path, options, error);
}

static gboolean add_ignore(GPtrArray *ignore, const char *pattern, const char *dir, GError **error)
{
    Glob *glob = glob_new(pattern, dir, error);
    if (glob)
        g_ptr_array_add(ignore, glob);
    return glob != NULL;
}

/* With no spec, Mocha looks in test/. Where nothing shows that Mocha itself is still run, as when
 * a .mocharc only sets a timeout, the usual names count too, so that no test is passed over. */
static gboolean add_default(GPtrArray *searches, const char *dir, gboolean is_called,
                            const GPtrArray *options, GError **error)
{
    g_autofree char *folder = g_build_filename(dir, "test", NULL);
    Search *search = search_new("Mocha's test/");
    g_ptr_array_add(searches, search);
    if (!is_called)
        search_add_fallback(search, search_new_usual(dir));
    if (!is_called && !mocha_options_get(options, "extension"))
        search_add_test_names(search, dir);
    return add_mocha_path(search, folder, options, error);
}

gboolean mocha_add_searches(const GPtrArray *options, const char *dir, gboolean is_called,
                            GPtrArray *searches, GPtrArray *ignore, GError **error)
{
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        gboolean ok = TRUE;
        if (g_str_equal(option->name, "spec"))
            ok = add_spec(searches, option->value, dir, options, error);
        else if (g_str_equal(option->name, "ignore"))
            ok = add_ignore(ignore, option->value, dir, error);
        if (!ok) {
            g_prefix_error(error, "%s: ", option->origin);
            return FALSE;
        }
    }
    return searches->len > 0 || add_default(searches, dir, is_called, options, error);
}

GStrv mocha_folder_globs(const GPtrArray *options)
{
    const char *any = mocha_options_is_on(options, "recursive") ? "**/*" : "*";
    GStrv globs = mocha_options_list(options, "extension", TRUE);
    for (char **glob = globs; *glob; glob++) {
        g_autofree char *extension = *glob;
        *glob = g_strconcat(any, *extension == '.' ? "" : ".", extension, NULL);
    }
    if (!*globs)
        strv_take(&globs, g_strdup(any));
    return globs;
}
