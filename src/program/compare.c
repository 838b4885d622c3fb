#include "program/compare.h"

#include <string.h>

#include "base/path.h"
#include "program/graph_private.h"
#include "program/program_private.h"

static Hash hash_module(const Program *program, const Module *module)
{
    Hash hash =
        hash_join(module->key.path, program->by_source ? module->key.source : module->behaviour);
    if (g_hash_table_size(program->outputs) == 0)
        return hash_join(hash, module->links);

    /* An output counts as missing, whether or not a run has written it yet. */
    Hash links = {0};
    for (guint i = 0; i < module->edges->len; i++) {
        const Module *target = g_array_index(module->edges, Edge, i).target;
        gboolean counts = target && !program_is_output(program, target);
        links = hash_join(links, counts ? target->key.path : (Hash){0});
    }
    return hash_join(hash, links);
}

Hash program_hash_modules(const Program *program)
{
    Hash sum = {0}; /* the modules that runs added come in no order */
    for (guint i = 0; i < program->modules->len; i++)
        sum = hash_add(sum, hash_module(program, program->modules->pdata[i]));
    return sum;
}

Hash program_identity(Program *program)
{
    Hash sum = hash_add(program_hash_modules(program), installed_hash(program->installed));
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        if (input->aspect == ASPECT_MODULE)
            continue;
        g_autofree char *name = path_relative(input->path, graph_resolver(program->graph)->root);
        sum = hash_add(sum, hash_join_text(program_input_fingerprint(program, input), name));
    }
    g_autofree char *name = path_relative(program->path, graph_resolver(program->graph)->root);
    return hash_join(hash_join_text(sum, name), program->environment);
}

void program_rebase(Program *program)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        if (input->aspect != ASPECT_MODULE)
            input->seen = program_input_fingerprint(program, input);
    }
    program->has_baseline = TRUE;
    program->baseline = program_hash_modules(program);
    program->baseline_environment = program->environment;
    program->baseline_at = graph_clock(program->graph);
}

static void add_chain(Program *program, const Module *module, GPtrArray *chain)
{
    program_retrace(program);
    for (module = module->via; module && module->via; module = module->via)
        g_ptr_array_add(chain, module->entry->path);
}

static const Module *first_since_baseline(const Program *program, gboolean edited, gboolean changed)
{
    for (guint i = 0; i < program->modules->len; i++) {
        const Module *module = program->modules->pdata[i];
        if ((!edited || module->edited_at > program->baseline_at) &&
            (!changed || module->changed_at > program->baseline_at))
            return module;
    }
    return NULL;
}

static void blame_module(Program *program, const Module *module, ProgramChange *change)
{
    change->path = module->entry->path;
    change->is_module = TRUE;
    add_chain(program, module, change->chain);
}

static void blame_entry(const Entry *entry, gboolean was_absent, ProgramChange *change)
{
    change->path = entry->path;
    if (entry->kind == ENTRY_ABSENT)
        change->verb = "was deleted";
    else if (was_absent)
        change->verb = "was created";
}

static void explain_modules(Program *program, ProgramChange *change)
{
    const Module *edited = first_since_baseline(program, TRUE, !program->by_source);
    const Entry *resolution_input =
        graph_resolution_input_since(program->graph, program->baseline_at);
    if (resolution_input &&
        (!edited || edited->entry == resolution_input || resolution_input->is_config)) {
        blame_entry(resolution_input, !resolution_input->is_config, change);
        change->is_module = TRUE;
        return;
    }
    const Module *changed = edited ? edited : first_since_baseline(program, FALSE, TRUE);
    blame_module(program, changed ? changed : program->modules->pdata[0], change);
    if (!edited && changed && changed->cause)
        blame_entry(changed->cause, FALSE, change);
}

