#include "loop/changes.h"

#include "base/path.h"
#include "program/inputs.h"

enum {
    MOST_COMPILING = 16, /* suspects to look past while their modules compile */
    MOST_WRITTEN = 100000,
};

struct Changes {
    ChangesParts parts;
    guint count;
    char *last_setting;

    GQueue suspects;       /* Suspect, nearest first within each change */
    GHashTable *suspected; /* a TrackedFile to its Suspect */

    GHashTable *written, *written_in; /* sets of paths: what tests wrote, and its folders */

    /* Of a job's writes that were not seen as its own. */
    gboolean has_unseen_writes; /* until the watcher has caught up */
    gint64 polled_by_us;
};

static void suspect_free(gpointer data)
{
    Suspect *suspect = data;
    tracked_file_unref(suspect->file);
    g_free(suspect);
}

Changes *changes_new(const ChangesParts *parts)
{
    Changes *changes = g_memdup2(&(Changes){*parts}, sizeof *changes);
    changes->suspected = g_hash_table_new_full(NULL, NULL, NULL, suspect_free);
    changes->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    changes->written_in = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return changes;
}

void changes_free(Changes *changes)
{
    g_queue_clear(&changes->suspects);
    g_hash_table_unref(changes->suspected);
    g_hash_table_unref(changes->written);
    g_hash_table_unref(changes->written_in);
    g_free(changes->last_setting);
    g_free(changes);
}

void changes_suspect(Changes *changes, const Suspect *suspect)
{
    Suspect *known = g_hash_table_lookup(changes->suspected, suspect->file);
    if (known) {
        known->distance = MIN(known->distance, suspect->distance);
        known->author = suspect->author == BY_USER ? BY_USER : known->author;
        return;
    }
    known = g_memdup2(suspect, sizeof *suspect);
    g_hash_table_insert(changes->suspected, tracked_file_ref(known->file), known);
    g_queue_push_tail(&changes->suspects, known);
}

gboolean changes_have_suspects(const Changes *changes)
{
    return changes->suspects.length > 0;
}

Wait changes_clear_suspects(Changes *changes, SuspectCheck check, gpointer data)
{
    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    guint waiting = 0;
    for (GList *link = changes->suspects.head, *next; link && waiting < MOST_COMPILING;
         link = next) {
        next = link->next;
        const Suspect *suspect = link->data;
        TrackedFile *file = suspect->file;
        gboolean has_results = file->node && program_has_baseline(file->program);
        if (has_results && !program_load(file->program)) {
            waiting++;
        } else {
            if (has_results)
                check(suspect, data);
            g_queue_delete_link(&changes->suspects, link);
            g_hash_table_remove(changes->suspected, file);
        }
        if (next && g_get_monotonic_time() > turn_end_us)
            return WAIT_NEXT_TURN;
    }
    return waiting > 0 ? WAIT_COMPILER : WAIT_NONE;
}

typedef struct {
    Changes *changes;
    Author author;
    GHashTable *programs; /* the set of those that are met */
} Taking;

static void suspect_program(gpointer program, guint distance, gpointer data)
{
    const Taking *taking = data;
    g_hash_table_add(taking->programs, program);
    TrackedFile *file = program_owner(program); /* a common one has none */
    if (file)
        changes_suspect(taking->changes, &(Suspect){file, distance, taking->author});
}

/* Files may have come or gone, or be run in another way now. */
static void consider_rescan(Changes *changes, const char *path)
{
    const ChangesParts *parts = &changes->parts;
    const Entry *known = disk_known(graph_resolver(parts->graph)->disk, path);
    if (g_str_has_suffix(path, "/.gitignore")) {
        watching_reconsider(parts->watching);
    } else if (rescan_note_change(parts->rescan, path, known && known->kind == ENTRY_FILE)) {
        g_free(changes->last_setting);
        changes->last_setting = g_strdup(path);
    }
}

