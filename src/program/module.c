/* Brings one module up to date: its source, its emit and where its imports lead. */

#include <string.h>

#include "base/path.h"
#include "compile/compile.h"
#include "compile/ts_declarations.h"
#include "program/graph_private.h"

/* Resolves the module's imports, and returns the hash of where they lead. */
Module *module_of(Graph *graph, Entry *entry)
{
    if (entry->module)
        return entry->module;
    g_autofree char *name = path_relative(entry->path, graph->root);
    Module *module = entry->module = g_new0(Module, 1);
    module->graph = graph;
    module->entry = entry;
    module->key.path = hash_text(name);
    module->edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    module->missed = g_ptr_array_new();
    module->importers = g_hash_table_new(NULL, NULL);
    module->outdated = TRUE;
    g_ptr_array_add(graph->modules, module);
    return module;
}

void module_free(gpointer data)
{
    Module *module = data;
    g_clear_pointer(&module->emit, emit_unref);
    g_clear_pointer(&module->previous, emit_unref);
    g_array_unref(module->edges);
    g_ptr_array_unref(module->missed);
    g_hash_table_unref(module->importers);
    g_free(module->tsc_reason);
    g_free(module);
}

static Hash link_imports(Module *module)
{
    for (guint i = 0; i < module->edges->len; i++) {
        Module *target = g_array_index(module->edges, Edge, i).target;
        if (target)
            g_hash_table_remove(target->importers, module);
    }
    g_array_set_size(module->edges, 0);
    g_ptr_array_set_size(module->missed, 0);

    Hash links = {0};
    for (guint i = 0; module->emit && i < module->emit->imports->len; i++) {
        const Import *import = &g_array_index(module->emit->imports, Import, i);
        Resolution found = resolve_import(&module->graph->resolver, module->entry->path,
                                          import->specifier, import->is_require, module->missed);
        Edge edge = {found.entry ? module_of(module->graph, found.entry) : NULL,
                     found.left_to_node};
        g_array_append_val(module->edges, edge);
        links = hash_join(links, edge.target ? edge.target->key.path : (Hash){0});
        if (edge.target)
            g_hash_table_add(edge.target->importers, module);
    }
    return links;
}

static void settle(Module *module, const Emit *emit)
{
    if (emit != module->emit) {
        g_clear_pointer(&module->previous, emit_unref);
        g_autoptr(Emit) replaced = module->emit;
        if (replaced && emit && hash_equal(replaced->hash, emit->hash))
            module->previous = emit_ref(replaced);
        module->emit = emit ? emit_ref(emit) : NULL;
    }
    Hash behaviour = emit ? hash_join(emit->hash, module->key.options) : module->key.source;
    Hash links = link_imports(module);
    if (!hash_equal(behaviour, module->behaviour) || !hash_equal(links, module->links))
        module->changed_at = module->graph->clock;
    module->behaviour = behaviour;
    module->links = links;
}

static void begin_compiling(Module *module)
{
    module->compiling = TRUE;
    if (module->graph->compiling++ == 0)
        module->graph->compiling_since_us = g_get_monotonic_time();
}

static void end_compiling(Module *module)
{
    Graph *graph = module->graph;
    module->compiling = FALSE;
    module->fresh = TRUE;
    if (--graph->compiling == 0)
        graph->use.compile_ms += (double)(g_get_monotonic_time() - graph->compiling_since_us) / 1e3;
}

static void on_compiled(Emit *emit, gpointer data)
{
    Module *module = data;
    Graph *graph = module->graph;
    end_compiling(module);
    settle(module, emit);
    emit_cache_store(graph->cache_dir, &module->emit_key, emit);
    graph->compiled(graph->data); /* last, since it may load the module again under a new key */
}

void modules_resume(const GPtrArray *modules, gpointer graph)
{
    for (guint i = 0; i < modules->len; i++) {
        Module *module = modules->pdata[i];
        end_compiling(module);
        module->outdated = TRUE;
    }
    ((Graph *)graph)->compiled(((Graph *)graph)->data);
}

static void set_source(Module *module, Hash source)
{
    if (!hash_equal(source, module->key.source))
        module->edited_at = module->graph->clock;
    module->key.source = source;
}

static void fail(Module *module, const char *message, Position position)
{
    g_autoptr(Emit) emit = emit_new_error(message, position);
    settle(module, emit);
}

/* Takes the emit of text from memory, from the cache or from esbuild. */
static void compile(Module *module, const CompilePlan *plan, GBytes *text, Hash text_hash)
{
    Graph *graph = module->graph;
    const ModuleKey key = {module->key.path, text_hash, plan->hash};
    gboolean is_same = memcmp(&key, &module->emit_key, sizeof key) == 0;
    module->emit_key = key;
    module->key.options = plan->hash;
    if (is_same && module->emit && !module->emit->error) {
        module->fresh &= !module->tsc_reason;
        settle(module, module->emit);
        return;
    }
    g_autoptr(Emit) cached = emit_cache_lookup(graph->cache_dir, &key, &module->miss);
    if (cached) {
        module->fresh = FALSE;
        settle(module, cached);
        return;
    }
    if (module->emit && module->miss == EMIT_MISS_NEW)
        module->miss = EMIT_MISS_SOURCE;
    begin_compiling(module);
    compile_start(graph->esbuild, plan, text, on_compiled, module);
}

