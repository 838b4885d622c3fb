#include "git/changes.h"

#include "base/error.h"
#include "git/ignore.h"

typedef struct {
    RepoCache *cache;
    GHashTable *paths;
} Search;

static gboolean add_changes(git_repository *repository, const char *top, git_tree *base,
                            Search *search, GError **error);

/* NULL for a commit that is absent, against which every file counts as changed. */
static git_tree *tree_of(git_repository *repository, const git_oid *commit_id)
{
    g_autoptr(git_commit) commit = NULL;
    git_tree *tree = NULL;
    if (commit_id && git_commit_lookup(&commit, repository, commit_id) == 0)
        git_commit_tree(&tree, commit);
    return tree;
}

static gboolean add_nested(const char *top, const git_oid *base_id, Search *search, GError **error)
{
    git_repository *repository = repo_cache_open(search->cache, top, error);
    if (!repository)
        return FALSE;
    g_autoptr(git_tree) base = tree_of(repository, base_id);
    return add_changes(repository, top, base, search, error);
}

/* Each is compared with the commit that base records for it. */
static gboolean add_submodules(git_index *index, const char *top, const git_tree *base,
                               Search *search, GError **error)
{
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (entry->mode != GIT_FILEMODE_COMMIT)
            continue;
        g_autofree char *dir = g_build_filename(top, entry->path, NULL);
        g_autoptr(git_tree_entry) recorded = NULL;
        if (base)
            git_tree_entry_bypath(&recorded, base, entry->path);
        if (work_tree_is_at(dir) &&
            !add_nested(dir, recorded ? git_tree_entry_id(recorded) : NULL, search, error))
            return FALSE;
    }
    return TRUE;
}

/* Adds all at or beneath path that git does not ignore, though libgit2's diff did. */
static gboolean add_overlooked(git_repository *repository, const char *top, const char *path,
                               Search *search, GError **error)
{
    gboolean is_dir =
        g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    if (work_tree_ignores(repository, top, path, is_dir))
        return TRUE;
    if (!is_dir) {
        g_hash_table_add(search->paths, g_strdup(path));
        return TRUE;
    }
    if (work_tree_is_at(path))
        return add_nested(path, NULL, search, error);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (!add_overlooked(repository, top, entry, search, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_diff(git_repository *repository, const git_diff *diff, const char *top,
                         Search *search, GError **error)
{
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        g_autofree char *path = g_canonicalize_filename(delta->new_file.path, top);
        gboolean ok = TRUE;
        if (delta->status == GIT_DELTA_IGNORED)
            ok = add_overlooked(repository, top, path, search, error);
        else if (!work_tree_is_at(path))
            g_hash_table_add(search->paths, g_steal_pointer(&path));
        else if (delta->status == GIT_DELTA_UNTRACKED)
            ok = add_nested(path, NULL, search, error);
        if (!ok)
            return FALSE;
    }
    return TRUE;
}

static gboolean add_changes(git_repository *repository, const char *top, git_tree *base,
                            Search *search, GError **error)
{
    git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags =
            GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_INCLUDE_IGNORED,
        .ignore_submodules = GIT_SUBMODULE_IGNORE_ALL, /* add_submodules looks into them */
    };
    g_autoptr(git_index) index = NULL;
    g_autoptr(git_diff) staged = NULL;
    g_autoptr(git_diff) unstaged = NULL;
    if (git_repository_index(&index, repository) != 0 || git_index_read(index, FALSE) != 0 ||
        git_diff_tree_to_index(&staged, repository, base, index, &options) != 0 ||
        git_diff_index_to_workdir(&unstaged, repository, index, &options) != 0)
        return perch_fail(error, PERCH_ERROR_TOOL,
                          "libgit2 cannot tell what changed in %s: %s.\n"
                          "It reads no split or sparse index, nor one written with index.skipHash; "
                          "name the changed files with --related instead.",
                          top, work_tree_failure());
    return add_diff(repository, staged, top, search, error) &&
           add_diff(repository, unstaged, top, search, error) &&
           add_submodules(index, top, base, search, error);
}

/* Visits tip and the commits before it that are there, the nearest first. Returns TRUE, with *found
 * set, at the first that `wanted` holds. Both sets hold ids as text, and `wanted` may be NULL. */
static gboolean walk_back(git_repository *repository, const git_oid *tip, GHashTable *seen,
                          GHashTable *wanted, git_oid *found)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(git_oid));
    g_array_append_val(queue, *tip);
    for (guint next = 0; next < queue->len; next++) {
        const git_oid id = g_array_index(queue, git_oid, next);
        g_autoptr(git_commit) commit = NULL;
        if (git_commit_lookup(&commit, repository, &id) != 0 ||
            !g_hash_table_add(seen, g_strdup(git_oid_tostr_s(&id))))
            continue;
        if (wanted && g_hash_table_contains(wanted, git_oid_tostr_s(&id))) {
            *found = id;
            return TRUE;
        }
        for (guint i = 0; i < git_commit_parentcount(commit); i++)
            g_array_append_vals(queue, git_commit_parent_id(commit, i), 1);
    }
    return FALSE;
}

/* Before 1.7, libgit2 gives up at the first parent that a shallow clone lacks. */
static gboolean find_shallow_base(git_repository *repository, const git_oid *head,
                                  const git_oid *other, git_oid *base)
{
    g_autoptr(GHashTable) ours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) theirs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk_back(repository, other, theirs, NULL, NULL);
    return walk_back(repository, head, ours, theirs, base);
}

static gboolean find_merge_base(git_repository *repository, const git_oid *head, const char *ref,
                                git_oid *base, GError **error)
{
    g_autoptr(git_object) named = NULL;
    g_autoptr(git_object) commit = NULL;
    if (git_revparse_single(&named, repository, ref) != 0 ||
        git_object_peel(&commit, named, GIT_OBJECT_COMMIT) != 0)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "git has no branch, tag or commit named '%s'.\n"
                          "Check the name, or fetch it first.",
                          ref);
    git_oid_cpy(base, git_object_id(commit));
    if (head && (git_oid_equal(head, base) ||
                 git_merge_base(base, repository, head, git_object_id(commit)) == 0 ||
                 find_shallow_base(repository, head, git_object_id(commit), base)))
        return TRUE;
    return perch_fail(error, PERCH_ERROR_USAGE,
                      "No commit was found that HEAD and '%s' share.\n"
                      "If this is a shallow clone, run `git fetch --unshallow`.",
                      ref);
}

gboolean work_tree_changes(RepoCache *cache, const char *top, const char *ref, GHashTable *paths,
                           GError **error)
{
    git_repository *repository = repo_cache_open(cache, top, error);
    if (!repository)
        return FALSE;
    git_oid head_id, base_id;
    const git_oid *head =
        git_reference_name_to_id(&head_id, repository, "HEAD") == 0 ? &head_id : NULL;
    gboolean has_ref = ref && *ref && !g_str_equal(ref, "HEAD");
    if (has_ref && !find_merge_base(repository, head, ref, &base_id, error))
        return FALSE;
    g_autoptr(git_tree) base = tree_of(repository, has_ref ? &base_id : head);
    return add_changes(repository, top, base, &(Search){cache, paths}, error);
}
