#include "scan/scan.h"

#include <string.h>

#include "base/path.h"
#include "config/outputs.h"
#include "scan/listed_triggers.h"
#include "scan/shard.h"
#include "scan/type_check.h"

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

/* A script that is named after the file's kind, as test:e2e is, comes before the others. */
static const char *suggest_script(const Project *project, const char *path)
{
    const char *const *scripts = project_other_scripts(project);
    for (const char *const *name = scripts; *name; name++) {
        const char *kind = strrchr(*name, ':');
        if (strstr(path, kind ? kind + 1 : *name))
            return *name;
    }
    return *scripts;
}

static char *describe_unlisted(const Project *project, const char *path)
{
    const char *script = suggest_script(project, path);
    g_autofree char *advice =
        script ? g_strdup_printf("The script \"%s\" has tests of its own: add --script %s.", script,
                                 script)
               : g_strdup("Check which files its config includes.");
    return g_strdup_printf("%s exists, but the test script's runner does not list it.\n%s", path,
                           advice);
}

static char *describe_shortfall(const ProjectState *state, const GPtrArray *files)
{
    const Project *project = state->project;
    const char *unmatched = project_unmatched_pattern(project);
    if (unmatched && g_file_test(unmatched, G_FILE_TEST_IS_REGULAR))
        return describe_unlisted(project, unmatched);
    if (files->len > 0 && !config_names_tests(state->config) && project_idle_runner(project))
        return g_strdup_printf("The test script runs %s, which finds no test files.",
                               project_idle_runner(project));
    if (files->len > 0)
        return unmatched ? g_strdup_printf("No test file matches \"%s\".", unmatched) : NULL;
    g_autofree char *search = project_describe_search(project);
    g_autofree char *first = project_suggest_test(project);
    return g_strdup_printf("No test files were found.\nLooked for %s.%s%s", search,
                           first ? "\n\n" : "", first ? first : "");
}

typedef struct {
    Scan *scan;
    const RunnerSettings *settings;
    gboolean answered;
    Hash sources;
    ListedTriggers *triggers; /* may be NULL */
    AskedFunc done;
    gpointer data;
} Listing;

static void listing_free(gpointer data)
{
    Listing *listing = data;
    g_clear_pointer(&listing->triggers, listed_triggers_free);
    g_free(listing);
}

static gboolean lists_for(const Listing *listing, const RunnerSettings *settings)
{
    return strcmp(listing->settings->runner, settings->runner) == 0 &&
           strcmp(listing->settings->dir, settings->dir) == 0;
}

Scan *scan_new(ProjectState *state)
{
    Scan *scan = g_new0(Scan, 1);
    scan->state = project_state_ref(state);
    scan->setup_files = g_ptr_array_new_with_free_func(g_free);
    scan->listings = g_ptr_array_new_with_free_func(listing_free);
    return scan;
}

static void on_listed(const cJSON *listed, Hash sources, gpointer data)
{
    Listing *listing = data;
    Scan *scan = listing->scan;
    scan->lacks_list |= json_get(listed, "error") != NULL;
    listing->answered = TRUE;
    listing->sources = sources;
    listing->triggers = listed_triggers_new(listed);
    project_take_list(scan->state->project, listing->settings, listed);
    JSON_EACH (path, json_get(listed, "setupFiles")) {
        if (cJSON_IsString(path))
            g_ptr_array_add(scan->setup_files, g_strdup(path->valuestring));
    }
    JSON_EACH (path, json_get(listed, "sources")) {
        if (cJSON_IsString(path) && g_path_is_absolute(path->valuestring)) {
            g_autofree char *source = g_canonicalize_filename(path->valuestring, "/");
            project_state_add_source(scan->state, source);
        }
    }
    for (guint i = 0; i < scan->listings->len; i++) {
        if (!((const Listing *)scan->listings->pdata[i])->answered)
            return;
    }
    listing->done(listing->data);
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

/* Node's version is in every program already, and its bytes differ between machines. */
static GStrv list_untraced(const ProjectState *state)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_auto(GStrv) outputs = config_list_outputs(state->config);
    g_autofree char *libexec = path_of_libexec(""), *node = path_real(state->node->path);
    g_strv_builder_add_many(paths, libexec, node, NULL);
    for (char **output = outputs; *output; output++) {
        g_autofree char *real = path_real(*output);
        g_strv_builder_add(paths, real);
    }
    return g_strv_builder_end(paths);
}

void scan_ask_runners(Scan *scan, Pool *pool, gboolean watching, AskedFunc done, gpointer data)
{
    const ProjectState *state = scan->state;
    const Config *config = state->config;
    g_autoptr(cJSON) server = describe_server(config);
    g_auto(GStrv) untraced = list_untraced(state);
    pool_configure(pool, &(PoolOptions){state->node,
                                        state->installed,
                                        config->root,
                                        config->cache_dir,
                                        (guint)config->jobs,
                                        watching,
                                        config->ci,
                                        server,
                                        {config->tracer, untraced},
                                        config->fork,
                                        config->prepare});
    const GPtrArray *foreign = project_foreign(state->project);

    for (guint i = 0; i < foreign->len; i++) {
        Listing *listing = g_new0(Listing, 1);
        *listing = (Listing){scan, foreign->pdata[i], .done = done, .data = data};
        g_ptr_array_add(scan->listings, listing);
        pool_list(pool, listing->settings, on_listed, listing);
    }
    if (foreign->len == 0)
        done(data);
}

