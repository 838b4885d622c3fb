#include "loop/survey.h"

#include <string.h>

#include "base/path.h"
#include "config/load.h"
#include "loop/shards.h"
#include "loop/type_check.h"

static void add_sources(Setting *setting, const char *const *paths)
{
    for (; *paths; paths++)
        g_hash_table_add(setting->sources, g_strdup(*paths));
}

static Hash hash_installed(const Setting *setting)
{
    Hash hash = hash_text(setting->node->version);
    for (const char *const *path = project_install_records(setting->project); *path; path++) {
        g_autofree char *bytes = NULL;
        gsize length = 0;
        if (g_file_get_contents(*path, &bytes, &length, NULL))
            hash = hash_join(hash, hash_bytes(bytes, length));
    }
    return hash;
}

Setting *setting_new(Config **config, Git *git, GError **error)
{
    g_autoptr(Setting) setting = g_atomic_rc_box_new0(Setting);
    setting->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    setting->node = nodejs_find((*config)->cache_dir, error);
    setting->project = setting->node ? project_open(*config, git, error) : NULL;
    if (!setting->project)
        return NULL;
    setting->config = g_steal_pointer(config);
    setting->installed = hash_installed(setting);
    add_sources(setting, (const char *const *)setting->config->sources);
    add_sources(setting, project_sources(setting->project));
    add_sources(setting, project_install_records(setting->project));
    return g_steal_pointer(&setting);
}

Setting *setting_ref(Setting *setting)
{
    return g_atomic_rc_box_acquire(setting);
}

static void clear_setting(gpointer data)
{
    Setting *setting = data;
    g_clear_pointer(&setting->project, project_free);
    g_clear_pointer(&setting->node, nodejs_free);
    g_hash_table_unref(setting->sources);
    g_clear_pointer(&setting->config, config_free);
}

void setting_unref(Setting *setting)
{
    g_atomic_rc_box_release_full(setting, clear_setting);
}

GraphOptions setting_graph_options(const Setting *setting)
{
    const Config *config = setting->config;
    GraphOptions options = {
        .root = config->root,
        .cache_dir = config->emit_cache ? config->cache_dir : NULL,
        .tsconfig = config->project,
        .options = config->compiler_options,
        .node = setting->node->path,
        .installed = setting->installed,
    };
    if (config->isolated_transpile >= 0)
        options.mode = config->isolated_transpile ? EMIT_ISOLATED : EMIT_WHOLE;
    return options;
}

static void add_matches(GStrvBuilder *matches, const Glob *glob, const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    if (!dir && glob_matches(glob, path))
        g_strv_builder_add(matches, path);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        gboolean is_detour =
            g_file_test(child, G_FILE_TEST_IS_SYMLINK) && g_file_test(child, G_FILE_TEST_IS_DIR);
        if (strcmp(name, "node_modules") != 0 && strcmp(name, ".git") != 0 && !is_detour)
            add_matches(matches, glob, child);
    }
}

static char *describe_shortfall(const Project *project, const GPtrArray *files)
{
    if (files->len > 0) {
        const char *pattern = project_unmatched_pattern(project);
        return pattern ? g_strdup_printf("No test file matches \"%s\".", pattern) : NULL;
    }
    g_autofree char *search = project_describe_search(project);
    g_autofree char *first = project_suggest_test(project);
    return g_strdup_printf("No test files were found.\nLooked for %s.%s%s", search,
                           first ? "\n\n" : "", first ? first : "");
}

typedef struct {
    Survey *survey;
    const RunnerSettings *settings;
    gboolean answered;
    Hash sources;
    AskedFunc done;
    gpointer data;
} Inquiry;

Survey *survey_new(Setting *setting)
{
    Survey *survey = g_new0(Survey, 1);
    survey->setting = setting_ref(setting);
    survey->inquiries = g_ptr_array_new_with_free_func(g_free);
    return survey;
}

static void on_listed(const cJSON *listed, Hash sources, gpointer data)
{
    Inquiry *inquiry = data;
    Survey *survey = inquiry->survey;
    survey->lacks_list |= json_get(listed, "error") != NULL;
    inquiry->answered = TRUE;
    inquiry->sources = sources;
    project_take_list(survey->setting->project, inquiry->settings, listed);
    JSON_EACH (path, json_get(listed, "sources")) {
        if (cJSON_IsString(path) && g_path_is_absolute(path->valuestring))
            g_hash_table_add(survey->setting->sources,
                             g_canonicalize_filename(path->valuestring, "/"));
    }
    for (guint i = 0; i < survey->inquiries->len; i++) {
        if (!((const Inquiry *)survey->inquiries->pdata[i])->answered)
            return;
    }
    inquiry->done(inquiry->data);
}

static cJSON *describe_server(const Config *config)
{
    cJSON *server = cJSON_CreateObject();
    json_add_string(server, "target", config->target);
    json_add_string(server, "launch", config->browser_launch);
    json_add_string(server, "style", config->theme);
    json_add_string(server, "browser", config->browser);
    json_add_string(server, "bindAddress", config->bind_address);
    json_add_string(server, "root", config->server_root ? config->server_root : config->root);
    cJSON_AddBoolToObject(server, "bundle", config->bundle);
    cJSON_AddBoolToObject(server, "sourceMaps", config->source_maps);
    cJSON_AddBoolToObject(server, "verbose", config->verbose);
    return server;
}

