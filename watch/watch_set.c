#include "watch/watch_set.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

typedef struct WatchedPath WatchedPath;

struct WatchedPath {
    char *path;
    WatchedPath *parent;
    GHashTable *children; /* a set of WatchedPath, or NULL */
    gboolean is_root;     /* of a tree */
    gboolean in_tree;
    gboolean is_asked; /* by watch_set_add_path */
    gboolean holds_asked;
    gboolean is_kept; /* it is, or leads to, a root or a path that was asked for */
    gboolean is_queued;
};

struct WatchSet {
    GHashTable *paths; /* path to WatchedPath */
    GQueue walk;       /* the paths to visit */
    WatchSetHooks hooks;
    gpointer data;
};

static void watched_free(gpointer data)
{
    WatchedPath *watched = data;
    g_clear_pointer(&watched->children, g_hash_table_unref);
    g_free(watched->path);
    g_free(watched);
}

WatchSet *watch_set_new(const WatchSetHooks *hooks, gpointer data)
{
    WatchSet *set = g_new0(WatchSet, 1);
    set->paths = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, watched_free);
    set->hooks = *hooks;
    set->data = data;
    return set;
}

void watch_set_free(WatchSet *set)
{
    g_hash_table_unref(set->paths);
    g_queue_clear_full(&set->walk, g_free);
    g_free(set);
}

static WatchedPath *find_or_add(WatchSet *set, WatchedPath *parent, const char *path)
{
    WatchedPath *watched = g_hash_table_lookup(set->paths, path);
    if (watched)
        return watched;
    watched = g_new0(WatchedPath, 1);
    watched->path = g_strdup(path);
    watched->parent = parent;
    g_hash_table_insert(set->paths, watched->path, watched);
    if (parent) {
        if (!parent->children)
            parent->children = g_hash_table_new(NULL, NULL);
        g_hash_table_add(parent->children, watched);
    }
    return watched;
}

static GList *children_of(const WatchedPath *watched)
{
    return watched->children ? g_hash_table_get_keys(watched->children) : NULL;
}

static void forget(WatchSet *set, WatchedPath *watched)
{
    g_autoptr(GList) children = children_of(watched);
    for (const GList *child = children; child; child = child->next)
        forget(set, child->data);
    set->hooks.watch(watched->path, NULL, INTEREST_NONE, set->data);
    g_hash_table_remove(watched->parent->children, watched);
    g_hash_table_remove(set->paths, watched->path);
}

static Interest interest_in(const WatchedPath *watched)
{
    if (watched->in_tree || watched->is_asked)
        return INTEREST_ALL;
    return watched->holds_asked ? INTEREST_SOME : INTEREST_ROUTE;
}

static void watch_whole(WatchSet *set, const WatchedPath *watched)
{
    set->hooks.watch(watched->path, NULL, INTEREST_ALL, set->data);
}

static void watch_from_parent(WatchSet *set, const WatchedPath *watched)
{
    Interest interest = interest_in(watched->parent);
    const char *name = interest == INTEREST_ALL ? NULL : strrchr(watched->path, '/') + 1;
    set->hooks.watch(watched->parent->path, name, interest, set->data);
}

static void plan_visit(WatchSet *set, WatchedPath *watched)
{
    if (!watched->is_queued)
        g_queue_push_tail(&set->walk, g_strdup(watched->path));
    watched->is_queued = TRUE;
}

/* Watches the way to path from the top down, so that no change can slip in behind. */
static WatchedPath *keep(WatchSet *set, const char *path, gboolean is_asked)
{
    WatchedPath *watched = g_hash_table_lookup(set->paths, path);
    if (watched && watched->is_kept && !is_asked)
        return watched;

    g_autofree char *dir = g_path_get_dirname(path);
    WatchedPath *parent = g_str_equal(dir, path) ? NULL : keep(set, dir, FALSE);
    watched = find_or_add(set, parent, path);
    watched->is_kept = TRUE;
    if (parent) {
        parent->holds_asked |= is_asked;
        watch_from_parent(set, watched);
    }
    return watched;
}