static GStrv list_named_folders(const Scan *scan)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_strv_builder_addv(folders, (const char **)project_named_folders(scan->state->project));
    for (guint i = 0; i < scan->listings->len; i++) {
        const Listing *listing = scan->listings->pdata[i];
        if (listing->triggers)
            listed_triggers_add_folders(listing->triggers, scan->state->config->root, folders);
    }
    return g_strv_builder_end(folders);
}

static GPtrArray *list_steps(const Project *project)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)test_file_free);
    const GPtrArray *steps = project_steps(project);
    for (guint i = 0; i < steps->len; i++) {
        const RunnerSettings *settings = steps->pdata[i];
        const TestFile file = {g_build_filename(settings->script_dir, "package.json", NULL),
                               runner_settings_ref(settings)};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    return files;
}

gboolean scan_awaits_calls(const Scan *scan)
{
    for (guint i = 0; i < scan->steps->len; i++) {
        if (((const TestFile *)scan->steps->pdata[i])->settings->step_traits & STEP_IS_UNASKED)
            return TRUE;
    }
    return FALSE;
}

void scan_find_files(Scan *scan)
{
    const ProjectState *state = scan->state;
    scan->files = project_find_tests(state->project);
    scan->steps = list_steps(state->project);
    scan->named_folders = list_named_folders(scan);
    scan->warnings = g_strdupv((char **)project_warnings(state->project));
    scan->shortfall = describe_shortfall(state, scan->files);
    scan->may_be_empty = !config_names_tests(state->config) &&
                         (project_may_be_empty(state->project) ||
                          (!scan->shortfall && project_may_lack_tests(state->project)));
    if (state->config->coverage)
        scan->covered = coverage_sources_find(state->config, scan->files, scan->setup_files);
    if (state->config->shard.total > 0)
        scan->all_shards = shard_keep_own(state->config, scan->files);
    type_check_add_files(state->config, scan->files);
    scan->missing_tool = type_check_find_lack(scan->files);
    scan->triggered = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < state->config->triggers->len; i++) {
        const Trigger *trigger = state->config->triggers->pdata[i];
        g_autoptr(GStrvBuilder) matches = g_strv_builder_new();
        add_matches(matches, trigger->files, glob_prefix(trigger->files));
        g_ptr_array_add(scan->triggered, g_strv_builder_end(matches));
    }
}

void scan_dismiss_runners(const Scan *scan, Pool *pool)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_extend(wanted, (GPtrArray *)project_foreign(scan->state->project), NULL, NULL);
    for (guint i = 0; i < scan->files->len; i++) {
        RunnerSettings *settings = ((const TestFile *)scan->files->pdata[i])->settings;
        if (!g_ptr_array_find(wanted, settings, NULL))
            g_ptr_array_add(wanted, settings);
    }
    pool_keep_only(pool, wanted);
}

void scan_free(Scan *scan)
{
    g_clear_pointer(&scan->files, g_ptr_array_unref);
    g_clear_pointer(&scan->steps, g_ptr_array_unref);
    g_clear_pointer(&scan->triggered, g_ptr_array_unref);
    g_ptr_array_unref(scan->listings);
    g_ptr_array_unref(scan->setup_files);
    g_strfreev(scan->named_folders);
    g_strfreev(scan->warnings);
    g_clear_pointer(&scan->covered, coverage_sources_free);
    g_free(scan->missing_tool);
    g_free(scan->shortfall);
    project_state_unref(scan->state);
    g_free(scan);
}

gboolean scan_has_triggers(const Scan *scan)
{
    for (guint i = 0; i < scan->listings->len; i++) {
        if (((const Listing *)scan->listings->pdata[i])->triggers)
            return TRUE;
    }
    return scan->triggered->len > 0;
}

static GStrv unseen_inputs_of(const Scan *scan, const TestFile *file)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_strv_builder_addv(inputs, (const char **)file->settings->startup);
    for (guint i = 0; i < scan->triggered->len; i++) {
        const Trigger *trigger = scan->state->config->triggers->pdata[i];
        if (glob_list_matches(trigger->tests, file->path))
            g_strv_builder_addv(inputs, scan->triggered->pdata[i]);
    }
    for (guint i = 0; i < scan->listings->len; i++) {
        const Listing *listing = scan->listings->pdata[i];
        if (listing->triggers && lists_for(listing, file->settings))
            listed_triggers_add_inputs(listing->triggers, file->path, inputs);
    }
    return g_strv_builder_end(inputs);
}

