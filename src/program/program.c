#include "program/program_private.h"

#include <string.h>

#include "base/path.h"

static guint input_hash(gconstpointer data)
{
    const Input *input = data;
    return g_str_hash(input->path) + input->aspect;
}

static gboolean input_equal(gconstpointer first, gconstpointer second)
{
    const Input *a = first, *b = second;
    return a->aspect == b->aspect && strcmp(a->path, b->path) == 0;
}

static void input_free(gpointer data)
{
    Input *input = data;
    g_free(input->path);
    g_free(input);
}

Input *program_input(Program *program, const char *path, Aspect aspect)
{
    Input *input = g_hash_table_lookup(program->inputs, &(Input){(char *)path, aspect});
    if (!input) {
        input = g_new0(Input, 1);
        *input = (Input){g_strdup(path), aspect};
        g_hash_table_add(program->inputs, input);
    }
    return input;
}

Entry *program_entry(Program *program, const char *path)
{
    Entry *entry = disk_lookup(graph_resolver(program->graph)->disk, path);
    if (!entry->readers)
        entry->readers = g_hash_table_new(NULL, NULL);
    g_hash_table_add(entry->readers, program);
    g_hash_table_add(program->named, entry);
    return entry;
}

Hash program_input_fingerprint(Program *program, const Input *input)
{
    return entry_input_fingerprint(program_entry(program, input->path), input->path, input->aspect);
}

static void pin_inputs(Program *program, char *const *paths)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);)
        input->pinned = FALSE; /* it stays until a complete run, so that its deletion shows */
    for (; paths && *paths; paths++)
        program_input(program, *paths, ASPECT_CONTENT)->pinned = TRUE;
}

void program_configure(Program *program, const ProgramSpec *spec)
{
    g_strfreev(program->setup);
    program->setup = g_strdupv((char **)spec->setup);
    program->environment = spec->environment;
    program->by_source = spec->by_source;
    pin_inputs(program, spec->inputs);
    g_clear_pointer(&program->modules, g_ptr_array_unref);
}

Program *program_new(Graph *graph, const ProgramSpec *spec, gpointer owner)
{
    Program *program = g_new0(Program, 1);
    program->graph = graph;
    program->owner = owner;
    program->path = g_strdup(spec->path);
    program->project = g_strdup(spec->project);
    program->inputs = g_hash_table_new_full(input_hash, input_equal, input_free, NULL);
    program->named = g_hash_table_new(NULL, NULL);
    program->writes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    program->altered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    program->loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    program->is_common = spec->is_common;
    program->outputs = g_hash_table_new(NULL, NULL);
    program_configure(program, spec);
    return program;
}

static void forget_pending(Program *program)
{
    g_queue_clear(&program->pending);
    g_clear_pointer(&program->met, g_hash_table_unref);
}

void program_free(Program *program)
{
    forget_pending(program);
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->named);
    for (Entry *entry; g_hash_table_iter_next(&each, (gpointer *)&entry, NULL);)
        g_hash_table_remove(entry->readers, program);
    g_hash_table_unref(program->named);
    g_hash_table_unref(program->inputs);
    g_hash_table_unref(program->writes);
    g_hash_table_unref(program->altered);
    g_hash_table_unref(program->loaded);
    installed_unref(program->installed);
    g_free(program->gap);
    g_hash_table_unref(program->outputs);
    g_clear_pointer(&program->modules, g_ptr_array_unref);
    g_strfreev(program->setup);
    g_free(program->path);
    g_free(program->project);
    g_free(program);
}

gpointer program_owner(const Program *program)
{
    return program->owner;
}

gboolean program_is_output(const Program *program, const Module *module)
{
    return g_hash_table_size(program->outputs) > 0 &&
           g_hash_table_contains(program->outputs, module->entry);
}

typedef struct {
    const Program *program;
    GPtrArray *modules;
    guint mark;
} Walk;

