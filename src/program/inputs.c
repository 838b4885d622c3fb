#include "program/inputs.h"

#include <string.h>

#include "base/path.h"
#include "program/compare.h"
#include "program/program_private.h"

/* How a run has altered a path without writing it. */
enum {
    ALTERED_LISTING = 1 << 0,
    ALTERED_MODE = 1 << 1,
};

/* NOLINTBEGIN(bugprone-macro-parentheses): input is a declarator */
#define EACH_INPUT(input, program)                            \
    GHashTableIter input##_iter;                              \
    g_hash_table_iter_init(&input##_iter, (program)->inputs); \
    for (Input * input; g_hash_table_iter_next(&input##_iter, (gpointer *)&input, NULL);)
/* NOLINTEND(bugprone-macro-parentheses) */

void program_begin_run(Program *program)
{
    g_hash_table_remove_all(program->writes);
    g_hash_table_remove_all(program->altered);
    program->held_before_write = program->has_changed_input = FALSE;
    program->reach = 0;
    program->began_ns = g_get_real_time() * 1000;
    EACH_INPUT(input, program)
    input->used_us = 0;
    program_rebase(program);
}

/* When the run first wrote path or a folder that holds it, or G_MAXINT64. */
static gint64 written_us(const Program *program, const char *path)
{
    gint64 first_us = G_MAXINT64;
    g_autofree char *place = g_hash_table_size(program->writes) > 0 ? g_strdup(path) : NULL;
    for (gboolean has_more = place != NULL; has_more; has_more = path_climb(place)) {
        const gint64 *at_us = g_hash_table_lookup(program->writes, place);
        first_us = at_us ? MIN(first_us, *at_us) : first_us;
    }
    return first_us;
}

static Input *find_input(const Program *program, const char *path, Aspect aspect)
{
    return g_hash_table_lookup(program->inputs, &(Input){(char *)path, aspect});
}

/* NULL if the path is the run's own work. */
static Input *use_input(Program *program, const char *path, Aspect aspect, gint64 at_us)
{
    Input *input = find_input(program, path, aspect);
    if (!(input && input->used_us) && written_us(program, path) < at_us)
        return NULL;
    input = input ? input : program_input(program, path, aspect);
    input->used_us = input->used_us ? MIN(input->used_us, at_us) : at_us;
    input->is_lenient = program->is_common;
    program->last_used_us = MAX(program->last_used_us, at_us);
    return input;
}

void program_note_input(Program *program, const char *path, Aspect aspect, const char *stamp,
                        gint64 at_us)
{
    Input *input = use_input(program, path, aspect, at_us);
    if (input)
        input->seen = entry_input_fingerprint_if(program_entry(program, path), path, aspect, stamp);
}

void program_note_traced_input(Program *program, const char *path, Aspect aspect, Hash fingerprint,
                               gint64 at_us)
{
    Input *input = use_input(program, path, aspect, at_us);
    if (input && input->used_us == at_us) {
        program_entry(program, path);
        input->seen = fingerprint;
    }
}

void program_note_installed(Program *program, const char *path)
{
    g_hash_table_add(program->loaded, g_strdup(path));
}

void program_note_reach(Program *program, Reach reach)
{
    program->reach |= reach;
}

void program_note_gap(Program *program, const char *why)
{
    if (!(program->reach & REACH_GAP)) {
        g_free(program->gap);
        program->gap = g_strdup(why);
    }
    program->reach |= REACH_GAP;
}

Reach program_reach_of_run(const Program *program)
{
    return program->reach;
}

const char *program_gap(const Program *program)
{
    return program->gap;
}

/* What an earlier run read and this one first writes has become an output. */
static void drop_unused_input(Program *program, const char *path, Aspect aspect)
{
    const Input *input = find_input(program, path, aspect);
    if (input && !input->used_us)
        g_hash_table_remove(program->inputs, input);
}

/* The baseline's share of the modules follows the inputs, as long as it held before. */
static gboolean modules_hold(Program *program)
{
    return program_load(program) && hash_equal(program->baseline, program_hash_modules(program));
}

static void note_altered(Program *program, const char *path, guint how)
{
    how |= GPOINTER_TO_UINT(g_hash_table_lookup(program->altered, path));
    g_hash_table_insert(program->altered, g_strdup(path), GUINT_TO_POINTER(how));
}

static gboolean is_altered(const Program *program, const char *path, guint how)
{
    return (GPOINTER_TO_UINT(g_hash_table_lookup(program->altered, path)) & how) != 0;
}

/* The news of a write may come after that of a read which followed it. */
static void drop_later_inputs(Program *program, const char *path, gint64 at_us)
{
    EACH_INPUT(input, program)
    {
        if (input->used_us > at_us && !input->pinned && input->aspect != ASPECT_MODULE &&
            path_is_within(input->path, path))
            g_hash_table_iter_remove(&input_iter);
    }
}

void program_note_write(Program *program, const char *path, gint64 at_us)
{
    const Entry *entry = disk_known(graph_resolver(program->graph)->disk, path);
    if (entry && entry->probed && !program->held_before_write)
        program->held_before_write = modules_hold(program);
    const gint64 *first_us = g_hash_table_lookup(program->writes, path);
    if (first_us && *first_us <= at_us)
        return;
    g_hash_table_insert(program->writes, g_strdup(path), g_memdup2(&at_us, sizeof at_us));
    g_autofree char *folder = g_path_get_dirname(path);
    note_altered(program, folder, ALTERED_LISTING);
    drop_unused_input(program, path, ASPECT_CONTENT);
    if (at_us < program->last_used_us)
        drop_later_inputs(program, path, at_us);
}

void program_note_mode_change(Program *program, const char *path)
{
    note_altered(program, path, ALTERED_MODE);
}

gboolean program_wrote(const Program *program, const char *path)
{
    return written_us(program, path) < G_MAXINT64;
}

gboolean program_altered(const Program *program, const char *path)
{
    return program_wrote(program, path) || is_altered(program, path, ALTERED_MODE);
}

static gboolean alters(Program *program, const Input *input)
{
    if (g_hash_table_size(program->altered) == 0 || input->aspect == ASPECT_MODULE)
        return FALSE;
    const char *path = program_entry(program, input->path)->path;
    return program_altered(program, path) ||
           (input->aspect == ASPECT_LISTING && is_altered(program, path, ALTERED_LISTING));
}

gboolean program_ignores(Program *program, const Input *input)
{
    return program->is_common && alters(program, input);
}

gboolean program_wrote_input(const Program *program)
{
    EACH_INPUT(input, program)
    {
        if (input->aspect == ASPECT_CONTENT && program_wrote(program, input->path))
            return TRUE;
    }
    return program->has_changed_input;
}

void program_list_writes(const Program *program, GPtrArray *paths)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->writes);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
        g_ptr_array_add(paths, path);
    g_hash_table_iter_init(&each, program->altered);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
        if (is_altered(program, path, ALTERED_MODE))
            g_ptr_array_add(paths, path);
    }
}