static Hash environment_of(const Scan *scan, const RunnerSettings *settings)
{
    const ProjectState *state = scan->state;
    Hash hash = hash_join(state->installed, runner_settings_hash(settings, state->config->root));
    if (state->config->global_setup) {
        g_autofree char *name = path_relative(state->config->global_setup, state->config->root);
        hash = hash_join_text(hash, name);
    }
    if (scan->covered)
        hash = hash_join(hash, coverage_sources_rule(scan->covered));
    for (guint i = 0; i < scan->listings->len; i++) {
        const Listing *listing = scan->listings->pdata[i];
        if (lists_for(listing, settings))
            hash = hash_join(hash, listing->sources);
    }
    return hash;
}

void scan_apply(const Scan *scan, const TestFile *file, Graph *graph, Program **program,
                gpointer owner)
{
    const RunnerSettings *settings = file->settings;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)settings->require);
    g_strv_builder_addv(names, (const char **)settings->file);
    g_auto(GStrv) setup = g_strv_builder_end(names);
    g_auto(GStrv) inputs = unseen_inputs_of(scan, file);
    g_autofree char *row = runner_settings_row(settings);
    const ProgramSpec spec = {
        .path = file->path,
        .project = row,
        .setup = setup,
        .inputs = inputs,
        .environment = environment_of(scan, settings),
        .by_source =
            !runner_has(settings, RUNNER_USES_EMIT) || settings->loading == LOADING_BY_LOADER,
    };
    if (*program)
        program_configure(*program, &spec);
    else
        *program = program_new(graph, &spec, owner);
}

static gboolean holds_test_files(const Scan *scan, const char *path)
{
    const GPtrArray *files = scan->files;
    guint low = 0, high = files->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (strcmp(((const TestFile *)files->pdata[middle])->path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < files->len; low++) {
        const char *file = ((const TestFile *)files->pdata[low])->path;
        if (!g_str_has_prefix(file, path))
            return FALSE;
        if (path_is_within(file, path))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_new_trigger(const Scan *scan, const char *path)
{
    const GPtrArray *triggers = scan->state->config->triggers;
    for (guint i = 0; i < triggers->len; i++) {
        const Trigger *trigger = triggers->pdata[i];
        if (glob_matches(trigger->files, path) && !g_strv_contains(scan->triggered->pdata[i], path))
            return TRUE;
    }
    return FALSE;
}

/* A new file may be a trigger, a manual mock, or a config that a glob in `projects` matches. */
static gboolean may_be_news_to_runners(const Scan *scan, const char *path)
{
    for (guint i = 0; i < scan->listings->len; i++) {
        const Listing *listing = scan->listings->pdata[i];
        if (listing->triggers && listed_triggers_may_lack(listing->triggers, path))
            return TRUE;
    }
    return scan->listings->len > 0 &&
           (strstr(path, "/__mocks__/") || strstr(strrchr(path, '/'), ".config."));
}

gboolean scan_is_outdated_by(const Scan *scan, const char *path, gboolean was_file)
{
    Project *project = scan->state->project;
    if (scan->lacks_list || g_file_test(path, G_FILE_TEST_IS_DIR) ||
        project_runner_changed(project, path))
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return holds_test_files(scan, path);
    if (is_new_trigger(scan, path) || (scan->covered && coverage_sources_lack(scan->covered, path)))
        return TRUE;
    if (holds_test_files(scan, path))
        return FALSE;
    if (!was_file && may_be_news_to_runners(scan, path))
        return TRUE;
    if (!was_file && project_follows_disk(project))
        return TRUE;
    /* Under Vitest and Jest any script may be a test, and asking on each save would be slow. */
    gboolean was_passed_over =
        was_file && scan->listings->len > 0 && scan->state->config->poll_ms == 0;
    return !was_passed_over && project_may_be_test(project, path);
}

static char *describe_files(const Scan *scan, const Tree *tree)
{
    GString *list = g_string_new("Test files:");
    for (guint i = 0; scan && i < scan->files->len; i++) {
        g_autofree char *name =
            tree_path_text(tree, ((const TestFile *)scan->files->pdata[i])->path);
        g_string_append_printf(list, "\n%s", name);
    }
    return g_string_free(list, FALSE);
}

void scan_publish_news(const Scan *scan, const Scan *old, const Tree *tree, Publisher *publisher)
{
    const Config *config = scan->state->config;
    for (char **warning = config->warnings; *warning; warning++) {
        if (!old || !g_strv_contains((const char *const *)old->state->config->warnings, *warning))
            publish_log(publisher, LOG_WARNING, "%s", *warning);
    }
    if (config->shuffle && !old)
        publish_log(publisher, LOG_NOTICE, "Shuffled with seed %u. Repeat it with --shuffle=%u",
                    config->seed, config->seed);
    for (char **warning = scan->warnings; *warning; warning++) {
        if (!old || !g_strv_contains((const char *const *)old->warnings, *warning))
            publish_log(publisher, LOG_WARNING, "%s", *warning);
    }
    if (config->show_files) {
        g_autofree char *before = describe_files(old, tree), *now = describe_files(scan, tree);
        if (!g_str_equal(before, now))
            publish_log(publisher, LOG_NOTICE, "%s", now);
    }
    if (!old && config->shard.total > 0 && scan->files->len + scan->steps->len == 0)
        publish_log(publisher, LOG_NOTICE, "Shard %d/%d is empty.", config->shard.index,
                    config->shard.total);
}
