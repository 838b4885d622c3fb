#include "program/inputs.h"

#include "base/path.h"
#include "program/compare.h"
#include "program/program_private.h"

void program_begin_run(Program *program)
{
    g_hash_table_remove_all(program->writes);
    program->held_before_write = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);)
        input->used = FALSE;
    program_rebase(program);
}

void program_note_input(Program *program, const char *path, Aspect aspect, const char *stamp)
{
    Input *input = program_input(program, path, aspect);
    input->used = TRUE;
    input->seen = entry_fingerprint_if(program_entry(program, path), aspect, stamp);
}

/* What an earlier run read and this one first writes has become an output. */
static void drop_unused_input(Program *program, const char *path, Aspect aspect)
{
    const Input *input = g_hash_table_lookup(program->inputs, &(Input){(char *)path, aspect});
    if (input && !input->used)
        g_hash_table_remove(program->inputs, input);
}

/* The baseline's share of the modules follows the inputs, as long as it held before. */
static gboolean modules_hold(Program *program)
{
    return program_load(program) && hash_equal(program->baseline, program_hash_modules(program));
}

void program_note_write(Program *program, const char *path)
{
    const Entry *entry = disk_known(graph_resolver(program->graph)->disk, path);
    if (entry && entry->probed && !program->held_before_write)
        program->held_before_write = modules_hold(program);
    g_hash_table_add(program->writes, g_strdup(path));
    drop_unused_input(program, path, ASPECT_CONTENT);
}

gboolean program_wrote(const Program *program, const char *path)
{
    if (g_hash_table_size(program->writes) == 0)
        return FALSE;
    g_autofree char *place = g_strdup(path);
    while (!g_hash_table_contains(program->writes, place)) {
        if (!path_climb(place))
            return FALSE;
    }
    return TRUE;
}

gboolean program_wrote_input(const Program *program)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        if (input->aspect == ASPECT_CONTENT && program_wrote(program, input->path))
            return TRUE;
    }
    return FALSE;
}

void program_list_writes(const Program *program, GPtrArray *paths)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->writes);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
        g_ptr_array_add(paths, path);
}

static void follow_inputs(Program *program, gboolean held)
{
    if (program_retrace(program) && held)
        program->baseline = program_hash_modules(program);
}

GPtrArray *program_note_module(Program *program, Module *module)
{
    g_autoptr(GPtrArray) reached = program_reach(program, module);
    if (!reached || !program_load(program))
        return NULL;

    gboolean held = modules_hold(program);
    const char *path = module->entry->path;
    if (g_hash_table_contains(program->writes, path)) {
        g_hash_table_add(program->outputs, module->entry);
        held |= program->held_before_write;
        drop_unused_input(program, path, ASPECT_MODULE);
    } else {
        g_hash_table_remove(program->outputs, module->entry);
        program_input(program, path, ASPECT_MODULE)->used = TRUE;
    }
    follow_inputs(program, held);
    return g_steal_pointer(&reached);
}

static gboolean is_unpinned_and_unused(gpointer key, gpointer value, gpointer data)
{
    const Input *input = key;
    return !input->pinned && !input->used;
}

void program_end_run(Program *program, gboolean complete)
{
    if (!complete)
        return;
    gboolean held = modules_hold(program);
    if (g_hash_table_foreach_remove(program->inputs, is_unpinned_and_unused, NULL) > 0)
        follow_inputs(program, held);
}

void program_list_reads(const Program *program, GHashTable *paths)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        if (input->aspect < ASPECT_MODULE)
            g_hash_table_add(paths, input->path);
    }
}
