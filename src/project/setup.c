#include "project/setup.h"

#include "base/path.h"
#include "config/values.h"
#include "project/merge_settings.h"
#include "project/mocha.h"
#include "project/node_test.h"
#include "project/other_runners.h"
#include "project/startup.h"

void setup_free(Setup *setup)
{
    file_list_free(setup->list);
    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++)
        runner_settings_unref(setup->imported[tool]);
    runner_settings_unref(setup->settings);
    runner_settings_unref(setup->base);
    g_free(setup->source);
    g_free(setup->name);
    g_free(setup->obstacle);
    g_strfreev(setup->folder_globs);
    g_ptr_array_unref(setup->searches);
    g_ptr_array_unref(setup->ignore);
    g_free(setup);
}

static void free_list_item(gpointer setup)
{
    setup_free(setup);
}

GPtrArray *setup_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_list_item);
}

gboolean setup_excludes(const Setup *setup, const char *path)
{
    return glob_list_matches(setup->ignore, path) ||
           g_strv_contains((const char *const *)setup->settings->require, path) ||
           g_strv_contains((const char *const *)setup->settings->file, path);
}

guint setup_place(const Setup *setup, const char *path)
{
    g_autoptr(GPtrArray) nothing = glob_list_new();
    const WalkRules rules = {NULL, nothing, .is_runners = TRUE};
    guint index = 0;
    while (index < setup->searches->len &&
           !search_would_find(setup->searches->pdata[index], &rules, path))
        index++;
    return 2 * index +
           (index < setup->searches->len && search_is_one_glob(setup->searches->pdata[index]));
}

static RunnerSettings *settings_for_tool(const Setup *setup, Tool tool)
{
    RunnerSettings *settings = runner_settings_copy(setup->base);
    settings->runner = g_strdup(tool_runner(tool)->name);
    settings->label = g_strdup(settings->runner);
    settings->timeout_ms = tool_has(tool, RUNNER_IS_OWN) ? setup->config->timeout_ms : -1;
    return settings;
}

/* Takes package. */
static Setup *setup_alloc(const Config *config, Tool tool, const char *dir, char *package)
{
    Setup *setup = g_new(Setup, 1);
    *setup = (Setup){config, tool, runner_settings_new(), .searches = search_list_new(),
                     .ignore = glob_list_new()};
    setup->base->package = package;
    setup->base->project = g_strdup("");
    setup->base->dir = g_strdup(dir);
    setup->base->script_dir = g_strdup(dir);
    setup->base->ui = g_strdup(config->ui);
    setup->base->forbid_only = config->forbid_only;
    return setup;
}

RunnerSettings *setup_settings_by_import(Setup *setup, Tool tool)
{
    if (setup->imported[tool])
        return setup->imported[tool];
    RunnerSettings *settings = settings_for_tool(setup, tool);
    settings->why = g_strconcat("the file imports ", tool_runner(tool)->signs.module, NULL);
    settings->refusal = g_strdup(setup->settings->refusal);
    if (!settings->refusal && tool_has(tool, RUNNER_IS_FOREIGN))
        settings->refusal = tool_check_installed(tool, settings->dir);
    merge_config_settings(settings, setup->config, tool, (LoaderFacts){0});
    startup_add_env_files(settings);
    return setup->imported[tool] = settings;
}