static void accept_writes(GHashTable *programs, const GPtrArray *paths)
{
    g_autoptr(GHashTable) altered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_hash_table_add(altered, g_strdup(paths->pdata[i]));
        g_hash_table_add(altered, g_path_get_dirname(paths->pdata[i]));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, programs);
    for (gpointer program; g_hash_table_iter_next(&each, &program, NULL);)
        program_accept_writes(program, altered);
}

void changes_excuse(Program *program, const GPtrArray *paths)
{
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    g_hash_table_add(programs, program);
    accept_writes(programs, paths);
}

gboolean changes_take(Changes *changes, const GPtrArray *paths, Author author)
{
    const ChangesParts *parts = &changes->parts;
    gboolean has_plan = FALSE;
    for (guint i = 0; parts->watching && i < paths->len; i++) {
        has_plan |= selection_note_change(parts->selection, paths->pdata[i]);
        consider_rescan(changes, paths->pdata[i]);
    }
    changes->count += author == BY_USER;
    guint64 installed_at = graph_installed_revised_at(parts->graph);
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    pool_tell_changes(parts->pool, paths);
    if (graph_refresh(parts->graph, paths, suspect_program, &(Taking){changes, author, programs})) {
        g_autoptr(GPtrArray) all = files_list_unordered(parts->files);
        for (guint i = 0; i < all->len; i++)
            changes_suspect(changes, &(Suspect){all->pdata[i], G_MAXUINT, author});
    }
    if (author == BY_TESTS) {
        accept_writes(programs, paths);
    } else if (parts->watching) {
        /* Any process may hold the old code of a package. */
        if (graph_installed_revised_at(parts->graph) != installed_at)
            pool_restart(parts->pool);
        pool_verify(parts->pool);
    }
    wakeup_now(parts->wakeup);
    return has_plan;
}

void changes_note_loose(Changes *changes, Author author)
{
    changes->count += author == BY_USER;
    pool_verify(changes->parts.pool);
}

void changes_take_everything(Changes *changes, Author author)
{
    g_autoptr(GPtrArray) everything = g_ptr_array_new();
    g_ptr_array_add(everything, "/");
    changes_take(changes, everything, author);
}

void changes_take_writes(Changes *changes, const GPtrArray *paths, Author author)
{
    if (g_hash_table_size(changes->written) > MOST_WRITTEN) {
        g_hash_table_remove_all(changes->written);
        g_hash_table_remove_all(changes->written_in);
    }
    for (guint i = 0; i < paths->len; i++) {
        g_hash_table_add(changes->written, g_strdup(paths->pdata[i]));
        g_hash_table_add(changes->written_in, g_path_get_dirname(paths->pdata[i]));
    }
    changes_take(changes, paths, author);
}

gboolean changes_runner_wrote(const Changes *changes, const char *path)
{
    return pool_wrote(changes->parts.pool, path);
}

gboolean changes_test_wrote(const Changes *changes, const char *path)
{
    g_autofree char *place = g_strdup(path);
    while (!g_hash_table_contains(changes->written, place)) {
        if (!path_climb(place))
            return changes_runner_wrote(changes, path);
    }
    return TRUE;
}

gboolean changes_test_wrote_in(const Changes *changes, const char *path)
{
    return g_hash_table_contains(changes->written_in, path);
}

void changes_note_unseen_writes(Changes *changes)
{
    gint64 poll_ms = rescan_config(changes->parts.rescan)->poll_ms;
    changes->has_unseen_writes = TRUE;
    changes->polled_by_us = g_get_monotonic_time() + 2 * poll_ms * 1000;
}

void changes_note_caught_up(Changes *changes)
{
    changes->has_unseen_writes = FALSE;
}

gboolean changes_expect_unseen_writes(const Changes *changes)
{
    return changes->has_unseen_writes || g_get_monotonic_time() < changes->polled_by_us;
}

guint changes_count(const Changes *changes)
{
    return changes->count;
}

const char *changes_last_setting(const Changes *changes)
{
    return changes->last_setting;
}

void changes_forget_setting(Changes *changes)
{
    g_clear_pointer(&changes->last_setting, g_free);
}
