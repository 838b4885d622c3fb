#include "project/packages.h"

#include <string.h>

#include "base/error.h"
#include "base/json_file.h"
#include "base/path.h"
#include "config/values.h"
#include "config/workspace.h"
#include "project/package.h"

void packages_free(Packages *packages)
{
    g_ptr_array_unref(packages->setups);
    g_ptr_array_unref(packages->absorbed);
    g_ptr_array_unref(packages->steps);
    g_strfreev(packages->other_scripts);
    g_hash_table_unref(packages->dirs);
    g_free(packages);
}

typedef struct {
    const Workspace *workspace;
    GPtrArray *dirs;
} Members;

static void add_member(const char *manifest, gpointer data)
{
    Members *members = data;
    if (workspace_has_member(members->workspace, manifest))
        g_ptr_array_add(members->dirs, g_path_get_dirname(manifest));
}

/* A member may well be called `build` or `coverage`, so that name alone does not rule it out. */
static gboolean add_members(GPtrArray *dirs, const char *top, gboolean is_nested, Git *git,
                            Diagnostics *diagnostics, GError **error)
{
    for (const char *const *name = workspace_files; *name; name++)
        diagnostics_look_for(diagnostics, top, *name);
    g_autoptr(Workspace) workspace = workspace_read(top, error);
    if (!workspace)
        return FALSE;

    g_autoptr(GPtrArray) nothing = glob_list_new();
    WalkRules rules = {git, nothing, .enters_output = TRUE};
    guint first = dirs->len;
    for (guint i = 0; i < workspace->members->len; i++)
        walk_glob(workspace->members->pdata[i], &rules, add_member, &(Members){workspace, dirs});
    for (guint i = first, end = dirs->len; (is_nested || workspace->nests) && i < end; i++) {
        const char *dir = dirs->pdata[i];
        if (path_is_within(dir, top) && !g_str_equal(dir, top) &&
            !add_members(dirs, dir, TRUE, git, diagnostics, error))
            return FALSE;
    }
    return TRUE;
}

static GPtrArray *find_members(const Config *config, Git *git, Diagnostics *diagnostics,
                               GError **error)
{
    g_autoptr(GPtrArray) dirs = g_ptr_array_new_with_free_func(g_free);
    if (!add_members(dirs, config->root, FALSE, git, diagnostics, error))
        return NULL;
    g_ptr_array_sort(dirs, path_compare);
    return g_steal_pointer(&dirs);
}

static void add_package(Packages *packages, const char *dir, Package *package)
{
    g_hash_table_add(packages->dirs, g_strdup(dir));
    for (guint i = 0; i < package->setups->len; i++) {
        const Setup *setup = package->setups->pdata[i];
        g_hash_table_add(packages->dirs, g_strdup(setup->settings->script_dir));
    }
    g_ptr_array_extend_and_steal(packages->setups, package->setups);
    g_ptr_array_extend_and_steal(packages->steps, package->steps);
    package->setups = setup_list_new();
    package->steps = part_list_new();
    for (char **name = package->others; *name; name++) {
        if (!g_strv_contains((const char *const *)packages->other_scripts, *name))
            strv_take(&packages->other_scripts, g_strdup(*name));
    }
}

/* Whether the root runs the member's tests as one of its runner's projects. From within the member,
 * its own way is the one that the user means. */
static gboolean is_project_of(const GPtrArray *member, const Setup *root)
{
    const Setup *own = member->pdata[0];
    return member->len == 1 && own->tool == root->tool && root->list && root->source &&
           !path_is_within(root->config->cwd, own->settings->dir) &&
           tool_config_has_projects(root->source);
}

static gboolean add_member_package(Packages *packages, PackageReading *reading, const char *dir,
                                   const Setup *root, GError **error)
{
    g_autoptr(Package) member = package_read(reading, dir, PACKAGE_ALONE, error);
    if (!member)
        return FALSE;
    /* Where the root lists the tests, a member that says nothing is run from there. */
    if (!((Setup *)member->setups->pdata[0])->is_configured && (root->has_spec || root->list))
        return TRUE;
    if (is_project_of(member->setups, root)) {
        g_ptr_array_add(packages->absorbed, g_ptr_array_steal_index(member->setups, 0));
        return TRUE;
    }
    add_package(packages, dir, member);
    return TRUE;
}

