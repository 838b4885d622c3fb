#include "trace/footprint.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"

enum {
    NEWS_DELAY_US = 5000, /* so that the main thread wakes once for many calls */

    /* Past this a test would cost more to check than to run. */
    MOST_PATHS = 200000,
};

struct Footprint {
    char *root;
    GStrv ignored;

    GHashTable *known; /* the listener's own: a path to the bits of what has been said of it */

    GMutex lock; /* of the next two */
    GArray *news;
    GSource *source; /* NULL once it is closed */

    GSourceOnceFunc has_news;
    gpointer data;
};

static gboolean dispatch_news(GSource *source, GSourceFunc callback, gpointer data)
{
    const Footprint *footprint = data;
    g_source_set_ready_time(source, -1);
    footprint->has_news(footprint->data);
    return G_SOURCE_CONTINUE;
}

Footprint *footprint_new(const FootprintOptions *options)
{
    static GSourceFuncs funcs = {.dispatch = dispatch_news};
    Footprint *footprint = g_atomic_rc_box_new0(Footprint);
    footprint->root = g_strdup(options->root);
    footprint->ignored = g_strdupv((char **)options->ignored);
    footprint->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    footprint->has_news = options->has_news;
    footprint->data = options->data;
    g_mutex_init(&footprint->lock);
    footprint->source = g_source_new(&funcs, sizeof(GSource));
    g_source_set_callback(footprint->source, NULL, footprint, NULL);
    g_source_attach(footprint->source, NULL);
    return footprint;
}

Footprint *footprint_ref(Footprint *footprint)
{
    return g_atomic_rc_box_acquire(footprint);
}

static void clear_footprint(gpointer data)
{
    Footprint *footprint = data;
    g_clear_pointer(&footprint->news, g_array_unref);
    g_mutex_clear(&footprint->lock);
    g_hash_table_unref(footprint->known);
    g_strfreev(footprint->ignored);
    g_free(footprint->root);
}

void footprint_unref(Footprint *footprint)
{
    g_atomic_rc_box_release_full(footprint, clear_footprint);
}

void footprint_close(Footprint *footprint)
{
    g_mutex_lock(&footprint->lock);
    g_source_destroy(footprint->source);
    g_clear_pointer(&footprint->source, g_source_unref);
    g_mutex_unlock(&footprint->lock);
    footprint_unref(footprint);
}

GArray *footprint_take(Footprint *footprint)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&footprint->lock);
    return g_steal_pointer(&footprint->news);
}

static void clear_seen(gpointer seen)
{
    g_free(((Seen *)seen)->text);
}

static void tell(Footprint *footprint, SeenKind kind, const char *text, Aspect aspect,
                 Hash fingerprint)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&footprint->lock);
    if (!footprint->source)
        return;
    const Seen seen = {kind, g_strdup(text), g_get_monotonic_time(), aspect, fingerprint};
    if (!footprint->news) {
        footprint->news = g_array_new(FALSE, FALSE, sizeof(Seen));
        g_array_set_clear_func(footprint->news, clear_seen);
        g_source_set_ready_time(footprint->source, seen.at_us + NEWS_DELAY_US);
    }
    g_array_append_val(footprint->news, seen);
}

/* Returns whether it had yet to be said. An input has one bit for each aspect. */
static gboolean is_new(Footprint *footprint, const char *text, SeenKind kind, Aspect aspect)
{
    guint bit = 1U << (kind == SEEN_INPUT ? aspect : ASPECT_COUNT + kind);
    guint bits = GPOINTER_TO_UINT(g_hash_table_lookup(footprint->known, text));
    if (!(bits & bit))
        g_hash_table_insert(footprint->known, g_strdup(text), GUINT_TO_POINTER(bits | bit));
    return !(bits & bit);
}

void footprint_add_fact(Footprint *footprint, SeenKind kind, const char *text)
{
    if (is_new(footprint, text, kind, 0))
        tell(footprint, kind, text, 0, (Hash){0});
}

typedef enum {
    ZONE_IGNORED,
    ZONE_INSTALLED, /* only the files that are loaded from it count */
    ZONE_PROJECT,
} Zone;

static gboolean is_within_any(const char *path, const char *const *folders)
{
    while (*folders && !path_is_within(path, *folders))
        folders++;
    return *folders != NULL;
}

/* Where version managers, package managers and caches keep their files. */
static gboolean is_in_hidden_home_folder(const char *path)
{
    const char *home = g_get_home_dir();
    const char *rest = path_is_within(path, home) ? path + strlen(home) : "";
    return g_str_has_prefix(rest, "/.") && strchr(rest + 1, '/') &&
           !g_str_has_prefix(rest, "/.config/");
}

static gboolean is_made_up(const char *path)
{
    return is_within_any(path, (const char *[]){"/proc", "/sys", "/dev", NULL});
}