static gboolean find_changed_input(Program *program, ProgramChange *change)
{
    Entry absent = {.kind = ENTRY_ABSENT};
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        Entry *entry = program_entry(program, input->path);
        if (input->aspect == ASPECT_MODULE ||
            hash_equal(input->seen, entry_input_fingerprint(entry, input->path, input->aspect)) ||
            program_ignores(program, input))
            continue;
        if (!change->path || strcmp(entry->path, change->path) < 0) {
            change->verb = "changed";
            change->is_module = input->aspect == ASPECT_SOURCE;
            blame_entry(entry, hash_equal(input->seen, entry_fingerprint(&absent, ASPECT_EXISTS)),
                        change);
        }
    }
    const Entry *installed =
        change->path ? NULL : installed_changed_since(program->installed, program->baseline_at);
    if (installed)
        blame_entry(installed, FALSE, change);
    return change->path != NULL;
}

static gboolean find_loose_change(const Program *program, ProgramChange *change)
{
    const Graph *graph = program->graph;
    guint64 at = program->is_common ? graph->loose.for_all_at : graph->loose.at;
    if (!program->gap || at <= program->baseline_at)
        return FALSE;
    change->path = graph->loose.path;
    change->gap = program->gap;
    return TRUE;
}

ProgramChange program_compare(Program *program)
{
    ProgramChange change = {PROGRAM_CHANGED, .verb = "changed", .chain = g_ptr_array_new()};
    if (!program->has_baseline) {
        change.state = PROGRAM_UNKNOWN;
    } else if (!hash_equal(program->environment, program->baseline_environment)) {
        return change;
    } else if (!hash_equal(program->baseline, program_hash_modules(program))) {
        explain_modules(program, &change);
    } else if (!find_changed_input(program, &change) && !find_loose_change(program, &change)) {
        const Module *moved = first_since_baseline(program, TRUE, FALSE);
        change.state = moved ? PROGRAM_MOVED : PROGRAM_SAME;
        if (moved)
            blame_module(program, moved, &change);
    }
    return change;
}

void program_change_clear(ProgramChange *change)
{
    g_clear_pointer(&change->chain, g_ptr_array_unref);
}

Position program_follow(const Program *program, const char *path, Position position)
{
    const Entry *entry = disk_known(graph_resolver(program->graph)->disk, path);
    const Module *module = entry ? entry->module : NULL;
    if (!module || module->edited_at <= program->baseline_at)
        return position;
    return module->previous ? emit_follow(module->previous, module->emit, position) : (Position){0};
}

static gboolean find_in_modules(Program *program, const Entry *entry, GPtrArray *chain)
{
    for (guint i = 0; i < program->modules->len; i++) {
        const Module *module = program->modules->pdata[i];
        gboolean missed =
            entry->kind == ENTRY_ABSENT && g_ptr_array_find(module->missed, entry, NULL);
        if (module->entry != entry && !missed)
            continue;
        if (chain && missed && i > 0)
            g_ptr_array_add(chain, module->entry->path);
        if (chain)
            add_chain(program, module, chain);
        return TRUE;
    }
    return FALSE;
}

static gboolean uses_file_in(Program *program, const Entry *folder)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        const Entry *named = program_entry(program, input->path);
        if (named->kind == ENTRY_FILE && path_is_within(named->path, folder->path))
            return TRUE;
    }
    return path_is_within(program->path, folder->path);
}

/* A path that has come or gone may have taken its folders with it. If one of those holds a file
 * that the program uses, that file tells of it. */
static gboolean uses_as(Program *program, const Entry *entry, Aspect aspect)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        const Entry *named = input->aspect == aspect ? program_entry(program, input->path) : NULL;
        if (!named || !path_is_within(entry->path, named->path))
            continue;
        if (named == entry || aspect == ASPECT_LISTING ||
            (aspect == ASPECT_EXISTS && !uses_file_in(program, named)))
            return TRUE;
    }
    return FALSE;
}

gboolean program_depends_on(Program *program, const char *path, GPtrArray *chain, Aspect *aspect)
{
    const Entry *entry = disk_lookup(graph_resolver(program->graph)->disk, path);
    *aspect = ASPECT_MODULE;
    if (find_in_modules(program, entry, chain))
        return TRUE;

    for (*aspect = 0; *aspect < ASPECT_COUNT; ++*aspect) {
        if (uses_as(program, entry, *aspect))
            return TRUE;
    }
    *aspect = ASPECT_SOURCE;
    return installed_has(program->installed, entry);
}