static gboolean read_mocha(Setup *setup, const SetupPlan *plan, Diagnostics *diagnostics,
                           GError **error)
{
    const char *source = NULL, *dir = plan->manifest->dir;
    g_autoptr(GPtrArray) options =
        mocha_read(plan->config, plan->manifest, plan->call, diagnostics, &source, error);
    if (!options)
        return FALSE;
    setup->obstacle = setup->is_called ? mocha_find_obstacle(options) : NULL;
    if (setup->obstacle && !plan->config->runner)
        return TRUE;
    if (!mocha_apply(options, setup->settings, diagnostics, error))
        return FALSE;
    if (setup->is_called)
        mocha_apply_call(options, plan->call->program, setup->settings);
    setup->passes_with_no_test = setup->is_called && !mocha_options_is_on(options, "fail-zero");

    setup->tool = source ? TOOL_MOCHA : TOOL_NONE;
    setup->source = g_strdup(source);
    setup->has_spec = mocha_options_get(options, "spec") != NULL;
    if (!source && !plan->config->recursive && !*plan->config->extensions)
        return TRUE;
    setup->folder_globs = mocha_folder_globs(options);
    return mocha_add_searches(options, dir, plan->call->tool == TOOL_MOCHA, setup->searches,
                              setup->ignore, error);
}

static gboolean read_node_test(Setup *setup, const SetupPlan *plan, Diagnostics *diagnostics,
                               GError **error)
{
    RunnerSettings *settings = setup->settings;
    g_auto(GStrv) specs = node_test_apply(plan->call->args, settings);
    setup->obstacle = node_test_find_obstacle(plan->call->args, plan->config->global_setup != NULL);
    setup->passes_with_no_test = TRUE;
    setup->passes_with_no_file = !*specs;
    settings->extra = cJSON_CreateObject();
    cJSON_AddTrueToObject(settings->extra, "countsFile");
    setup->has_spec = *specs != NULL;
    return node_test_add_searches(
        setup->searches, specs, settings->dir,
        node_test_takes_typescript(settings, plan->use->node_major, plan->use->node_minor), error);
}

/* The arguments of one runner mean nothing to another. */
static gboolean read_runner(Setup *setup, const SetupPlan *plan, Diagnostics *diagnostics,
                            GError **error)
{
    if (tool_has(plan->tool, RUNNER_IS_OWN))
        return read_mocha(setup, plan, diagnostics, error);
    gboolean is_called = plan->tool == plan->call->tool;
    setup->source = g_strdup(plan->source);
    if (is_called && plan->tool == TOOL_OTHER)
        return other_runner_read(setup, plan, diagnostics, error);
    if (is_called && plan->tool == TOOL_NODE)
        return read_node_test(setup, plan, diagnostics, error);
    if (is_called) {
        g_strfreev(setup->settings->args);
        setup->settings->args = g_strdupv(plan->call->args);
        g_autofree char *why =
            foreign_find_obstacle(plan->tool, plan->manifest->dir, plan->call->args);
        setup->obstacle = why ? g_strconcat(why, ".", NULL) : NULL;
        setup->has_spec = TRUE;
    }
    return TRUE;
}

static char *explain(const Setup *setup, const SetupPlan *plan)
{
    const char *title =
        setup->tool == TOOL_OTHER ? setup->settings->label : tool_runner(setup->tool)->title;
    const Config *config = plan->config;
    if (config->runner)
        return g_strconcat("it was chosen by ", config_origin(config, "runner"), NULL);
    if (setup->tool == TOOL_NONE)
        return g_strdup("it is the default");
    if (setup->tool == plan->call->tool)
        return g_strconcat("the test script runs ", title, NULL);
    if (!setup->source)
        return g_strconcat("the package depends on ", title, NULL);
    g_autofree char *shown = path_relative(setup->source, config->root);
    return g_strconcat(shown, " has settings for ", title, NULL);
}

static gboolean mocks_modules(const Manifest *manifest)
{
    return manifest_depends_on(manifest, "testdouble") || manifest_depends_on(manifest, "esmock") ||
           manifest_depends_on(manifest, "quibble");
}

static gboolean requires_modules(const Setup *setup, const Manifest *manifest)
{
    return setup->tool == TOOL_MOCHA && setup->is_called &&
           g_strcmp0(json_string(manifest->json, "type"), "module") == 0 &&
           mocha_requires_modules(manifest->dir);
}

