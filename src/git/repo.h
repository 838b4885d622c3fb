/* The repository around the project, through libgit2, which starts on first use. Without a
 * repository, or with one that libgit2 cannot open, nothing is ignored and there is no branch.
 * Every function may be called from any thread, and the quick ones never wait for the slow. */
#pragma once

#include <glib.h>

typedef struct Git Git;

/* The prefix is `repo`, since libgit2 owns `git`. */
Git *repo_new(const char *root);
void repo_free(Git *git);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Git, repo_free)

/* By the rules as they are now, within submodules too. What is tracked is not ignored, and neither
 * is anything in a project that the repository ignores as a whole. */
gboolean repo_ignores(Git *git, const char *path, gboolean is_dir);

gboolean repo_tracks(Git *git, const char *path);

/* Whether git holds its index lock, as it does during a checkout. One stat. */
gboolean repo_is_busy(Git *git);

/* The branch, or a short commit id when detached, or NULL. The caller frees it. */
char *repo_branch(Git *git);

/* The file's text in HEAD, as it would be checked out, which the caller frees. NULL if it is not
 * there, is larger than that, or is no text. */
char *repo_head_text(Git *git, const char *path, gsize most_bytes);

/* Files, besides each .gitignore, whose change alters the answers above: HEAD, index, info/exclude
 * and the user's own ignore file; or the HEAD that `git init` would make. The caller frees them. */
GStrv repo_state_files(Git *git);

/* The absolute paths that are staged, unstaged, untracked or deleted, or that differ from the
 * merge base with ref, which may be NULL; sorted, submodules included. Slow. The caller frees them.
 * NULL, with the reason, when git cannot tell. */
GStrv repo_changed_files(Git *git, const char *ref, GError **error);
