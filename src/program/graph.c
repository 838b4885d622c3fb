#include "program/graph_private.h"

#include "base/path.h"

static TscEmitOptions tsc_emit_options(Graph *graph, const GraphOptions *options)
{
    return (TscEmitOptions){graph->root,        options->cache_dir, options->node, options->options,
                            options->installed, modules_resume,     graph};
}

static void take_options(Graph *graph, const GraphOptions *options)
{
    graph->cache_dir = g_strdup(options->cache_dir);
    graph->mode = options->mode;
    graph->commonjs_folders = g_strdupv((char **)options->commonjs_folders);
    graph->resolver.manifests = manifests_new(graph->resolver.disk, graph->root, options->tsconfig);
    manifests_lay_options(graph->resolver.manifests, options->options);
}

Graph *graph_new(const GraphOptions *options)
{
    Graph *graph = g_new0(Graph, 1);
    graph->root = g_strdup(options->root);
    Disk *disk = disk_new(options->watch, options->data);
    graph->resolver = (Resolver){.disk = disk, .root = graph->root};
    take_options(graph, options);
    const TscEmitOptions tsc_emit = tsc_emit_options(graph, options);
    graph->tsc_emit = tsc_emit_new(disk, &tsc_emit);
    graph->needs_tsc = needs_tsc_new(disk);
    graph->warn = options->warn;
    graph->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    graph->esbuild = esbuild_new();
    graph->modules = g_ptr_array_new_with_free_func(module_free);
    graph->installed_sets = g_hash_table_new(g_int64_hash, g_int64_equal);
    graph->compiled = options->compiled;
    graph->data = options->data;
    graph->clock = graph->tally_round = 1;
    return graph;
}

void graph_free(Graph *graph)
{
    esbuild_free(graph->esbuild);
    tsc_emit_free(graph->tsc_emit);
    needs_tsc_free(graph->needs_tsc);
    g_hash_table_unref(graph->warned);
    g_hash_table_unref(graph->installed_sets);
    g_free(graph->loose.path);
    g_free(graph->mode_text);
    g_ptr_array_unref(graph->modules);
    manifests_free(graph->resolver.manifests);
    disk_free(graph->resolver.disk);
    g_free(graph->root);
    g_free(graph->cache_dir);
    g_strfreev(graph->commonjs_folders);
    g_free(graph);
}

void graph_rest(Graph *graph)
{
    esbuild_rest(graph->esbuild);
}

char *graph_describe_wait(const Graph *graph)
{
    for (guint i = 0; graph->compiling > 0 && i < graph->modules->len; i++) {
        const Module *module = graph->modules->pdata[i];
        if (!module->compiling)
            continue;
        g_autofree char *name = path_relative(module->entry->path, graph->root);
        return g_strdup_printf("%s to compile %s", module->tsc_reason ? "TypeScript" : "esbuild",
                               name);
    }
    return NULL;
}

const Resolver *graph_resolver(const Graph *graph)
{
    return &graph->resolver;
}

guint64 graph_clock(const Graph *graph)
{
    return graph->clock;
}

const Entry *graph_resolution_input_since(const Graph *graph, guint64 clock)
{
    return graph->resolution_changed_at > clock ? graph->resolution_input : NULL;
}

guint64 graph_installed_revised_at(const Graph *graph)
{
    return graph->installed_revised_at;
}

void graph_note_loose_change(Graph *graph, const char *path, gboolean is_for_all)
{
    g_free(graph->loose.path);
    graph->loose.path = g_strdup(path);
    graph->loose.at = ++graph->clock;
    if (is_for_all)
        graph->loose.for_all_at = graph->clock;
}

guint graph_begin_walk(Graph *graph)
{
    return ++graph->walk;
}

static void outdate_all(Graph *graph, const Entry *cause)
{
    for (guint i = 0; i < graph->modules->len; i++) {
        Module *module = graph->modules->pdata[i];
        module->outdated = TRUE;
        module->cause = cause;
    }
}

void graph_configure(Graph *graph, const GraphOptions *options)
{
    const TscEmitOptions tsc_emit = tsc_emit_options(graph, options);
    tsc_emit_configure(graph->tsc_emit, &tsc_emit);
    needs_tsc_forget(graph->needs_tsc);
    g_free(graph->cache_dir);
    g_strfreev(graph->commonjs_folders);
    manifests_free(graph->resolver.manifests);
    take_options(graph, options);
    graph->clock++;
    outdate_all(graph, NULL);
}