static Zone zone_outside(const Footprint *footprint, const char *path)
{
    static const char *const passing[] = {"/run",      "/var/run",   "/var/tmp", "/var/log",
                                          "/var/lock", "/var/cache", NULL};
    static const char *const system[] = {"/usr", "/lib", "/lib32", "/lib64", "/bin",  "/sbin",
                                         "/etc", "/opt", "/var",   "/nix",   "/snap", NULL};
    const char *const temporary[] = {g_get_tmp_dir(), "/tmp", NULL};

    /* Many tools list each folder on the way up, and perch would wake whenever /tmp changed. */
    if (path_is_within(footprint->root, path) || is_made_up(path) ||
        (is_within_any(path, passing) && !is_within_any(footprint->root, passing)) ||
        (is_within_any(path, temporary) && !path_is_within(footprint->root, g_get_tmp_dir()) &&
         (path_is_within(path, g_get_tmp_dir()) || !path_is_within(footprint->root, "/tmp"))))
        return ZONE_IGNORED;
    return path_is_installed(path) || is_within_any(path, system) || is_in_hidden_home_folder(path)
               ? ZONE_INSTALLED
               : ZONE_PROJECT;
}

static Zone zone_of(const Footprint *footprint, const char *path)
{
    gboolean is_inside = path_is_within(path, footprint->root);
    const char *rest = is_inside ? path + strlen(footprint->root) : path;
    if (is_within_any(path, (const char *const *)footprint->ignored) || path_is_tool_cache(rest))
        return ZONE_IGNORED;
    if (!is_inside)
        return zone_outside(footprint, path);
    return path_is_installed(rest) ? ZONE_INSTALLED : ZONE_PROJECT;
}

static void add_input(Footprint *footprint, const char *path, Aspect aspect)
{
    if (zone_of(footprint, path) == ZONE_PROJECT && is_new(footprint, path, SEEN_INPUT, aspect))
        tell(footprint, SEEN_INPUT, path, aspect, disk_fingerprint_now(path, aspect));
}

/* A file's size and times change with its content. Of anything else, only the kind counts. */
static Aspect aspect_of(Use use, mode_t mode)
{
    if (S_ISDIR(mode))
        return use == USE_OPEN ? ASPECT_LISTING : ASPECT_EXISTS;
    return S_ISREG(mode) && use != USE_PROBE ? ASPECT_CONTENT : ASPECT_EXISTS;
}

static void add_read(Footprint *footprint, Use use, const char *path)
{
    gboolean loads = use == USE_OPEN || use == USE_EXEC;
    g_autofree char *given = g_canonicalize_filename(path, "/");
    g_autofree char *real = path_real(path);
    Zone zone = zone_of(footprint, real);
    if (strcmp(given, real) != 0)
        add_input(footprint, given, ASPECT_EXISTS); /* for the links on the way */
    if (zone == ZONE_IGNORED || (zone == ZONE_INSTALLED && !loads))
        return;

    struct stat info = {0};
    (void)stat(real, &info);
    if (zone == ZONE_PROJECT)
        add_input(footprint, real, aspect_of(use, info.st_mode));
    else if (S_ISREG(info.st_mode) || (use == USE_EXEC && info.st_mode == 0))
        footprint_add_fact(footprint, SEEN_INSTALLED, real);
}

static void add_tree(Footprint *footprint, const char *path)
{
    if (zone_of(footprint, path) != ZONE_PROJECT)
        return;
    add_read(footprint, USE_OPEN, path);
    g_autoptr(GDir) dir =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        add_tree(footprint, child);
    }
}

/* The entry itself, though it be a link. */
static char *entry_at(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *trimmed = g_str_has_suffix(path, "/") ? g_path_get_dirname(dir) : NULL;
    g_autofree char *real = path_real(trimmed ? trimmed : dir);
    return g_canonicalize_filename(name, real);
}

static gboolean is_empty_folder(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    return dir && !g_dir_read_name(dir);
}

/* All that lies beneath a written path counts as the run's own, so a call that is bound to fail
 * must not pass for a write. */
static gboolean would_change(Use use, const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return use != USE_MOVE && use != USE_CHMOD;
    if (use == USE_MAKE || S_ISCHR(info.st_mode))
        return FALSE;
    return !S_ISDIR(info.st_mode) || use == USE_MOVE || use == USE_CHMOD ||
           (use != USE_WRITE && is_empty_folder(path));
}

static void add_change(Footprint *footprint, Use use, const char *given)
{
    g_autofree char *path =
        use == USE_WRITE || use == USE_CHMOD ? path_real(given) : entry_at(given);
    if (zone_of(footprint, path) == ZONE_IGNORED)
        return;
    if (use == USE_MOVE)
        add_tree(footprint, path);
    if (would_change(use, path))
        tell(footprint, use == USE_CHMOD ? SEEN_MODE_CHANGE : SEEN_WRITE, path, 0, (Hash){0});
    else
        add_input(footprint, path, ASPECT_EXISTS);
}

void footprint_add(Footprint *footprint, Use use, const char *path)
{
    if (is_made_up(path) && !path_is_within(path, footprint->root))
        return; /* its links would lead elsewhere for perch */
    if (g_hash_table_size(footprint->known) > MOST_PATHS)
        footprint_add_fact(footprint, SEEN_GAP, "uses too many paths");
    else if (use <= USE_EXEC)
        add_read(footprint, use, path);
    else
        add_change(footprint, use, path);
}