static void meet(Walk *walk, Module *module, Module *via)
{
    if (!module || module->walk == walk->mark)
        return;
    module->walk = walk->mark;
    module->via = via;
    g_ptr_array_add(walk->modules, module);
}

static gboolean load_module(const Program *program, Module *module)
{
    if (!module->is_run && !program->by_source)
        module->is_run = module->outdated = TRUE;
    return module_load(module);
}

/* Where the import leads, if that is a part of the program. */
static Module *target_of(const Program *program, const Module *module, guint index)
{
    Module *target = g_array_index(module->edges, Edge, index).target;
    return target && !program_is_output(program, target) ? target : NULL;
}

/* Goes on, breadth first, from the modules met so far. Returns whether all are ready. It does not
 * stop at one that is compiling, so that the others compile beside it. */
static gboolean spread(Walk *walk)
{
    gboolean ready = TRUE;
    for (guint i = 0; i < walk->modules->len; i++) {
        Module *module = walk->modules->pdata[i];
        if (!load_module(walk->program, module)) {
            ready = FALSE;
            continue;
        }
        for (guint j = 0; j < module->edges->len; j++)
            meet(walk, target_of(walk->program, module, j), module);
    }
    return ready;
}

static void remember_pending(Program *program, const GPtrArray *met)
{
    program->met = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < met->len; i++) {
        Module *module = met->pdata[i];
        g_hash_table_add(program->met, module);
        if (module->compiling)
            g_queue_push_tail(&program->pending, module);
    }
}

/* Follows the modules that have been compiled since, in the order in which they were asked for. A
 * whole walk after each would take quadratic time. Returns whether none is left. */
static gboolean follow_pending(Program *program)
{
    for (Module *module; (module = g_queue_peek_head(&program->pending));) {
        if (!load_module(program, module))
            return FALSE;
        g_queue_pop_head(&program->pending);
        for (guint i = 0; i < module->edges->len; i++) {
            Module *target = target_of(program, module, i);
            if (target && g_hash_table_add(program->met, target)) {
                load_module(program, target);
                g_queue_push_tail(&program->pending, target);
            }
        }
    }
    return TRUE;
}

static void meet_path(Walk *walk, Program *program, const char *path)
{
    meet(walk, module_of(program->graph, program_entry(program, path)), NULL);
}

static void meet_setup(Walk *walk, Program *program, const char *name)
{
    if (!g_path_is_absolute(name) || path_is_installed(name))
        return;
    Entry *found = resolve_import(graph_resolver(program->graph), name, name, TRUE, NULL).entry;
    meet_path(walk, program, found ? found->path : name);
}

gboolean program_retrace(Program *program)
{
    g_clear_pointer(&program->modules, g_ptr_array_unref);
    forget_pending(program);
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    Walk walk = {program, modules, graph_begin_walk(program->graph)};
    if (program->path)
        meet_path(&walk, program, program->path);
    for (char **name = program->setup; name && *name; name++)
        meet_setup(&walk, program, *name);

    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        if (input->aspect == ASPECT_MODULE)
            meet_path(&walk, program, input->path);
    }
    if (!spread(&walk)) {
        remember_pending(program, modules);
        return FALSE;
    }
    program->modules = g_steal_pointer(&modules);
    program->loaded_at = graph_clock(program->graph);
    return TRUE;
}

GPtrArray *program_reach(const Program *program, Module *module)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Walk walk = {program, reached, graph_begin_walk(program->graph)};
    meet(&walk, module, NULL);
    return spread(&walk) ? g_steal_pointer(&reached) : NULL;
}

gboolean program_load(Program *program)
{
    return (program->modules && program->loaded_at == graph_clock(program->graph)) ||
           (follow_pending(program) && program_retrace(program));
}

const GPtrArray *program_modules(const Program *program)
{
    return program->modules;
}

const char *program_path(const Program *program)
{
    return program->path;
}

gboolean program_has_baseline(const Program *program)
{
    return program->has_baseline;
}

Graph *program_graph(const Program *program)
{
    return program->graph;
}
