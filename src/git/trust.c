/* libgit2 1.5 has this check too, but it takes no `*`, which containers rely on, and it crashes on
 * a safe.directory that has no value. */
#include "git/trust.h"

#include <git2.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

typedef struct {
    const char *top; /* with no symlink in it */
    gboolean is_listed;
} Lookup;

/* Under sudo, root also owns what the user who called it owns. */
static gboolean belongs_to_another(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_uid == geteuid())
        return FALSE;
    g_autofree char *owner = g_strdup_printf("%u", status.st_uid);
    return geteuid() != 0 || g_strcmp0(g_getenv("SUDO_UID"), owner) != 0;
}

/* The value is a folder, or a folder and a star for all that is below it. */
static gboolean names(const char *value, const char *top)
{
    git_buf path = {0};
    if (git_config_parse_path(&path, value) != 0)
        return FALSE;
    gboolean is_prefix = g_str_has_suffix(path.ptr, "/*");
    g_autofree char *written = g_strndup(path.ptr, path.size - is_prefix);
    git_buf_dispose(&path);

    g_autofree char *folder = realpath(written, NULL);
    if (!folder || !path_is_within(top, folder))
        return FALSE;
    gboolean is_below = !g_str_equal(top, folder);
    return is_below == is_prefix;
}

/* An entry with no value, or an empty one, takes back all before it. */
static int read_entry(const git_config_entry *entry, void *data)
{
    Lookup *lookup = data;
    if (!entry->value || !*entry->value)
        lookup->is_listed = FALSE;
    else if (g_str_equal(entry->value, "*") || names(entry->value, lookup->top))
        lookup->is_listed = TRUE;
    return 0;
}

static gboolean is_listed(const char *top)
{
    Lookup lookup = {top};
    git_config *config = NULL;
    if (git_config_open_default(&config) == 0)
        git_config_get_multivar_foreach(config, "safe.directory", NULL, read_entry, &lookup);
    git_config_free(config);
    return lookup.is_listed;
}

gboolean work_tree_is_trusted(const char *top, const char *git_dir)
{
    g_autofree char *real_top = path_real(top);
    g_autofree char *dot_git = g_build_filename(top, ".git", NULL);
    /* The slash makes lstat follow a link. */
    g_autofree char *git_folder = g_strconcat(git_dir, "/", NULL);
    if (belongs_to_another(real_top) || belongs_to_another(dot_git) ||
        belongs_to_another(git_folder))
        return is_listed(real_top);
    return TRUE;
}