void program_accept_writes(Program *program, GHashTable *paths)
{
    EACH_INPUT(input, program)
    {
        if (input->is_lenient && input->aspect != ASPECT_MODULE &&
            g_hash_table_contains(paths, program_entry(program, input->path)->path))
            input->seen = program_input_fingerprint(program, input);
    }
}

static gboolean is_written(gpointer path, gpointer value, gpointer program)
{
    return program_wrote(program, path);
}

static void take_loaded(Program *program, gboolean replaces)
{
    if (!replaces && g_hash_table_size(program->loaded) == 0)
        return;
    if (!replaces)
        installed_list(program->installed, program->loaded);
    g_hash_table_foreach_remove(program->loaded, is_written, program);
    Installed *old = program->installed;
    program->installed = installed_get(program->graph, program->loaded, program->began_ns);
    installed_unref(old);
    g_hash_table_remove_all(program->loaded);
}

void program_take_installed(Program *program)
{
    take_loaded(program, FALSE);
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
        program_input(program, path, ASPECT_MODULE)->used_us = g_get_monotonic_time();
    }
    follow_inputs(program, held);
    return g_steal_pointer(&reached);
}

static void borrow_input(Program *program, const char *path, Aspect aspect, Hash seen)
{
    Input *input = program_input(program, path, aspect);
    if (input->used_us)
        return;
    program_entry(program, path);
    *input =
        (Input){input->path, aspect, seen, g_get_monotonic_time(), TRUE, .pinned = input->pinned};
}

/* What a global setup makes, without a look at what was there, follows from the setup's inputs. */
static gboolean is_made_by(gpointer key, gpointer value, gpointer data)
{
    const Input *input = key;
    const Program *common = data;
    return input->aspect < ASPECT_LISTING && !input->pinned &&
           g_hash_table_contains(common->writes, input->path) &&
           !find_input(common, input->path, ASPECT_CONTENT) &&
           !find_input(common, input->path, ASPECT_EXISTS);
}

