#include "project/walk.h"

#include "base/path.h"
#include <dirent.h>
#include <errno.h>
#include <string.h>

static const char *const never_entered[] = {"/node_modules", "/.git", NULL};
static const char *const output_folders[] = {"/dist",        "/build",       "/bundle", "/coverage",
                                             "/.nyc_output", "/common/temp", NULL};

typedef struct {
    const Glob *glob;
    const WalkRules *rules;
    WalkFunc found;
    gpointer data;
    GString *path;
    gboolean is_in_skipped; /* it only looks for what to warn of */
} Walk;

static gboolean ends_with_any(const char *path, const char *const *endings)
{
    for (; *endings; endings++) {
        if (g_str_has_suffix(path, *endings))
            return TRUE;
    }
    return FALSE;
}

/* git ignores all that lies in an ignored folder, which says nothing once the walk is in there. */
static gboolean git_rules_out(Git *git, const char *dir)
{
    g_autofree char *parent = g_path_get_dirname(dir);
    return git && repo_ignores(git, dir, TRUE) && !repo_ignores(git, parent, TRUE);
}

typedef enum {
    ENTRY_REFUSED,
    ENTRY_SKIPPED, /* by a habit of perch's */
    ENTRY_ALLOWED,
} Admission;

/* A link to a folder that holds it would never end. */
static gboolean leads_back(const char *link)
{
    g_autofree char *target = path_real(link), *place = g_strdup(link);
    while (path_climb(place)) {
        g_autofree char *real = path_real(place);
        if (path_is_within(real, target))
            return TRUE;
    }
    return FALSE;
}

static Admission admit(const Glob *glob, const WalkRules *rules, const char *dir, gboolean is_link)
{
    GlobReach reach = glob_reach(glob, dir);
    if (reach == GLOB_REACH_NONE || ends_with_any(dir, never_entered) ||
        (rules->closed && g_hash_table_contains(rules->closed, dir)) ||
        glob_list_matches(rules->ignore, dir))
        return ENTRY_REFUSED;
    if (reach == GLOB_REACH_WILD) {
        if (is_link && (!rules->is_runners || leads_back(dir)))
            return ENTRY_REFUSED;
        gboolean is_output = !rules->enters_output && ends_with_any(dir, output_folders);
        if (!is_link && !is_output && !git_rules_out(rules->git, dir))
            return ENTRY_ALLOWED;
        if (!rules->is_runners)
            return ENTRY_SKIPPED;
    }
    if (rules->named)
        g_hash_table_add(rules->named, g_strdup(dir));
    return ENTRY_ALLOWED;
}

static gboolean is_tracked(const WalkRules *rules, const char *path)
{
    return rules->left_out && rules->git && repo_tracks(rules->git, path);
}

static gboolean takes_file(const Glob *glob, const WalkRules *rules, const char *path)
{
    return glob_matches(glob, path) && !glob_list_matches(rules->ignore, path);
}

static void walk_folder(Walk *walk);

static void visit(Walk *walk, unsigned char type)
{
    const char *path = walk->path->str;
    gboolean is_plain = type == DT_REG || type == DT_DIR;
    gboolean is_dir = is_plain ? type == DT_DIR : g_file_test(path, G_FILE_TEST_IS_DIR);
    if (is_dir) {
        gboolean is_link = !is_plain && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        Admission admission = admit(walk->glob, walk->rules, path, is_link);
        Walk inner = *walk;
        inner.is_in_skipped |= admission == ENTRY_SKIPPED;
        if (admission != ENTRY_REFUSED && (!inner.is_in_skipped || is_tracked(walk->rules, path)))
            walk_folder(&inner);
    } else if (takes_file(walk->glob, walk->rules, path) &&
               (is_plain || g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
        if (!walk->is_in_skipped)
            walk->found(path, walk->data);
        else if (is_tracked(walk->rules, path))
            g_hash_table_add(walk->rules->left_out, g_strdup(path));
    }
}

static void walk_folder(Walk *walk)
{
    DIR *dir = opendir(walk->path->str);
    if (!dir) {
        if (errno != ENOENT && errno != ENOTDIR && walk->rules->unreadable)
            g_hash_table_add(walk->rules->unreadable, g_strdup(walk->path->str));
        return;
    }
    gsize length = walk->path->len > 1 ? walk->path->len : 0;
    for (const struct dirent *entry = readdir(dir); entry; entry = readdir(dir)) {
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        g_string_truncate(walk->path, length);
        g_string_append(g_string_append_c(walk->path, '/'), entry->d_name);
        visit(walk, entry->d_type);
    }
    closedir(dir);
}

void walk_glob(const Glob *glob, const WalkRules *rules, WalkFunc found, gpointer data)
{
    g_autoptr(GString) path = g_string_new(glob_prefix(glob));
    walk_folder(&(Walk){glob, rules, found, data, path});
}

gboolean walk_would_find(const Glob *glob, const WalkRules *rules, const char *path)
{
    if (!takes_file(glob, rules, path))
        return FALSE;
    gsize start = MIN(strlen(glob_prefix(glob)) + 1, strlen(path));
    for (const char *slash = strchr(path + start, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *dir = g_strndup(path, slash - path);
        if (admit(glob, rules, dir, FALSE) != ENTRY_ALLOWED)
            return FALSE;
    }
    return TRUE;
}