static void add_commands(Packages *packages, const Config *config, const char *package)
{
    for (guint i = 0; i < config->runners->len; i++) {
        const CustomRunner *runner = config->runners->pdata[i];
        if (!config->runner || g_str_equal(config->runner, runner->name))
            g_ptr_array_add(packages->setups, setup_new_command(config, runner, package));
    }
}

static gboolean is_reached(const Package *root, const char *dir)
{
    for (guint i = 0; i < root->setups->len; i++) {
        if (g_str_equal(((const Setup *)root->setups->pdata[i])->settings->script_dir, dir))
            return TRUE;
    }
    for (guint i = 0; i < root->steps->len; i++) {
        if (g_str_equal(((const Part *)root->steps->pdata[i])->package_dir, dir))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_named(const Config *config, const char *dir)
{
    for (char **pattern = config->patterns; *pattern; pattern++) {
        g_autofree char *path = g_canonicalize_filename(*pattern, config->cwd);
        if (path_is_within(path, dir))
            return TRUE;
    }
    return path_is_within(config->cwd, dir);
}

/* The folder of the script that `npm test` would run here. Borrowed. */
static const char *find_starting_package(const Config *config, const GPtrArray *members)
{
    for (guint i = members->len; i-- > 0;) {
        const char *dir = members->pdata[i];
        if (!path_is_within(config->cwd, dir))
            continue;
        g_autofree char *path = g_build_filename(dir, "package.json", NULL);
        g_autoptr(cJSON) manifest = json_read_file(path, NULL);
        if (json_string(json_get(manifest, "scripts"), "test"))
            return dir;
    }
    return config->root;
}

/* A root whose script runs tests has the say. A member that it leaves out counts only if the user
 * points to it. */
static gboolean read_workspace(Packages *packages, PackageReading *reading,
                               const GPtrArray *members, GError **error)
{
    const Config *config = reading->config;
    const char *start = find_starting_package(config, members);
    gboolean is_in_member = !g_str_equal(start, config->root);
    packages->is_whole = g_str_equal(start, config->cwd);
    PackageKind kind = members->len > 0 ? PACKAGE_WORKSPACE : PACKAGE_ALONE;
    g_autoptr(Package) root = package_read(
        reading, config->root, is_in_member && !*config->patterns ? PACKAGE_UNWANTED : kind, error);
    if (!root)
        return FALSE;
    const Setup *first = root->setups->pdata[0];
    add_commands(packages, config, first->settings->package);
    for (guint i = 0; i < members->len; i++) {
        const char *dir = members->pdata[i];
        gboolean is_repeat = i > 0 && g_str_equal(dir, members->pdata[i - 1]);
        gboolean is_optional = root->decides || (is_in_member && !path_is_within(dir, start));
        if (is_repeat || g_str_equal(dir, config->root) || is_reached(root, dir) ||
            (is_optional && !is_named(config, dir)))
            continue;
        if (!add_member_package(packages, reading, dir, first, error))
            return FALSE;
    }
    for (guint i = 0; root->members_rank && i < root->steps->len; i++) {
        Part *step = root->steps->pdata[i];
        step->rank += step->rank > root->members_rank ? reading->reader.rank : 0;
    }
    add_package(packages, config->root, root);
    return TRUE;
}

static gboolean check_scripts(const PackageReading *reading, GError **error)
{
    const Config *config = reading->config;
    for (char **name = config->scripts; *name; name++) {
        if (!g_hash_table_contains(reading->scripts, *name)) {
            return perch_fail(error, PERCH_ERROR_CONFIG,
                              "%s: no package.json has the script \"%.80s\"\n"
                              "`npm run` lists those that there are.",
                              config_origin(config, "scripts"), *name);
        }
    }
    return TRUE;
}

static GHashTable *text_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Packages *packages_read(const Config *config, const ProjectUse *use, Git *git,
                        Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Packages) packages = g_new(Packages, 1);
    *packages = (Packages){setup_list_new(), text_table_new(), setup_list_new(), part_list_new(),
                           g_new0(char *, 1)};
    if (config->runner && tool_for_runner(config->runner) == TOOL_COMMAND) {
        add_commands(packages, config, ".");
        return g_steal_pointer(&packages);
    }

    g_autoptr(GHashTable) followed = text_table_new(), calls = text_table_new(),
                          scripts = text_table_new();
    PackageReading reading = {
        config,
        use,
        {config->root, use->knowledge, !use->runs, &diagnostics->sources, .followed = followed},
        diagnostics,
        calls,
        scripts};
    g_autoptr(GPtrArray) members = find_members(config, git, diagnostics, error);
    if (!members || !read_workspace(packages, &reading, members, error) ||
        !check_scripts(&reading, error))
        return NULL;
    packages->follows_disk = reading.reader.follows_disk;
    return g_steal_pointer(&packages);
}

WalkRules packages_rules_for(const Packages *packages, const Setup *setup, const WalkRules *rules)
{
    WalkRules narrowed = *rules;
    narrowed.closed = setup->has_spec || setup->is_called ? NULL : packages->dirs;
    narrowed.is_runners = setup->is_called;
    return narrowed;
}

Setup *packages_nearest(const Packages *packages, const char *path)
{
    const GPtrArray *setups = packages->setups;
    Setup *nearest = NULL;
    for (guint i = 0; i < setups->len; i++) {
        Setup *setup = setups->pdata[i];
        const char *dir = setup->settings->dir;
        if (setup->tool != TOOL_COMMAND && path_is_within(path, dir) &&
            (!nearest || strlen(dir) > strlen(nearest->settings->dir)))
            nearest = setup;
    }
    return nearest ? nearest : setups->pdata[setups->len - 1];
}

gboolean packages_list_has(const Packages *packages, const Setup *setup, const char *path)
{
    return setup->list && g_hash_table_contains(file_list_files(setup->list), path) &&
           (setup->has_spec ||
            g_str_equal(packages_nearest(packages, path)->settings->dir, setup->settings->dir));
}

static gboolean would_find(const Packages *packages, const Setup *setup, const WalkRules *rules,
                           const char *path)
{
    WalkRules narrowed = packages_rules_for(packages, setup, rules);
    for (guint i = 0; i < setup->searches->len; i++) {
        if (search_would_find(setup->searches->pdata[i], &narrowed, path))
            return !setup_excludes(setup, path);
    }
    return packages_list_has(packages, setup, path);
}

Setup *packages_owner(const Packages *packages, const WalkRules *rules, const char *path)
{
    const GPtrArray *setups = packages->setups;
    WalkRules without_git = *rules; /* the file is a test already, and asking is slow */
    without_git.git = NULL;
    for (guint i = 0; setups->len > 1 && i < setups->len; i++) {
        if (would_find(packages, setups->pdata[i], &without_git, path))
            return setups->pdata[i];
    }
    return packages_nearest(packages, path);
}

GPtrArray *packages_repeating(const Packages *packages, const Setup *setup, const char *path)
{
    GPtrArray *others = g_ptr_array_new();
    for (guint i = 0; setup->is_called && i < packages->setups->len; i++) {
        Setup *other = packages->setups->pdata[i];
        if (other == setup || !other->is_called || other->tool != setup->tool ||
            !g_str_equal(other->settings->dir, setup->settings->dir))
            continue;
        g_autoptr(GPtrArray) nothing = glob_list_new();
        if (would_find(packages, other, &(WalkRules){NULL, nothing}, path))
            g_ptr_array_add(others, other);
    }
    return others;
}

gboolean packages_may_find(const Packages *packages, const Setup *setup, const WalkRules *rules,
                           const char *path)
{
    if (!setup->list)
        return would_find(packages, setup, rules, path);
    gboolean is_own_script = path_is_within(path, setup->settings->dir) && search_is_script(path) &&
                             !path_is_installed(path + strlen(setup->settings->dir));
    return (is_own_script || packages_list_has(packages, setup, path)) &&
           !glob_list_matches(rules->ignore, path);
}
