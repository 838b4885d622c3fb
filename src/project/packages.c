#include "project/packages.h"

#include <string.h>

#include "base/path.h"
#include "config/workspace.h"
#include "project/package.h"

void packages_free(Packages *packages)
{
    g_ptr_array_unref(packages->setups);
    g_ptr_array_unref(packages->absorbed);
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
static GPtrArray *find_members(const Config *config, Git *git, Diagnostics *diagnostics,
                               GError **error)
{
    for (const char *const *name = workspace_files; *name; name++)
        diagnostics_look_for(diagnostics, config->root, *name);
    g_autoptr(Workspace) workspace = workspace_read(config->root, error);
    if (!workspace)
        return NULL;

    g_autoptr(GPtrArray) nothing = glob_list_new();
    WalkRules rules = {git, nothing, .enters_output = TRUE};
    Members members = {workspace, g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < workspace->members->len; i++)
        walk_glob(workspace->members->pdata[i], &rules, add_member, &members);
    g_ptr_array_sort(members.dirs, path_compare);
    return members.dirs;
}

static void add_package(Packages *packages, const char *dir, GPtrArray *setups)
{
    g_hash_table_add(packages->dirs, g_strdup(dir));
    g_ptr_array_extend_and_steal(packages->setups, setups);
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

static gboolean add_member_package(Packages *packages, const char *dir, const Setup *root,
                                   Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GPtrArray) setups = package_read(root->config, dir, FALSE, diagnostics, error);
    if (!setups)
        return FALSE;
    /* Where the root lists the tests, a member that says nothing is run from there. */
    if (!((Setup *)setups->pdata[0])->is_configured && (root->has_spec || root->list))
        return TRUE;
    if (is_project_of(setups, root))
        g_ptr_array_extend_and_steal(packages->absorbed, g_steal_pointer(&setups));
    else
        add_package(packages, dir, g_steal_pointer(&setups));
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

Packages *packages_read(const Config *config, Git *git, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Packages) packages = g_new(Packages, 1);
    *packages =
        (Packages){setup_list_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   setup_list_new()};
    if (config->runner && tool_for_runner(config->runner) == TOOL_COMMAND) {
        add_commands(packages, config, ".");
        return g_steal_pointer(&packages);
    }

    g_autoptr(GPtrArray) members = find_members(config, git, diagnostics, error);
    g_autoptr(GPtrArray) root =
        members ? package_read(config, config->root, members->len > 0, diagnostics, error) : NULL;
    if (!root)
        return NULL;
    const Setup *first = root->pdata[0];
    add_commands(packages, config, first->settings->package);
    for (guint i = 0; i < members->len; i++) {
        const char *dir = members->pdata[i];
        gboolean is_repeat = i > 0 && g_str_equal(dir, members->pdata[i - 1]);
        if (!is_repeat && !g_str_equal(dir, config->root) &&
            !add_member_package(packages, dir, first, diagnostics, error))
            return NULL;
    }
    add_package(packages, config->root, g_steal_pointer(&root));
    return g_steal_pointer(&packages);
}

WalkRules packages_rules_for(const Packages *packages, const Setup *setup, const WalkRules *rules)
{
    WalkRules narrowed = *rules;
    narrowed.closed = setup->has_spec ? NULL : packages->dirs;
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