void survey_ask_runners(Survey *survey, Pool *pool, gboolean watching, AskedFunc done,
                        gpointer data)
{
    const Setting *setting = survey->setting;
    const Config *config = setting->config;
    g_autoptr(cJSON) server = describe_server(config);
    pool_configure(pool, &(PoolOptions){setting->node, setting->installed, config->root,
                                        config->cache_dir, (guint)config->jobs, watching,
                                        config->ci, server});
    const GPtrArray *foreign = project_foreign(setting->project);

    for (guint i = 0; i < foreign->len; i++) {
        Inquiry *inquiry = g_new0(Inquiry, 1);
        *inquiry = (Inquiry){survey, foreign->pdata[i], .done = done, .data = data};
        g_ptr_array_add(survey->inquiries, inquiry);
        pool_list(pool, inquiry->settings, on_listed, inquiry);
    }
    if (foreign->len == 0)
        done(data);
}

void survey_find_files(Survey *survey)
{
    const Setting *setting = survey->setting;
    survey->files = project_find_tests(setting->project);
    survey->named_folders = g_strdupv((char **)project_named_folders(setting->project));
    survey->warnings = g_strdupv((char **)project_warnings(setting->project));
    survey->shortfall = describe_shortfall(setting->project, survey->files);
    if (setting->config->coverage)
        survey->covered = coverage_sources_find(setting->config, survey->files);
    if (setting->config->shard.total > 0)
        survey->whole = shards_deal(setting->config, survey->files);
    type_check_add_files(setting->config, survey->files);
    survey->missing_tool = type_check_find_lack(survey->files);
    survey->triggered = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < setting->config->triggers->len; i++) {
        const Trigger *trigger = setting->config->triggers->pdata[i];
        g_autoptr(GStrvBuilder) matches = g_strv_builder_new();
        add_matches(matches, trigger->files, glob_prefix(trigger->files));
        g_ptr_array_add(survey->triggered, g_strv_builder_end(matches));
    }
}

void survey_dismiss_runners(const Survey *survey, Pool *pool)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_extend(wanted, (GPtrArray *)project_foreign(survey->setting->project), NULL, NULL);
    for (guint i = 0; i < survey->files->len; i++) {
        RunnerSettings *settings = ((const TestFile *)survey->files->pdata[i])->settings;
        if (!g_ptr_array_find(wanted, settings, NULL))
            g_ptr_array_add(wanted, settings);
    }
    pool_keep_only(pool, wanted);
}

void survey_free(Survey *survey)
{
    g_clear_pointer(&survey->files, g_ptr_array_unref);
    g_clear_pointer(&survey->triggered, g_ptr_array_unref);
    g_ptr_array_unref(survey->inquiries);
    g_strfreev(survey->named_folders);
    g_strfreev(survey->warnings);
    g_clear_pointer(&survey->covered, coverage_sources_free);
    g_free(survey->missing_tool);
    g_free(survey->shortfall);
    setting_unref(survey->setting);
    g_free(survey);
}

static GStrv unseen_inputs_of(const Survey *survey, const TestFile *file)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_strv_builder_addv(inputs, (const char **)file->settings->startup);
    for (guint i = 0; i < survey->triggered->len; i++) {
        const Trigger *trigger = survey->setting->config->triggers->pdata[i];
        if (glob_list_matches(trigger->tests, file->path))
            g_strv_builder_addv(inputs, survey->triggered->pdata[i]);
    }
    return g_strv_builder_end(inputs);
}

static Hash environment_of(const Survey *survey, const RunnerSettings *settings)
{
    const Setting *setting = survey->setting;
    Hash hash =
        hash_join(setting->installed, runner_settings_hash(settings, setting->config->root));
    if (survey->covered)
        hash = hash_join(hash, coverage_sources_rule(survey->covered));
    for (guint i = 0; i < survey->inquiries->len; i++) {
        const Inquiry *inquiry = survey->inquiries->pdata[i];
        if (strcmp(inquiry->settings->runner, settings->runner) == 0 &&
            strcmp(inquiry->settings->dir, settings->dir) == 0)
            hash = hash_join(hash, inquiry->sources);
    }
    return hash;
}

void survey_apply(const Survey *survey, const TestFile *file, Graph *graph, Program **program,
                  gpointer owner)
{
    const RunnerSettings *settings = file->settings;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)settings->require);
    g_strv_builder_addv(names, (const char **)settings->file);
    g_auto(GStrv) setup = g_strv_builder_end(names);
    g_auto(GStrv) inputs = unseen_inputs_of(survey, file);
    const ProgramSpec spec = {
        .path = file->path,
        .project = settings->project,
        .setup = setup,
        .inputs = inputs,
        .environment = environment_of(survey, settings),
        .by_source = !runner_has(settings, RUNNER_USES_EMIT),
    };
    if (*program)
        program_configure(*program, &spec);
    else
        *program = program_new(graph, &spec, owner);
}
