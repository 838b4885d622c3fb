#include "project/project.h"

#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "project/discovery.h"
#include "project/first_test.h"
#include "project/imported_runner.h"
#include "project/merge_settings.h"
#include "project/mocha_root_hooks.h"
#include "project/pick_runner.h"
#include "project/step_files.h"

static const char *const install_record_names[] = {
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    ".pnp.cjs",
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
    "node_modules/.pnpm/lock.yaml",
    "node_modules/.yarn-integrity",
    "node_modules/.yarn-state.yml",
};

struct Project {
    const Config *config;
    Packages *packages;
    Discovery *discovery;
    Config unnarrowed; /* a shallow copy of config, with no patterns */
    Discovery *whole;  /* by that; NULL when it is no different */
    RootHookFiles *root_hook_files;
    GPtrArray *foreign; /* RunnerSettings, of the setups whose runners must be asked */
    GPtrArray *steps;   /* RunnerSettings */
    guint steps_left_out;
    GHashTable *repeats; /* RunnerSettings to its copy for the files that an earlier call takes */
    GHashTable *imports; /* each test file of the last search to the Tool that it imported */
    Diagnostics diagnostics;
    guint lasting_warnings; /* how many came from opening; the rest are the last search's */
    GStrv install_records;
    GStrv named_folders;
    GStrv commonjs_folders;
};

void test_file_free(TestFile *file)
{
    g_free(file->path);
    g_clear_pointer(&file->lines, g_array_unref);
    runner_settings_unref(file->settings);
    g_free(file);
}

void project_free(Project *project)
{
    if (!project)
        return;
    root_hook_files_free(project->root_hook_files);
    g_clear_pointer(&project->whole, discovery_free);
    g_clear_pointer(&project->discovery, discovery_free);
    g_clear_pointer(&project->packages, packages_free);
    g_ptr_array_unref(project->foreign);
    g_clear_pointer(&project->steps, g_ptr_array_unref);
    g_hash_table_unref(project->repeats);
    g_hash_table_unref(project->imports);
    g_strfreev(project->diagnostics.sources);
    g_strfreev(project->diagnostics.warnings);
    g_strfreev(project->install_records);
    g_strfreev(project->named_folders);
    g_strfreev(project->commonjs_folders);
    g_free(project);
}

static GHashTable *path_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean gather_foreign(Project *project, GError **error)
{
    const GPtrArray *setups = project->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if (!setup->list || !discovery_reaches(project->discovery, setup))
            continue;
        g_autofree char *missing = tool_check_installed(setup->tool, setup->settings->dir);
        if (missing)
            return perch_fail(error, PERCH_ERROR_TOOL, "%s", missing);
        g_ptr_array_add(project->foreign, setup->settings);
    }
    return TRUE;
}

static GStrv list_commonjs_folders(const GPtrArray *setups)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (guint i = 0; i < setups->len; i++) {
        const RunnerSettings *settings = ((const Setup *)setups->pdata[i])->settings;
        if (settings->allows_commonjs)
            g_strv_builder_add(folders, settings->dir);
    }
    return g_strv_builder_end(folders);
}

Project *project_open(const Config *config, const ProjectUse *use, Git *git, GError **error)
{
    g_autoptr(Knowledge) nothing = knowledge_new();
    ProjectUse own_use = use ? *use : (ProjectUse){0};
    own_use.knowledge = own_use.knowledge ? own_use.knowledge : nothing;
    g_autoptr(Project) project = g_new0(Project, 1);
    project->diagnostics = (Diagnostics){g_new0(char *, 1), g_new0(char *, 1)};
    project->config = config;
    project->foreign = g_ptr_array_new();
    project->imports = path_table_new();
    project->repeats = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)runner_settings_unref,
                                             (GDestroyNotify)runner_settings_unref);
    project->root_hook_files = root_hook_files_new();
    project->named_folders = g_new0(char *, 1);
    project->install_records = g_new0(char *, G_N_ELEMENTS(install_record_names) + 1);
    for (gsize i = 0; i < G_N_ELEMENTS(install_record_names); i++)
        project->install_records[i] = g_build_filename(config->root, install_record_names[i], NULL);

    project->packages = packages_read(config, &own_use, git, &project->diagnostics, error);
    if (!project->packages)
        return NULL;
    project->commonjs_folders = list_commonjs_folders(project->packages->setups);
    project->lasting_warnings = g_strv_length(project->diagnostics.warnings);
    project->discovery = discovery_new(config, git, project->packages, error);
    if (!project->discovery || !gather_foreign(project, error))
        return NULL;
    project->steps =
        step_files_choose(config, project->packages, project->discovery, &project->steps_left_out);
    project->unnarrowed = *config;
    project->unnarrowed.patterns = config->patterns + g_strv_length(config->patterns);
    if (*config->patterns)
        project->whole = discovery_new(&project->unnarrowed, git, project->packages, NULL);
    return g_steal_pointer(&project);
}

const GPtrArray *project_foreign(Project *project)
{
    return project->foreign;
}

