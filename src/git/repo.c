#include "git/repo.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "git/changes.h"
#include "git/ignore.h"

enum {
    SHORT_ID_LENGTH = 7
};

struct Git {
    char *root;
    char *real_root; /* without symlinks, which is how git sees it */

    /* Set once, when a repository is first found: `git init` may come later. */
    GMutex place_lock;
    char *top;
    char *git_dir;

    /* The quick functions and the slow each have their own, so that they never wait for the other.
     */
    GMutex quick_lock, slow_lock;
    RepoCache *quick, *slow;
};

Git *repo_new(const char *root)
{
    Git *git = g_new0(Git, 1);
    g_autofree char *real_root = realpath(root, NULL);
    git->root = g_strdup(root);
    git->real_root = g_strdup(real_root ? real_root : root);
    g_mutex_init(&git->place_lock);
    g_mutex_init(&git->quick_lock);
    g_mutex_init(&git->slow_lock);
    git->quick = repo_cache_new();
    git->slow = repo_cache_new();
    return git;
}

void repo_free(Git *git)
{
    repo_cache_free(git->quick);
    repo_cache_free(git->slow);
    g_mutex_clear(&git->slow_lock);
    g_mutex_clear(&git->place_lock);
    g_mutex_clear(&git->quick_lock);
    g_free(git->root);
    g_free(git->real_root);
    g_free(git->top);
    g_free(git->git_dir);
    g_free(git);
}

/* Whether there is a repository. From then on top and git_dir may be read without the lock. */
static gboolean locate(Git *git)
{
    g_mutex_lock(&git->place_lock);
    if (!git->top && (git->top = work_tree_around(git->real_root)))
        git->git_dir = work_tree_git_dir(git->top);
    gboolean is_found = git->top != NULL;
    g_mutex_unlock(&git->place_lock);
    return is_found;
}

static char *rebase_path(const char *path, const char *from, const char *to)
{
    return path_is_within(path, from) ? g_build_filename(to, path + strlen(from), NULL)
                                      : g_strdup(path);
}

/* A path in a submodule goes by the submodule's rules, unless the submodule is itself ignored. */
static gboolean ignores(Git *git, const char *path, gboolean is_dir)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *top = path_is_within(dir, git->top) ? work_tree_around(dir) : NULL;
    if (!top || !path_is_within(top, git->top))
        return FALSE;
    git_repository *repository = repo_cache_open(git->quick, top, NULL);
    return (repository && work_tree_ignores(repository, top, path, is_dir)) ||
           (!g_str_equal(top, git->top) && ignores(git, top, TRUE));
}

gboolean repo_ignores(Git *git, const char *path, gboolean is_dir)
{
    if (!locate(git))
        return FALSE;
    g_autofree char *real_path = rebase_path(path, git->root, git->real_root);
    g_mutex_lock(&git->quick_lock);
    /* A repository that ignores the whole project, as one of dotfiles may, is not the project's. */
    gboolean is_ignored = ignores(git, real_path, is_dir) && !ignores(git, git->real_root, TRUE);
    g_mutex_unlock(&git->quick_lock);
    return is_ignored;
}

gboolean repo_tracks(Git *git, const char *path)
{
    if (!locate(git))
        return FALSE;
    g_autofree char *real_path = rebase_path(path, git->root, git->real_root);
    g_autofree char *dir = g_path_get_dirname(real_path);
    g_autofree char *top = path_is_within(dir, git->top) ? work_tree_around(dir) : NULL;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&git->quick_lock);
    git_repository *repository = top ? repo_cache_open(git->quick, top, NULL) : NULL;
    return repository && work_tree_tracks(repository, top, real_path);
}

gboolean repo_is_busy(Git *git)
{
    if (!locate(git))
        return FALSE;
    g_autofree char *lock = g_build_filename(git->git_dir, "index.lock", NULL);
    return access(lock, F_OK) == 0;
}

static char *branch_of(git_repository *repository)
{
    static const char heads[] = "refs/heads/";

    g_autoptr(git_reference) head = NULL;
    if (!repository || git_reference_lookup(&head, repository, "HEAD") != 0)
        return NULL;
    const char *name = git_reference_symbolic_target(head);
    if (!name)
        return g_strndup(git_oid_tostr_s(git_reference_target(head)), SHORT_ID_LENGTH);
    return g_strdup(g_str_has_prefix(name, heads) ? name + strlen(heads) : name);
}

