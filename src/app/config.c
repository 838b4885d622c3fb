#include "app/config.h"

#include <stdio.h>

#include "base/path.h"
#include "base/text.h"
#include "config/load.h"
#include "exec/nodejs.h"
#include "project/project.h"

static void print_plain(const char *text)
{
    g_autofree char *plain = text_plain(text);
    printf("%s", plain);
}

static void add_field(GString *text, const char *name, const char *value)
{
    if (value && *value)
        g_string_append_printf(text, "    %-9s %s\n", name, value);
}

static void add_list(GString *text, const char *name, char **items)
{
    g_autofree char *joined = g_strjoinv(" ", items);
    add_field(text, name, joined);
}

/* Every script gets npm's, and they would hide the project's own. */
static void add_variables(GString *text, char **env)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (; *env; env++) {
        if (!g_regex_match_simple("^(npm_\\w+|NODE|INIT_CWD)=", *env, G_REGEX_RAW, 0))
            g_ptr_array_add(own, *env);
    }
    add_list(text, "env", (char **)own->pdata);
}

static void print_steps(const GPtrArray *steps)
{
    static const char *const kinds[] = {[PART_CHECKER] = "a checker",
                                        [PART_PREPARATION] = "before the tests",
                                        [PART_WRAPPER] = "a wrapper",
                                        [PART_RUNNER] = "it runs tests",
                                        [PART_CLOSING] = "after the tests"};
    for (guint i = 0; i < steps->len; i++) {
        const RunnerSettings *step = steps->pdata[i];
        g_autofree char *line =
            g_strdup_printf("%s  %s: %s (%s; %s)\n", i == 0 ? "\nsteps:\n" : "", step->package,
                            step->variant, kinds[step->kind], step->why);
        print_plain(line);
    }
}

static void print_runner(const RunnerSettings *settings, const char *files, const char *cwd)
{
    g_autofree char *dir = path_relative(settings->dir, cwd);
    g_autofree char *timeout =
        settings->timeout_ms >= 0 ? g_strdup_printf("%d ms", settings->timeout_ms) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "  %s: %s, because %s\n", settings->package, settings->label,
                    settings->why);
    add_field(text, "files", files);
    add_field(text, "folder", dir);
    add_variables(text, settings->env);
    add_list(text, "args", settings->args);
    add_list(text, "nodeArgs", settings->node_args);
    add_list(text, "require", settings->require);
    add_list(text, "file", settings->file);
    static const char *const loadings[] = {
        [LOADING_BY_NODE] = "by Node", [LOADING_BY_LOADER] = "by the project's own loader"};
    add_field(text, "loading", loadings[settings->loading]);
    add_field(text, "tsconfig", settings->tsconfig);
    add_field(text, "timeout", timeout);
    add_field(text, "problem", settings->refusal);
    print_plain(text->str);
}

static guint count_files(const GPtrArray *files, const RunnerSettings *settings)
{
    guint count = 0;
    for (guint i = 0; i < files->len; i++)
        count += ((const TestFile *)files->pdata[i])->settings == settings;
    return count;
}

/* Vitest and Jest are not started, since a broken config is the usual reason to be here. */
static void print_runners(Project *project, const char *cwd)
{
    g_autoptr(cJSON) no_files = cJSON_Parse("{\"files\": []}");
    const GPtrArray *foreign = project_foreign(project);
    for (guint i = 0; i < foreign->len; i++) {
        print_runner(foreign->pdata[i], "those that it lists", cwd);
        project_take_list(project, foreign->pdata[i], no_files);
    }

    g_autoptr(GPtrArray) files = project_find_tests(project);
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->len; i++) {
        const TestFile *file = files->pdata[i];
        if (!g_hash_table_add(shown, file->settings))
            continue;
        g_autofree char *first = path_relative(file->path, cwd);
        guint others = count_files(files, file->settings) - 1;
        g_autofree char *which = g_strdup_printf("%s and %u more", first, others);
        print_runner(file->settings, others ? which : first, cwd);
    }
    if (foreign->len + files->len == 0) {
        g_autofree char *search = project_describe_search(project);
        g_autofree char *line = g_strdup_printf("  none: there is no test file among %s\n", search);
        print_plain(line);
    }
}

static void print_warnings(const char *const *warnings)
{
    for (; *warnings; warnings++) {
        g_autofree char *plain = text_plain(*warnings);
        (void)fprintf(stderr, "perch: warning: %s\n", plain);
    }
}

static void print_options(const Config *config, const NodeJs *node)
{
    g_autofree char *options = config_describe(config);
    g_autofree char *text = g_strdup_printf(
        "root: %s\nnode: %s %s\nesbuild: " ESBUILD_VERSION "\n\noptions:\n%s", config->root,
        node ? node->version : "missing,", node ? node->path : "or too old", options);
    print_plain(text);
    print_warnings((const char *const *)config->warnings);
}

int command_config(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(NodeJs) node = nodejs_find(config->cache_dir, NULL);
    print_options(owned, node);
    const ProjectUse use = {.node_major = node ? node->major : 0,
                            .node_minor = node ? node->minor : 0};

    g_autoptr(Git) git = repo_new(owned->root);
    g_autoptr(Project) project = project_open(owned, &use, git, error);
    if (!project)
        return EXIT_USAGE;
    printf("\nrunners:\n");
    print_runners(project, owned->cwd);
    print_steps(project_steps(project));
    print_warnings(project_warnings(project));
    return fflush(stdout) == 0 ? EXIT_GREEN : EXIT_USAGE;
}
