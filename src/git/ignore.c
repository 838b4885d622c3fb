#include "git/ignore.h"

#include <fnmatch.h>
#include <string.h>

/* Here a name is a path from the top, and that of a folder ends in a slash. */
static gboolean libgit2_ignores(git_repository *repository, const char *name)
{
    int is_ignored = FALSE;
    return git_ignore_path_is_ignored(&is_ignored, repository, name) == 0 && is_ignored;
}

/* name is from the pattern's own folder. A `**` in the middle is matched only roughly. */
static gboolean matches(const char *pattern, const char *name)
{
    gsize length = strlen(pattern) - g_str_has_suffix(pattern, "/");
    gsize name_length = strlen(name) - g_str_has_suffix(name, "/");
    if (pattern[length] && !name[name_length])
        return FALSE;
    g_autofree char *bare = g_strndup(pattern, length);
    g_autofree char *path = g_strdup_printf("/%.*s", (int)name_length, name);
    if (!strchr(bare, '/'))
        return fnmatch(bare, strrchr(path, '/') + 1, 0) == 0;
    gboolean starts_at_slash = *bare == '/' || g_str_has_prefix(bare, "**/");
    return fnmatch(bare, path + !starts_at_slash, strstr(bare, "**") ? 0 : FNM_PATHNAME) == 0;
}

/* Whether the last rule for name, in the nearest .gitignore with one, is a `!` with no wildcard. */
static gboolean is_taken_back(const char *top, const char *name)
{
    gboolean is_negated = FALSE;
    for (const char *rest = name; rest && *rest; rest = g_path_skip_root(strchrnul(rest, '/'))) {
        g_autofree char *file = g_strdup_printf("%s/%.*s.gitignore", top, (int)(rest - name), name);
        g_autofree char *text = NULL;
        g_file_get_contents(file, &text, NULL, NULL);
        for (char *next = text, *line; (line = strsep(&next, "\n"));) {
            if (matches(g_strchomp(line) + (*line == '!'), rest))
                is_negated = *line == '!' && !strpbrk(line, "*?[");
        }
    }
    return is_negated;
}

/* libgit2 drops a `!name` that undoes no rule of its own file, though it may undo one of a file
 * above, or of the user's. So this goes down from the top, and lets in each folder that is taken
 * back. Rules in memory outrank all files, and one with a wildcard is never dropped. */
static gboolean stays_ignored(git_repository *repository, const char *top, const char *name)
{
    g_autoptr(GString) let_in = g_string_new("!");
    gboolean is_ignored = FALSE, has_let_in = FALSE;
    for (const char *end = name; *end && !is_ignored;) {
        end = strchrnul(end, '/');
        end += *end == '/';
        g_autofree char *part = g_strndup(name, end - name);
        g_string_append(let_in, "/*");
        if (!libgit2_ignores(repository, part))
            continue;
        is_ignored = !is_taken_back(top, part) || git_ignore_add_rule(repository, let_in->str) != 0;
        has_let_in |= !is_ignored;
    }
    /* Each clearing costs a few bytes that libgit2 keeps for as long as the repository. */
    if (has_let_in)
        git_ignore_clear_internal_rules(repository);
    return is_ignored;
}

static gboolean is_tracked(git_repository *repository, const char *name, const char *as_folder)
{
    g_autoptr(git_index) index = NULL;
    if (git_repository_index(&index, repository) != 0 || git_index_read(index, FALSE) != 0)
        return FALSE;
    return git_index_find(NULL, index, name) == 0 ||
           git_index_find_prefix(NULL, index, as_folder) == 0;
}

gboolean work_tree_tracks(git_repository *repository, const char *top, const char *path)
{
    const char *name = g_path_skip_root(path + strlen(top) - g_str_equal(top, "/"));
    g_autofree char *as_folder = g_strconcat(name, "/", NULL);
    return name && is_tracked(repository, name, as_folder);
}

gboolean work_tree_ignores(git_repository *repository, const char *top, const char *path,
                           gboolean is_dir)
{
    const char *name = g_path_skip_root(path + strlen(top) - g_str_equal(top, "/"));
    if (!name)
        return FALSE;
    g_autofree char *as_folder = g_strconcat(name, "/", NULL);
    const char *asked = is_dir ? as_folder : name;
    return libgit2_ignores(repository, asked) && !is_tracked(repository, name, as_folder) &&
           stays_ignored(repository, top, asked);
}
