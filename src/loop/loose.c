#include "loop/loose.h"

#include <string.h>

#include "base/path.h"
#include "program/inputs.h"

enum {
    /* A file that changes in this many runs in a row is a test's output, whatever git says. */
    MOST_OVERLAPS = 3,
};

typedef struct {
    Hash fingerprint;   /* zero when that is not known */
    gboolean was_there; /* before perch first heard of a change to it */
    guint overlaps;     /* of its last changes with a run */
} Watched;

struct Loose {
    LooseParts parts;
    GHashTable *by_path;  /* to Watched */
    GHashTable *doubtful; /* the set of those paths that changed during a run */
    guint test_changes;   /* those in a row that were put down to tests */
};

Loose *loose_new(const LooseParts *parts)
{
    const Loose loose = {*parts, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&loose, sizeof loose);
}

void loose_free(Loose *loose)
{
    g_hash_table_unref(loose->doubtful);
    g_hash_table_unref(loose->by_path);
    g_free(loose);
}

static GPtrArray *list_files_with_gaps(const Loose *loose)
{
    GPtrArray *files = files_list_unordered(loose->parts.files);
    for (guint i = files->len; i > 0; i--) {
        if (!program_gap(((const TrackedFile *)files->pdata[i - 1])->program))
            g_ptr_array_remove_index_fast(files, i - 1);
    }
    return files;
}

/* Editors keep these up to date while the user types. */
static gboolean is_editors(const char *path)
{
    static const char *const patterns[] = {".*.sw?", "#*#", ".#*", "*~"};
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], strrchr(path, '/') + 1))
            return TRUE;
    }
    return FALSE;
}

static gboolean could_matter(const Loose *loose, const char *path)
{
    const char *root = graph_resolver(loose->parts.graph)->root;
    if (!path_is_within(path, root))
        return path_is_within(root, path);
    const char *rest = path + strlen(root);
    return !watching_is_own_output(loose->parts.watching, path) && !path_is_tool_cache(rest) &&
           !strstr(rest, "/.git/") && !is_editors(path);
}

static Watched *watched_at(Loose *loose, const char *path)
{
    Watched *watched = g_hash_table_lookup(loose->by_path, path);
    if (watched)
        return watched;
    watched = g_new0(Watched, 1);
    Entry *entry = disk_known(graph_resolver(loose->parts.graph)->disk, path);
    watched->was_there = entry && entry->kind == ENTRY_FILE;
    if (watched->was_there && !hash_equal(entry->fingerprint, (Hash){0}))
        watched->fingerprint = entry_input_fingerprint(entry, path, ASPECT_CONTENT);
    g_hash_table_insert(loose->by_path, g_strdup(path), watched);
    return watched;
}

/* Returns whether it differs from when this last looked. */
static gboolean look_again(Watched *watched, const char *path)
{
    Hash before = watched->fingerprint;
    watched->fingerprint = disk_fingerprint_now(path, ASPECT_CONTENT);
    return !hash_equal(before, watched->fingerprint);
}

/* A change that is put down to tests may be the user's all the same. So a global setup heeds it
 * too, but only a few in a row, or its own output would start it again and again. */
static void outdate(Loose *loose, const GPtrArray *files, const char *path, Author author)
{
    loose->test_changes = author == BY_USER ? 0 : loose->test_changes + 1;
    graph_note_loose_change(loose->parts.graph, path, loose->test_changes < MOST_OVERLAPS);
    changes_note_loose(loose->parts.changes, author);
    for (guint i = 0; i < files->len; i++)
        changes_suspect(loose->parts.changes, &(Suspect){files->pdata[i], G_MAXUINT, author});
}

gboolean loose_note(Loose *loose, const GPtrArray *paths, gboolean may_be_tests)
{
    g_autoptr(GPtrArray) files = list_files_with_gaps(loose);
    if (files->len == 0 && !may_be_tests) {
        g_hash_table_remove_all(loose->by_path); /* what it has seen would go out of date */
        return FALSE;
    }
    const char *changed = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!could_matter(loose, path))
            continue;
        Watched *watched = watched_at(loose, path);
        if (may_be_tests) {
            g_hash_table_add(loose->doubtful, g_strdup(path));
            continue;
        }
        watched->overlaps = 0;
        gboolean differs = look_again(watched, path) || g_file_test(path, G_FILE_TEST_IS_DIR);
        /* An editor's temporary file has gone by now, and says less than the file that it saved. */
        if (differs && (!changed || !g_file_test(changed, G_FILE_TEST_EXISTS)))
            changed = path;
    }
    if (changed)
        outdate(loose, files, changed, BY_USER);
    return changed || (files->len > 0 && g_hash_table_size(loose->doubtful) > 0);
}

/* Returns whether the change counts. */
static gboolean judge(Loose *loose, const char *path, Author *author)
{
    Git *git = loose->parts.git;
    Watched *watched = watched_at(loose, path);
    gboolean is_old = watched->was_there || repo_tracks(git, path) || g_str_equal(path, "/");
    gboolean was_passing = !is_old && hash_equal(watched->fingerprint, (Hash){0}) &&
                           !g_file_test(path, G_FILE_TEST_EXISTS);
    if (was_passing || changes_test_wrote(loose->parts.changes, path) ||
        repo_ignores(git, path, g_file_test(path, G_FILE_TEST_IS_DIR))) {
        g_hash_table_remove(loose->by_path, path);
        return FALSE;
    }
    if (!look_again(watched, path) && !g_str_equal(path, "/"))
        return FALSE;
    *author = ++watched->overlaps < MOST_OVERLAPS && is_old ? BY_USER : BY_TESTS;
    return TRUE;
}

gboolean loose_settle(Loose *loose)
{
    g_autoptr(GPtrArray) files = list_files_with_gaps(loose);
    if (files->len > 0)
        watching_cover_ignored(loose->parts.watching);
    else
        g_hash_table_remove_all(loose->by_path);

    const char *changed = NULL;
    Author author = BY_TESTS;
    GHashTableIter each;
    g_hash_table_iter_init(&each, loose->doubtful);
    for (gpointer path; files->len > 0 && g_hash_table_iter_next(&each, &path, NULL);) {
        Author own = BY_TESTS;
        if (judge(loose, path, &own) && (!changed || own == BY_USER)) {
            changed = path;
            author = own;
        }
    }
    if (changed)
        outdate(loose, files, changed, author);
    g_hash_table_remove_all(loose->doubtful);
    return changed != NULL;
}

gboolean loose_has_doubts(const Loose *loose)
{
    return g_hash_table_size(loose->doubtful) > 0;
}