static void compile_by_tsc(Module *module, const CompilePlan *plan, const Source *source)
{
    Graph *graph = module->graph;
    g_autofree char *absent = g_build_filename(graph->root, "tsconfig.json", NULL);
    const TscEmitSpec spec = {
        .tsconfig = source->tsconfig ? source->tsconfig->path : absent,
        .is_module = plan->format == FORMAT_MODULE,
        .keeps_enums =
            graph->mode == EMIT_CHOSEN && needs_tsc_needs_enums(graph->needs_tsc, source->tsconfig),
    };
    const TscOutput *output = tsc_emit_output(graph->tsc_emit, &spec, source->path, module);
    if (!output)
        begin_compiling(module);
    else if (output->error)
        fail(module, output->error, output->error_position);
    else
        compile(module, plan, output->code, hash_text(g_bytes_get_data(output->code, NULL)));
}

static gboolean allows_commonjs(const Graph *graph, const char *path)
{
    const Package *package =
        graph->commonjs_folders ? manifests_package_of(graph->resolver.manifests, path) : NULL;
    return package && g_strv_contains((const char *const *)graph->commonjs_folders, package->dir);
}

/* Sets the module's tsc_reason, and settles a format that the package leaves open. */
static void choose(Module *module, const Source *source, CompilePlan *plan)
{
    Graph *graph = module->graph;
    /* Only for a file that needs it: the runner turns to `import` where `require` fails, so any
     * other may rest on a package that only `import` can load. */
    if (plan->format == FORMAT_MODULE && allows_commonjs(graph, source->path) &&
        declarations_use_commonjs(source->text)) {
        plan->format = FORMAT_COMMONJS;
        plan->may_be_module = TRUE;
    }
    if (source->tsconfig && plan->may_be_module && needs_tsc_finds_module(graph->needs_tsc, source))
        plan->format = FORMAT_MODULE;
    if (graph->mode == EMIT_WHOLE)
        module->tsc_reason = g_strdup("");
    else if (graph->mode == EMIT_CHOSEN && source->tsconfig)
        module->tsc_reason =
            needs_tsc_reason(graph->needs_tsc, source, plan->format == FORMAT_MODULE);
    if (module->tsc_reason && plan->may_be_module && declarations_need_module(source->text))
        plan->format = FORMAT_MODULE;
}

static void warn_once(Graph *graph, const char *text)
{
    if (text && graph->warn && g_hash_table_add(graph->warned, g_strdup(text)))
        graph->warn(text, graph->data);
}

static void load_script(Module *module, GBytes *bytes)
{
    Manifests *manifests = module->graph->resolver.manifests;
    const char *path = module->entry->path;
    const Source source = {path, g_bytes_get_data(bytes, NULL), compile_tsconfig(manifests, path)};
    set_source(module, hash_bytes(source.text, g_bytes_get_size(bytes)));
    if (source.tsconfig && source.tsconfig->error) {
        fail(module, source.tsconfig->error, (Position){0});
        return;
    }
    warn_once(module->graph, source.tsconfig ? source.tsconfig->warning : NULL);

    g_auto(CompilePlan) plan = {0};
    compile_plan_format(manifests, path, &plan);
    if (module->is_run && compile_is_typescript(path))
        choose(module, &source, &plan);
    compile_plan_flags(manifests, path, module->tsc_reason != NULL, &plan);
    if (module->tsc_reason)
        compile_by_tsc(module, &plan, &source);
    else
        compile(module, &plan, bytes, module->key.source);
}

gboolean module_load(Module *module)
{
    if (module->compiling || !module->outdated)
        return !module->compiling;
    module->outdated = FALSE;
    g_clear_pointer(&module->tsc_reason, g_free);

    Entry *entry = module->entry;
    char *bytes = NULL;
    gsize length = 0;
    g_autoptr(GError) error = NULL;
    if (entry->kind != ENTRY_FILE || !compile_is_script(entry->path)) {
        set_source(module, entry_fingerprint(entry, ASPECT_CONTENT));
        settle(module, NULL);
    } else if (g_file_get_contents(entry->path, &bytes, &length, &error)) {
        g_autoptr(GBytes) source = g_bytes_new_take(bytes, length);
        load_script(module, source);
    } else {
        set_source(module, hash_text(error->message));
        fail(module, error->message, (Position){0});
    }
    return !module->compiling;
}

typedef struct {
    Graph *graph;
    CompileFunc done;
    gpointer data;
} LooseText;

static void on_text_compiled(Emit *emit, gpointer data)
{
    g_autofree LooseText *text = data;
    text->done(emit, text->data);
    text->graph->compiled(text->graph->data);
}

void graph_compile_text(Graph *graph, const char *path, const char *text, CompileFunc done,
                        gpointer data)
{
    Manifests *manifests = graph->resolver.manifests;
    g_auto(CompilePlan) plan = {0};
    compile_plan_format(manifests, path, &plan);
    const Module *module = disk_lookup(graph->resolver.disk, path)->module;
    if (module && module->emit && !module->emit->error)
        plan.format = module->emit->format;
    compile_plan_flags(manifests, path, FALSE, &plan);
    g_autoptr(GBytes) source = g_bytes_new_take(g_strdup(text), strlen(text));
    compile_start(graph->esbuild, &plan, source, on_text_compiled,
                  g_memdup2(&(LooseText){graph, done, data}, sizeof(LooseText)));
}