char *const *project_commonjs_folders(const Project *project)
{
    return project->commonjs_folders;
}

const GPtrArray *project_steps(const Project *project)
{
    return project->steps;
}

guint project_steps_left_out(const Project *project)
{
    return project->steps_left_out;
}

const char *const *project_other_scripts(const Project *project)
{
    return (const char *const *)project->packages->other_scripts;
}

gboolean project_follows_disk(const Project *project)
{
    return project->packages->follows_disk;
}

void project_take_list(Project *project, const RunnerSettings *settings, const cJSON *listed)
{
    const GPtrArray *setups = project->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        Setup *setup = setups->pdata[i];
        if (setup->settings == settings && setup->list)
            file_list_take(setup->list, listed);
    }
}

gboolean project_may_lack_tests(const Project *project)
{
    const GPtrArray *setups = project->packages->setups;
    gboolean is_called = FALSE;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if (setup->is_configured && !setup->passes_with_no_test &&
            discovery_reaches(project->discovery, setup))
            return FALSE;
        is_called |= setup->passes_with_no_test;
    }
    return is_called;
}

gboolean project_may_be_empty(const Project *project)
{
    gboolean is_called = FALSE;
    const GPtrArray *setups = project->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        gboolean needs_tests = setup->list
                                   ? !file_list_may_be_empty(setup->list)
                                   : setup->searches->len > 0 && !setup->passes_with_no_file;
        is_called |= setup->passes_with_no_file;
        if (setup->is_configured && needs_tests && discovery_reaches(project->discovery, setup))
            return FALSE;
    }
    return is_called || project->foreign->len + project->steps->len > 0;
}

const char *project_idle_runner(const Project *project)
{
    const GPtrArray *setups = project->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if (setup->list && setup->has_spec && !file_list_failure(setup->list) &&
            !file_list_may_be_empty(setup->list) &&
            g_hash_table_size(file_list_files(setup->list)) == 0 &&
            g_str_equal(setup->settings->dir, project->config->root))
            return tool_runner(setup->tool)->title;
    }
    return NULL;
}

gboolean project_runner_changed(Project *project, const char *path)
{
    if (root_hook_files_has(project->root_hook_files, path))
        return !is_root_hook_file(path);
    gpointer before = NULL;
    return g_hash_table_lookup_extended(project->imports, path, NULL, &before) &&
           (imports_of_file(path) != GPOINTER_TO_UINT(before) || is_root_hook_file(path));
}

static void free_test_file(gpointer file)
{
    test_file_free(file);
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    const TestFile *first = *(const TestFile *const *)a, *second = *(const TestFile *const *)b;
    int order = strcmp(first->path, second->path);
    order = order ? order : strcmp(first->settings->project, second->settings->project);
    return order ? order : g_strcmp0(first->settings->variant, second->settings->variant);
}

/* Takes lines. */
static void add_file(GPtrArray *files, const char *path, const RunnerSettings *settings,
                     GArray *lines)
{
    TestFile *file = g_new(TestFile, 1);
    *file = (TestFile){g_strdup(path), runner_settings_ref(settings), lines};
    g_ptr_array_add(files, file);
}

static gboolean has_same_project(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const RunnerSettings *)a)->project, ((const RunnerSettings *)b)->project);
}

/* Its row is told apart from the first call's by the words of its own. */
static RunnerSettings *as_repeat(Project *project, const RunnerSettings *settings, const char *name)
{
    RunnerSettings *copy = g_hash_table_lookup(project->repeats, settings);
    if (!copy) {
        copy = runner_settings_copy(settings);
        copy->variant = g_strdup(name);
        g_hash_table_insert(project->repeats, runner_settings_ref(settings), copy);
    }
    return copy;
}

/* choices are the settings that the file has so far. */
static void add_repeats(Project *project, GPtrArray *choices, const Setup *first, const char *path)
{
    g_autoptr(GPtrArray) others = packages_repeating(project->packages, first, path);
    for (guint i = 0; i < others->len; i++) {
        const Setup *other = others->pdata[i];
        const GPtrArray *listed =
            other->list ? g_hash_table_lookup(file_list_files(other->list), path) : NULL;
        for (guint j = 0; j < (listed ? listed->len : 1); j++) {
            RunnerSettings *settings = listed ? listed->pdata[j] : other->settings;
            if (!g_ptr_array_find(choices, settings, NULL) &&
                g_ptr_array_find_with_equal_func(choices, settings, has_same_project, NULL))
                g_ptr_array_add(choices, as_repeat(project, settings, other->name));
        }
    }
}