void watch_set_add_path(WatchSet *set, const char *path)
{
    WatchedPath *watched = g_hash_table_lookup(set->paths, path);
    if (watched && watched->is_asked)
        return;
    watched = keep(set, path, TRUE);
    watched->is_asked = TRUE;
    watch_whole(set, watched);
}

void watch_set_add_tree(WatchSet *set, const char *dir)
{
    WatchedPath *watched = keep(set, dir, FALSE);
    if (watched->is_root)
        return;
    watched->is_root = watched->in_tree = TRUE;
    plan_visit(set, watched);
}

void watch_set_revisit(WatchSet *set)
{
    WatchedPath *top = g_hash_table_lookup(set->paths, "/");
    if (top)
        plan_visit(set, top);
}

/* Symlinks are not followed: they could lead anywhere, and round in circles. */
static gboolean is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_subfolders(WatchSet *set, WatchedPath *watched)
{
    DIR *dir = opendir(watched->path);
    if (!dir)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(dir));) {
        if (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN)
            continue;
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        g_autofree char *path = g_build_filename(watched->path, entry->d_name, NULL);
        if ((entry->d_type == DT_DIR || is_real_folder(path)) && !set->hooks.skips(path, set->data))
            find_or_add(set, watched, path)->in_tree = TRUE;
    }
    closedir(dir);
}

/* Watches first and lists second: what is created meanwhile is then seen by one or the other. */
static void visit(WatchSet *set, WatchedPath *watched)
{
    watched->is_queued = FALSE;
    if (!watched->in_tree && !watched->is_kept) {
        forget(set, watched);
        return;
    }

    gboolean is_whole = interest_in(watched) == INTEREST_ALL;
    if (is_whole)
        watch_whole(set, watched);
    g_autoptr(GList) known = children_of(watched);
    for (const GList *link = known; link; link = link->next) {
        WatchedPath *child = link->data;
        child->in_tree = child->is_root;
        if (!is_whole && child->is_kept)
            watch_from_parent(set, child);
    }
    if (watched->in_tree)
        add_subfolders(set, watched);
    g_autoptr(GList) children = children_of(watched);
    for (const GList *child = children; child; child = child->next)
        plan_visit(set, child->data);
}

gboolean watch_set_is_walking(const WatchSet *set)
{
    return set->walk.length > 0;
}

void watch_set_walk(WatchSet *set, gint64 deadline_us)
{
    while (watch_set_is_walking(set)) {
        g_autofree char *path = g_queue_pop_head(&set->walk);
        WatchedPath *watched = g_hash_table_lookup(set->paths, path);
        if (watched)
            visit(set, watched);
        if (g_get_monotonic_time() >= deadline_us)
            break;
    }
}

PathUse watch_set_notice(WatchSet *set, const char *dir, const char *path, Notice notice)
{
    WatchedPath *parent = g_hash_table_lookup(set->paths, dir);
    WatchedPath *watched = g_hash_table_lookup(set->paths, path);
    if (!parent || (interest_in(parent) != INTEREST_ALL && !(watched && watched->is_kept)))
        return PATH_UNWANTED;
    /* A touch counts here, since a change of mode can open a folder that could not be watched. */
    if (notice == NOTICE_OPENED || notice == NOTICE_WRITING || notice == NOTICE_WRITTEN)
        return PATH_WANTED;

    gboolean joins_tree =
        parent->in_tree && is_real_folder(path) && !set->hooks.skips(path, set->data);
    if (!watched && !joins_tree)
        return PATH_WANTED;
    watched = find_or_add(set, parent, path);
    watched->in_tree = watched->is_root || joins_tree;
    plan_visit(set, watched);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? PATH_WANTED_AFTER_WALK : PATH_WANTED;
}