char *repo_branch(Git *git)
{
    if (!locate(git))
        return NULL;
    g_mutex_lock(&git->quick_lock);
    char *branch = branch_of(repo_cache_open(git->quick, git->top, NULL));
    g_mutex_unlock(&git->quick_lock);
    return branch;
}

static char *own_ignore_file(git_repository *repository)
{
    g_autoptr(git_config) config = NULL;
    git_buf named = {0};
    if (git_repository_config_snapshot(&config, repository) != 0 ||
        git_config_get_path(&named, config, "core.excludesFile") != 0)
        return g_build_filename(g_get_user_config_dir(), "git", "ignore", NULL);
    char *path = g_canonicalize_filename(named.ptr, git_repository_workdir(repository));
    git_buf_dispose(&named);
    return path;
}

GStrv repo_state_files(Git *git)
{
    GPtrArray *files = g_ptr_array_new_null_terminated(4, NULL, TRUE);
    if (!locate(git)) {
        g_ptr_array_add(files, g_build_filename(git->root, ".git", "HEAD", NULL));
        return (GStrv)g_ptr_array_free(files, FALSE);
    }
    g_ptr_array_add(files, g_build_filename(git->git_dir, "HEAD", NULL));
    g_ptr_array_add(files, g_build_filename(git->git_dir, "index", NULL));
    g_mutex_lock(&git->quick_lock);
    git_repository *repository = repo_cache_open(git->quick, git->top, NULL);
    if (repository) {
        const char *common_dir = git_repository_commondir(repository);
        g_ptr_array_add(files, g_canonicalize_filename("info/exclude", common_dir));
        g_ptr_array_add(files, own_ignore_file(repository));
    }
    g_mutex_unlock(&git->quick_lock);
    return (GStrv)g_ptr_array_free(files, FALSE);
}

static gboolean find_changes(Git *git, const char *ref, GHashTable *paths, GError **error)
{
    if (!locate(git))
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "%s is not in a git repository, so perch cannot tell what changed.\n"
                          "Name the changed files with --related instead.",
                          git->root);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&git->slow_lock);
    git_repository *repository = repo_cache_open(git->slow, git->top, error);
    if (!repository)
        return FALSE;
    if (work_tree_ignores(repository, git->top, git->real_root, TRUE))
        return perch_fail(
            error, PERCH_ERROR_USAGE,
            "The git repository at %s ignores %s, so perch cannot tell what changed.\n"
            "Name the changed files with --related instead.",
            git->top, git->root);
    return work_tree_changes(git->slow, git->top, ref, paths, error);
}

GStrv repo_changed_files(Git *git, const char *ref, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!find_changes(git, ref, paths, error))
        return NULL;
    guint count = 0;
    GStrv files = (GStrv)g_hash_table_get_keys_as_array(paths, &count);
    for (guint i = 0; i < count; i++)
        files[i] = rebase_path(files[i], git->real_root, git->root);
    qsort(files, count, sizeof *files, path_compare);
    return files;
}

static char *text_in_head(git_repository *repository, const char *name, gsize most_bytes)
{
    g_autofree char *revision = g_strconcat("HEAD:", name, NULL);
    g_autoptr(git_object) blob = NULL;
    git_buf bytes = {0};
    if (git_revparse_single(&blob, repository, revision) != 0 ||
        git_object_type(blob) != GIT_OBJECT_BLOB ||
        git_blob_rawsize((git_blob *)blob) > most_bytes ||
        git_blob_filter(&bytes, (git_blob *)blob, name, NULL) != 0)
        return NULL;
    char *text = g_utf8_validate_len(bytes.ptr, bytes.size, NULL)
                     ? g_strndup(bytes.ptr ? bytes.ptr : "", bytes.size)
                     : NULL;
    git_buf_dispose(&bytes);
    return text;
}

char *repo_head_text(Git *git, const char *path, gsize most_bytes)
{
    if (!locate(git))
        return NULL;
    g_autofree char *real_path = rebase_path(path, git->root, git->real_root);
    g_autofree char *dir = g_path_get_dirname(real_path);
    g_autofree char *top = path_is_within(dir, git->top) ? work_tree_around(dir) : NULL;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&git->quick_lock);
    git_repository *repository = top ? repo_cache_open(git->quick, top, NULL) : NULL;
    g_autofree char *name = repository ? path_relative(real_path, top) : NULL;
    return name ? text_in_head(repository, name, most_bytes) : NULL;
}