static gboolean lacks_typescript(const Manifest *manifest, Diagnostics *diagnostics)
{
    g_autofree char *typescript = package_find_manifest("typescript", manifest->dir);
    return !typescript || !diagnostics_look_for(diagnostics, manifest->dir, "tsconfig.json");
}

static LoaderFacts find_loader_facts(const Setup *setup, const Manifest *manifest,
                                     Diagnostics *diagnostics)
{
    LoaderFacts facts = {setup->is_called, mocks_modules(manifest),
                         requires_modules(setup, manifest)};
    /* In CommonJS a type may be exported like a value. In an ES module only TypeScript allows it.
     */
    facts.needs_own |= facts.requires_modules && lacks_typescript(manifest, diagnostics);
    return facts;
}

/* Files that are chosen by what they depend on each need a record of their own. */
static gboolean is_mochas_run(const SetupPlan *plan)
{
    const Config *config = plan->config;
    return !plan->use->watching && !config->changed && !*config->related && !config->failed &&
           g_strcmp0(config->command, "reads") != 0;
}

Setup *setup_new(const SetupPlan *plan, Diagnostics *diagnostics, GError **error)
{
    const Config *config = plan->config;
    const Part *call = plan->call;
    const char *dir = plan->manifest->dir, *name = json_string(plan->manifest->json, "name");
    g_autoptr(Setup) setup = setup_alloc(
        config, plan->tool, dir, name && *name ? g_strdup(name) : path_relative(dir, config->root));
    setup->base->call = plan->index;
    setup->base->rank = call->rank;
    setup->base->step_traits = call->traits;
    g_free(setup->base->script_dir);
    setup->base->script_dir = g_strdup(call->package_dir);
    setup->is_called = call->tool != TOOL_NONE && call->tool == plan->tool;
    setup->name = g_strdup(call->name);
    merge_script_settings(setup->base, call);
    setup->settings = settings_for_tool(setup, plan->tool);

    if (!read_runner(setup, plan, diagnostics, error))
        return NULL;
    setup->settings->why = explain(setup, plan);
    setup->is_configured =
        call->tool != TOOL_NONE || setup->source || (setup->tool != TOOL_NONE && !config->runner);
    merge_config_settings(setup->settings, config, setup->tool,
                          find_loader_facts(setup, plan->manifest, diagnostics));
    RunnerSettings *settings = setup->settings;
    settings->shared |=
        settings->is_mochas &&
        (is_mochas_run(plan) || knowledge_is_coupled(plan->use->knowledge, dir, plan->index));

    if (tool_has(setup->tool, RUNNER_IS_FOREIGN)) {
        setup->list = file_list_new(setup->settings);
    } else if (setup->searches->len == 0) {
        g_ptr_array_add(setup->searches, search_new_usual(dir));
        setup->has_spec = FALSE;
    }
    return g_steal_pointer(&setup);
}

Setup *setup_new_command(const Config *config, const CustomRunner *runner, const char *package)
{
    Setup *setup = setup_alloc(config, TOOL_COMMAND, runner->dir, g_strdup(package));
    RunnerSettings *settings = setup->settings = settings_for_tool(setup, TOOL_COMMAND);
    g_free(settings->label);
    g_strfreev(settings->args);
    settings->label = g_strdup(runner->name);
    settings->args = g_strdupv(runner->argv);
    settings->why =
        g_strconcat("\"runners\" names the files, in ", config_origin(config, "runners"), NULL);
    settings->speech = runner->speaks_tap ? SPEECH_TAP : SPEECH_PROTOCOL;
    merge_config_settings(settings, config, TOOL_COMMAND, (LoaderFacts){0});

    for (guint i = 0; i < runner->files->len; i++) {
        const Pattern *pattern = runner->files->pdata[i];
        g_ptr_array_add(setup->searches, search_new_any_kind(pattern->text, pattern->base));
    }
    setup->has_spec = setup->is_configured = TRUE;
    return setup;
}