static void add_found(Project *project, GHashTable *found, GPtrArray *files)
{
    GHashTableIter iter;
    gpointer path = NULL, setup = NULL;
    g_hash_table_remove_all(project->imports);
    g_hash_table_iter_init(&iter, found);
    while (g_hash_table_iter_next(&iter, &path, &setup)) {
        if (root_hook_files_has(project->root_hook_files, path))
            continue;
        Tool imported = TOOL_NONE;
        if (pick_follows_imports(setup)) {
            imported = imports_of_file(path);
            g_hash_table_insert(project->imports, g_strdup(path), GUINT_TO_POINTER(imported));
        }
        g_autoptr(GPtrArray) choices = pick_runner(project->packages, setup, path, imported);
        if (imported == TOOL_NONE || imported == ((const Setup *)setup)->tool)
            add_repeats(project, choices, setup, path);
        for (guint i = 0; i < choices->len; i++)
            add_file(files, path,
                     root_hook_files_apply(project->root_hook_files, choices->pdata[i]),
                     discovery_lines(project->discovery, path));
        for (guint i = files->len - choices->len; i < files->len; i++) {
            TestFile *file = files->pdata[i];
            file->place = file->settings->is_mochas ? setup_place(setup, path) : 0;
        }
    }
}

/* A runner that gave no list stands in the tree as its config file, which fails. */
static void add_failed_lists(const Project *project, GPtrArray *files)
{
    const GPtrArray *setups = project->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        const RunnerSettings *failure = setup->list ? file_list_failure(setup->list) : NULL;
        if (!failure || !g_ptr_array_find(project->foreign, setup->settings, NULL))
            continue;
        g_autofree char *manifest = g_build_filename(failure->dir, "package.json", NULL);
        add_file(files, setup->source ? setup->source : manifest, failure, NULL);
    }
}

static gboolean lies_within(gpointer path, gpointer projects, gpointer dir)
{
    return path_is_within(path, dir);
}

/* That the root's projects take in a member is a guess until the root has listed its files. */
static void check_absorbed(Project *project)
{
    const GPtrArray *absorbed = project->packages->absorbed;
    for (guint i = 0; i < absorbed->len; i++) {
        const RunnerSettings *member = ((const Setup *)absorbed->pdata[i])->settings;
        const Setup *root = packages_nearest(project->packages, member->dir);
        if (root->list && !file_list_failure(root->list) &&
            !g_hash_table_find(file_list_files(root->list), lies_within, member->dir))
            diagnostics_warn(
                &project->diagnostics,
                "the root's %s config lists no test of %s\nIf it has any, run perch in %s.",
                member->runner, member->package, member->dir);
    }
}

static void check_options(Project *project, const GPtrArray *files)
{
    gboolean is_used[TOOL_COUNT] = {FALSE};
    for (guint i = 0; i < files->len; i++)
        is_used[tool_for_runner(((const TestFile *)files->pdata[i])->settings->runner)] = TRUE;
    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++) {
        if (is_used[tool])
            warn_of_inapplicable(project->config, tool, &project->diagnostics);
    }
}

static gboolean is_package(gpointer dir, gpointer value, gpointer package_dirs)
{
    return g_hash_table_contains(package_dirs, dir);
}

static void keep_named_folders(Project *project, GHashTable *named)
{
    g_hash_table_foreach_remove(named, is_package, project->packages->dirs);
    g_strfreev(project->named_folders);
    project->named_folders = (GStrv)g_hash_table_get_keys_as_array(named, NULL);
    g_hash_table_steal_all(named);
}

GPtrArray *project_find_tests(Project *project)
{
    for (char **warning = project->diagnostics.warnings + project->lasting_warnings; *warning;
         warning++)
        g_clear_pointer(warning, g_free);

    g_autoptr(GHashTable) named = path_table_new();
    g_autoptr(GHashTable) found = discovery_run(project->discovery, named, &project->diagnostics);
    keep_named_folders(project, named);

    g_autoptr(GHashTable) unused = path_table_new();
    g_autoptr(GHashTable) all =
        project->whole ? discovery_run(project->whole, unused, &project->diagnostics) : NULL;
    root_hook_files_find(project->root_hook_files, all ? all : found,
                         config_selects(project->config));

    GPtrArray *files = g_ptr_array_new_full(g_hash_table_size(found), free_test_file);
    add_found(project, found, files);
    add_failed_lists(project, files);
    check_absorbed(project);
    check_options(project, files);
    g_ptr_array_sort(files, compare_files);
    /* Two calls of one runner may fail on the same config file. */
    for (guint i = files->len; i-- > 1;) {
        if (compare_files(&files->pdata[i], &files->pdata[i - 1]) == 0)
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

gboolean project_may_be_test(Project *project, const char *path)
{
    return discovery_would_find(project->discovery, path);
}

const char *const *project_sources(const Project *project)
{
    return (const char *const *)project->diagnostics.sources;
}

const char *const *project_install_records(const Project *project)
{
    return (const char *const *)project->install_records;
}

const char *const *project_named_folders(const Project *project)
{
    return (const char *const *)project->named_folders;
}

char *project_describe_search(const Project *project)
{
    return discovery_describe(project->discovery);
}

char *project_suggest_test(const Project *project)
{
    const Config *config = project->config;
    return *config->patterns
               ? NULL
               : first_test_describe(project->discovery, project->packages, config->cwd);
}

const char *project_unmatched_pattern(const Project *project)
{
    return discovery_unmatched(project->discovery);
}

const char *const *project_warnings(const Project *project)
{
    return (const char *const *)project->diagnostics.warnings;
}
