#include "project/detect_runner.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"

static const char *const config_endings[] = {".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"};

char *package_find_manifest(const char *name, const char *dir)
{
    g_autofree char *folder = g_strdup(dir);
    do {
        g_autofree char *path =
            g_build_filename(folder, "node_modules", name, "package.json", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    } while (path_climb(folder));
    return NULL;
}

char *package_version_before(const char *name, const char *dir, int major, int minor)
{
    g_autofree char *path = package_find_manifest(name, dir);
    g_autoptr(cJSON) manifest = path ? json_read_file(path, NULL) : NULL;
    const char *version = json_string(manifest, "version");
    if (!version)
        return NULL;
    char *rest = NULL;
    gint64 own_major = g_ascii_strtoll(version, &rest, 10);
    gint64 own_minor = *rest == '.' ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
    return own_major < major || (own_major == major && own_minor < minor) ? g_strdup(version)
                                                                          : NULL;
}

char *tool_check_installed(Tool tool, const char *dir)
{
    g_autofree char *manifest = package_find_manifest(tool_runner(tool)->name, dir);
    if (manifest)
        return NULL;
    return g_strdup_printf(
        "the tests in %s need %s, which is not in node_modules\n"
        "Install the project's packages, or choose another runner with --runner.",
        dir, tool_runner(tool)->name);
}

gboolean manifest_depends_on(const Manifest *manifest, const char *package)
{
    return json_get(json_get(manifest->json, "devDependencies"), package) ||
           json_get(json_get(manifest->json, "dependencies"), package);
}

static const char *find_named(const char *dir, const char *stem, Diagnostics *diagnostics)
{
    for (gsize i = 0; i < G_N_ELEMENTS(config_endings); i++) {
        g_autofree char *name = g_strconcat(stem, config_endings[i], NULL);
        const char *path = diagnostics_look_for(diagnostics, dir, name);
        if (path)
            return path;
    }
    return NULL;
}

const char *tool_find_config(Tool tool, const Manifest *manifest, Diagnostics *diagnostics)
{
    const Runner *runner = tool_runner(tool);
    const RunnerSigns *signs = &runner->signs;
    if (signs->manifest_key && json_get(manifest->json, signs->manifest_key))
        return manifest->path;
    const char *path = NULL;
    for (const char *const *stem = signs->configs; !path && *stem; stem++)
        path = find_named(manifest->dir, *stem, diagnostics);
    /* Many a project builds with Vite and tests with something else. */
    if (!path && signs->shared_config && manifest_depends_on(manifest, runner->name))
        path = find_named(manifest->dir, signs->shared_config, diagnostics);
    return path;
}

gboolean tool_config_has_projects(const char *path)
{
    gsize length = 0;
    g_autofree char *text = json_read_text(path, &length, NULL);
    return strstr(strrchr(path, '/'), ".workspace.") ||
           (text &&
            g_regex_match_simple("\\b(projects|workspace)[\"']?\\s*[:,]", text, G_REGEX_RAW, 0));
}
