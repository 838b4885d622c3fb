#include "project/mocha.h"

#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "config/option_value.h"
#include "config/settings_file.h"
#include "config/values.h"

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

static gboolean add_rc(GPtrArray *options, const char *rc, const char *dir,
                       Diagnostics *diagnostics, GError **error)
{
    g_autoptr(cJSON) settings = settings_file_read(rc, dir, &diagnostics->sources, error);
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

GPtrArray *mocha_read(const Config *config, const Manifest *manifest, const Part *call,
                      Diagnostics *diagnostics, const char **source, GError **error)
{
    g_autoptr(GPtrArray) options = mocha_options_new();
    add_own_options(options, config);
    if (call->tool == TOOL_MOCHA)
        mocha_options_add_args(options, call->args, call->origin);

    const char *rc = NULL;
    if (!choose_rc(config, manifest->dir, call, options, diagnostics, &rc, error) ||
        (rc && !add_rc(options, rc, manifest->dir, diagnostics, error)))
        return NULL;

    const cJSON *key = json_get(manifest->json, "mocha");
    const MochaOption *package = mocha_options_get(options, "package");
    gboolean has_key = cJSON_IsObject(key) && !(package && g_str_equal(package->value, "false"));
    if (has_key)
        mocha_options_add_object(options, key, manifest->path);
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

static gboolean apply_ui(const MochaOption *ui, RunnerSettings *settings, GError **error)
{
    if (!g_str_equal(ui->value, "bdd") && !g_str_equal(ui->value, "tdd"))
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
    if (g_str_equal(option->value, "true") || g_str_equal(option->value, "false"))
        return g_strconcat(*option->value == 't' ? "--" : "--no-", option->name, NULL);
    return g_strconcat("--", option->name, "=", option->value, NULL);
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

gboolean mocha_apply(const GPtrArray *options, RunnerSettings *settings, Diagnostics *diagnostics,
                     GError **error)
{
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        if (option->use == MOCHA_USE_NODE || g_str_equal(option->name, "node-option"))
            strv_take(&settings->node_args, node_flag(option));
        else if (option->use == MOCHA_USE_MISSING && !g_str_equal(option->value, "false") &&
                 !g_str_equal(option->value, "0"))
            diagnostics_warn(diagnostics,
                             "%s: perch does not apply Mocha's \"%.80s\", so results may differ",
                             option->origin, option->name);
    }
    add_modules(options, "import", settings->dir, &settings->require);
    add_modules(options, "require", settings->dir, &settings->require);
    add_setup_files(options, settings);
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