void program_borrow(Program *program, Program *common)
{
    if (g_hash_table_size(common->writes) > 0)
        g_hash_table_foreach_remove(program->inputs, is_made_by, common);
    gboolean held = modules_hold(program);
    guint count = g_hash_table_size(program->inputs);
    EACH_INPUT(input, common)
    {
        if (!program_ignores(common, input))
            borrow_input(program, input->path, input->aspect, input->seen);
    }
    if (common->path)
        borrow_input(program, common->path, ASPECT_MODULE, (Hash){0});
    if (g_hash_table_size(program->inputs) > count)
        follow_inputs(program, held);
    installed_list(common->installed, program->loaded);
    if (common->gap)
        program_note_gap(program, common->gap);
    program->reach |= common->reach & ~REACH_TRACED;
}

/* Many programs look for a file before they make it, list a folder that they write to, or keep a
 * log that they read. Such a change of its own must not start a loop. But the new content of a
 * project's file may give another result, so that is tried once. */
void program_accept_own_changes(Program *program)
{
    gboolean is_traced = (program->reach & REACH_TRACED) != 0;
    const char *root = graph_resolver(program->graph)->root;
    EACH_INPUT(input, program)
    {
        if (!input->used_us || !alters(program, input))
            continue;
        const char *path = program_entry(program, input->path)->path;
        gboolean is_written = program_wrote(program, path);
        if (!is_traced && (is_written || !is_altered(program, path, ALTERED_MODE)))
            continue; /* its runner says what it has put back */
        Hash now = disk_fingerprint_now(input->path, input->aspect);
        program->has_changed_input |= !hash_equal(now, input->seen);
        input->is_lenient = input->was_altered || input->aspect != ASPECT_CONTENT || !is_written ||
                            !path_is_within(path, root);
        input->was_altered = TRUE;
        if (input->is_lenient)
            input->seen = now;
    }
}

static gboolean is_unpinned_and_unused(gpointer key, gpointer value, gpointer data)
{
    const Input *input = key;
    return !input->pinned && !input->used_us;
}

void program_end_run(Program *program, gboolean complete)
{
    take_loaded(program, complete);
    if (!complete)
        return;
    if (!(program->reach & REACH_GAP))
        g_clear_pointer(&program->gap, g_free);
    gboolean held = modules_hold(program);
    if (g_hash_table_foreach_remove(program->inputs, is_unpinned_and_unused, NULL) > 0)
        follow_inputs(program, held);
}

gboolean program_end_step(Program *program, gboolean outputs)
{
    const char *root = graph_resolver(program->graph)->root;
    gboolean has_any = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->writes);
    for (gpointer path; outputs && g_hash_table_iter_next(&each, &path, NULL);) {
        if (!path_is_within(path, root) || path_is_tool_cache(path) ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        program_entry(program, path);
        program_input(program, path, ASPECT_CONTENT)->seen =
            disk_fingerprint_now(path, ASPECT_CONTENT);
        has_any = TRUE;
    }
    EACH_INPUT(input, program)
    input->is_lenient = TRUE;
    return has_any;
}

gboolean program_has_unnamed_modules(const Program *program)
{
    EACH_INPUT(input, program)
    {
        if (input->aspect == ASPECT_MODULE && !input->pinned)
            return TRUE;
    }
    return FALSE;
}

void program_list_reads(const Program *program, GHashTable *paths)
{
    EACH_INPUT(input, program)
    {
        if (input->aspect < ASPECT_MODULE)
            g_hash_table_add(paths, input->path);
    }
}

static void add_own_file(GPtrArray *entries, GHashTable *met, Entry *entry, const char *root)
{
    if (entry->kind == ENTRY_FILE && path_is_within(entry->path, root) &&
        !path_is_installed(entry->path + strlen(root)) && g_hash_table_add(met, entry))
        g_ptr_array_add(entries, entry);
}

GPtrArray *program_list_files(Program *program)
{
    const char *root = graph_resolver(program->graph)->root;
    GPtrArray *entries = g_ptr_array_new();
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < program->modules->len; i++)
        add_own_file(entries, met, ((Module *)program->modules->pdata[i])->entry, root);
    EACH_INPUT(input, program)
    {
        if ((input->aspect == ASPECT_CONTENT || input->aspect == ASPECT_SOURCE) &&
            !input->is_lenient)
            add_own_file(entries, met, program_entry(program, input->path), root);
    }
    return entries;
}