static void suspect_readers(const Entry *entry, guint distance, SuspectFunc suspect, gpointer data)
{
    if (!entry->readers)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, entry->readers);
    for (gpointer program; g_hash_table_iter_next(&each, &program, NULL);)
        suspect(program, distance, data);
}

/* Breadth first through the importers. queue holds the modules that changed. */
static void suspect_importers(GPtrArray *queue, guint walk, SuspectFunc suspect, gpointer data)
{
    for (guint distance = 1, next = 0; next < queue->len; distance++) {
        for (guint level_end = queue->len; next < level_end; next++) {
            GHashTableIter each;
            g_hash_table_iter_init(&each, ((Module *)queue->pdata[next])->importers);
            for (Module *importer; g_hash_table_iter_next(&each, (gpointer *)&importer, NULL);) {
                if (importer->walk == walk)
                    continue;
                importer->walk = walk;
                g_ptr_array_add(queue, importer);
                suspect_readers(importer->entry, distance, suspect, data);
            }
        }
    }
}

typedef struct {
    GPtrArray *queue;
    guint walk;
    SuspectFunc suspect;
    gpointer data;
} Refresh;

static void outdate(Refresh *refresh, Module *module, const Entry *cause)
{
    if (module->walk == refresh->walk)
        return;
    module->walk = refresh->walk;
    module->outdated = TRUE;
    module->cause = cause;
    g_ptr_array_add(refresh->queue, module);
}

static void outdate_tsc_output(gpointer user, const Entry *cause, gpointer data)
{
    Refresh *refresh = data;
    Module *module = user;
    if (module->walk != refresh->walk)
        suspect_readers(module->entry, 1, refresh->suspect, refresh->data);
    outdate(refresh, module, cause);
}

gboolean graph_refresh(Graph *graph, const GPtrArray *paths, SuspectFunc suspect, gpointer data)
{
    g_autoptr(GPtrArray) touched = g_ptr_array_new(), revised = g_ptr_array_new();
    DiskChanges changes = {touched, .revised = revised};
    for (guint i = 0; i < paths->len; i++)
        disk_refresh(graph->resolver.disk, paths->pdata[i], &changes);
    graph->clock++;
    for (guint i = 0; i < revised->len; i++)
        ((Entry *)revised->pdata[i])->revised_at = graph->installed_revised_at = graph->clock;

    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    Refresh refresh = {queue, graph_begin_walk(graph), suspect, data};
    for (guint i = 0; i < touched->len; i++) {
        const Entry *entry = touched->pdata[i];
        suspect_readers(entry, 0, suspect, data);
        if (entry->module)
            outdate(&refresh, entry->module, NULL);
    }
    tsc_emit_refresh(graph->tsc_emit, outdate_tsc_output, &refresh);
    suspect_importers(queue, refresh.walk, suspect, data);

    /* These are rare, so it is not worth knowing which modules turned on the path. */
    if (changes.resolution_input) {
        graph->resolution_input = changes.resolution_input;
        graph->resolution_changed_at = graph->clock;
        needs_tsc_forget(graph->needs_tsc);
        manifests_forget(graph->resolver.manifests);
        outdate_all(graph, NULL);
        return TRUE;
    }
    const Entry *cause = needs_tsc_refresh(graph->needs_tsc, paths, &changes);
    if (cause)
        outdate_all(graph, cause);
    return cause || revised->len > 0;
}

void graph_count(Module *module)
{
    CacheUse *use = &module->graph->use;
    if (!module->emit || (module->counted == module->graph->tally_round && !module->fresh))
        return;
    module->counted = module->graph->tally_round;
    if (module->tsc_reason && !module->graph->first_by_tsc)
        module->graph->first_by_tsc = module;
    if (!module->fresh) {
        use->reused++;
        return;
    }
    module->fresh = FALSE;
    use->compiled++;
    if (!use->first_compiled)
        use->first_compiled = module;
}

static char *describe_mode(const Graph *graph)
{
    const Module *module = graph->first_by_tsc;
    if (!module || !module->tsc_reason)
        return NULL;
    if (graph->mode == EMIT_WHOLE)
        return g_strdup("whole-program emit, as asked");
    g_autofree char *name = path_relative(module->entry->path, graph->root);
    return g_strdup_printf("whole-program emit, since %s %s", name, module->tsc_reason);
}

CacheUse graph_take_cache_use(Graph *graph)
{
    CacheUse use = graph->use;
    g_free(graph->mode_text);
    use.mode = graph->mode_text = describe_mode(graph);
    graph->first_by_tsc = NULL;
    graph->use = (CacheUse){0};
    graph->tally_round++;
    return use;
}
