#include "scan/project_state.h"

#include <sys/stat.h>

#include "base/os.h"
#include "base/path.h"
#include "config/load.h"

void project_state_add_source(ProjectState *state, const char *path)
{
    if (g_hash_table_contains(state->sources, path))
        return;
    gboolean is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_hash_table_insert(state->sources, g_strdup(path), GINT_TO_POINTER(is_file));
}

static void add_sources(ProjectState *state, const char *const *paths)
{
    for (; *paths; paths++)
        project_state_add_source(state, *paths);
}

static Hash hash_installed(const ProjectState *state)
{
    Hash hash = hash_text(state->node->version);
    for (const char *const *path = project_install_records(state->project); *path; path++) {
        g_autofree char *bytes = NULL;
        gsize length = 0;
        if (g_file_get_contents(*path, &bytes, &length, NULL))
            hash = hash_join(hash, hash_bytes(bytes, length));
    }
    return hash;
}

ProjectState *project_state_new(Config **config, const ProjectUse *use, Git *git, GError **error)
{
    g_autoptr(ProjectState) state = g_atomic_rc_box_new0(ProjectState);
    state->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    state->node = nodejs_find((*config)->cache_dir, error);
    if (!state->node)
        return NULL;
    ProjectUse with_node = use ? *use : (ProjectUse){0};
    with_node.node_major = state->node->major;
    with_node.node_minor = state->node->minor;
    state->project = project_open(*config, &with_node, git, error);
    if (!state->project)
        return NULL;
    state->config = g_steal_pointer(config);
    state->installed = hash_installed(state);
    add_sources(state, (const char *const *)state->config->sources);
    add_sources(state, project_sources(state->project));
    add_sources(state, project_install_records(state->project));
    return g_steal_pointer(&state);
}

ProjectState *project_state_ref(ProjectState *state)
{
    return g_atomic_rc_box_acquire(state);
}

static void clear_state(gpointer data)
{
    ProjectState *state = data;
    g_clear_pointer(&state->project, project_free);
    g_clear_pointer(&state->node, nodejs_free);
    g_hash_table_unref(state->sources);
    g_clear_pointer(&state->config, config_free);
}

void project_state_unref(ProjectState *state)
{
    g_atomic_rc_box_release_full(state, clear_state);
}

GraphOptions project_state_graph_options(const ProjectState *state)
{
    const Config *config = state->config;
    GraphOptions options = {
        .root = config->root,
        .cache_dir = config->emit_cache ? config->cache_dir : NULL,
        .tsconfig = config->project,
        .options = config->compiler_options,
        .node = state->node->path,
        .installed = state->installed,
        .commonjs_folders = project_commonjs_folders(state->project),
    };
    if (config->isolated_transpile >= 0)
        options.mode = config->isolated_transpile ? EMIT_ISOLATED : EMIT_WHOLE;
    return options;
}

gboolean project_state_rests_on(const ProjectState *state, const char *path)
{
    if (g_hash_table_contains(state->sources, path))
        return TRUE;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_str_has_suffix(path, "/package.json"); /* a package may have come into being */
    GHashTableIter each;
    g_hash_table_iter_init(&each, state->sources);
    for (const char *source; g_hash_table_iter_next(&each, (gpointer *)&source, NULL);) {
        if (path_is_within(source, path))
            return TRUE;
    }
    return FALSE;
}

gboolean project_state_is_outdated(const ProjectState *state)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, state->sources);
    for (gpointer path, was_file; g_hash_table_iter_next(&each, &path, &was_file);) {
        struct stat status;
        gboolean is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        if (is_file != (was_file != NULL) ||
            (is_file && os_changed_ns(&status) > state->config->read_ns))
            return TRUE;
    }
    return FALSE;
}
