#include "config/workspace.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"
#include "config/values.h"
#include "config/yaml_file.h"

#define MANIFEST "package.json"
#define PNPM_FILE "pnpm-workspace.yaml"

const char *const workspace_files[] = {MANIFEST, PNPM_FILE, NULL};

void workspace_free(Workspace *workspace)
{
    g_ptr_array_unref(workspace->members);
    g_ptr_array_unref(workspace->excluded);
    g_free(workspace);
}

static gboolean has_file(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* npm drops a whole `!` pattern once a later pattern's own text matches it. */
static void drop_exclusions(Workspace *workspace, const char *pattern, const char *dir)
{
    g_autofree char *spelled = g_canonicalize_filename(pattern, dir);
    for (guint i = workspace->excluded->len; i-- > 0;) {
        if (glob_matches(workspace->excluded->pdata[i], spelled))
            g_ptr_array_remove_index(workspace->excluded, i);
    }
}

static gboolean add_patterns(Workspace *workspace, const cJSON *patterns, const char *path,
                             GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path);
    gboolean is_npms = g_str_has_suffix(path, MANIFEST) && !workspace->nests;
    JSON_EACH (item, patterns) {
        if (!cJSON_IsString(item))
            continue;
        gboolean excludes = item->valuestring[0] == '!';
        g_autofree char *pattern =
            g_strconcat("./", item->valuestring + excludes, "/" MANIFEST, NULL);
        Glob *glob = glob_new(pattern, dir, error);
        if (!glob) {
            g_prefix_error(error, "%s:%u: ", path, json_line(item));
            return FALSE;
        }
        if (is_npms && !excludes)
            drop_exclusions(workspace, pattern, dir);
        g_ptr_array_add(excludes ? workspace->excluded : workspace->members, glob);
    }
    return TRUE;
}

/* Yarn also takes {"workspaces": {"packages": [...]}}, which is the shape of pnpm's whole file. */
static gboolean add_file(Workspace *workspace, const char *dir, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    gboolean is_pnpm = g_str_equal(name, PNPM_FILE);
    g_autoptr(cJSON) file = is_pnpm ? yaml_read_file(path, error) : json_read_file(path, error);
    const cJSON *value = is_pnpm ? file : json_get(file, "workspaces");
    const cJSON *patterns = cJSON_IsArray(value) ? value : json_get(value, "packages");
    return file && add_patterns(workspace, patterns, path, error);
}

Workspace *workspace_read(const char *dir, GError **error)
{
    g_autoptr(Workspace) workspace = g_new(Workspace, 1);
    *workspace = (Workspace){glob_list_new(), glob_list_new()};
    if (!add_file(workspace, dir, PNPM_FILE, error))
        return NULL;
    if (workspace->members->len > 0) /* pnpm does not read the key in package.json */
        return g_steal_pointer(&workspace);
    workspace->nests = has_file(dir, "yarn.lock") || has_file(dir, ".yarnrc.yml");
    if (!add_file(workspace, dir, MANIFEST, error))
        return NULL;
    return g_steal_pointer(&workspace);
}

gboolean workspace_has_member(const Workspace *workspace, const char *manifest)
{
    return glob_list_matches(workspace->members, manifest) &&
           !glob_list_matches(workspace->excluded, manifest);
}

/* A broken file above the nearest package may be nobody's workspace, so it is only a warning. */
static gboolean has_any_member(const char *dir, const GPtrArray *manifests, GStrv *warnings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workspace) workspace = workspace_read(dir, &error);
    if (!workspace)
        strv_take(warnings, g_strdup(error->message));
    for (guint i = 0; workspace && i < manifests->len; i++) {
        if (workspace_has_member(workspace, manifests->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

char *workspace_find_root(const char *cwd, GStrv *warnings)
{
    g_autoptr(GPtrArray) manifests = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *dir = g_strdup(cwd);
    do {
        g_autofree char *manifest = g_build_filename(dir, MANIFEST, NULL);
        g_autofree char *pnpm_file = g_build_filename(dir, PNPM_FILE, NULL);
        if (manifests->len > 0 ? has_any_member(dir, manifests, warnings)
                               : g_file_test(pnpm_file, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&dir);
        if (g_file_test(manifest, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(manifests, g_steal_pointer(&manifest));
    } while (path_climb(dir));
    return manifests->len > 0 ? g_path_get_dirname(manifests->pdata[0]) : g_strdup(cwd);
}
