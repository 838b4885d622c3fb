/* Finding and opening repositories. Private to this folder. */
#pragma once

#include <git2.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)

/* These three do not start libgit2. The caller frees what they return. */

/* Whether dir is the top of a work tree. */
gboolean work_tree_is_at(const char *dir);

/* The top of the work tree that holds dir, or NULL. */
char *work_tree_around(const char *dir);

/* Where a work tree's HEAD and index are: its `.git`, or the folder that this file names. */
char *work_tree_git_dir(const char *top);

/* Starts libgit2, unless that has been done. */
void work_tree_start_library(void);

/* Repositories, each opened once. Use it, and what it returns, from one thread at a time. */
typedef struct RepoCache RepoCache;

RepoCache *repo_cache_new(void);
void repo_cache_free(RepoCache *cache);

/* The cache owns the result. A failure stands until the repository's config changes. */
git_repository *repo_cache_open(RepoCache *cache, const char *top, GError **error);

/* libgit2's words for this thread's last failure. */
const char *work_tree_failure(void);

/* For the linker alone. */
int git_trust_no_certificates(void *chain, const char *path);
