#include "watch/listing.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/os.h"

enum {
    /* Two writes this close together can share a time stamp, on the coarsest file systems. */
    STAMP_GRAIN_S = 2,
    MAX_HASHED_BYTES = 8 * 1024 * 1024,
};

/* All zero for an entry that is absent. Anyone can set mtime back; nobody can set ctime. */
typedef struct {
    mode_t mode;
    ino_t inode;
    off_t size;
    gint64 modified_ns, changed_ns;
    gboolean is_fresh; /* too recent for the fields above to vouch for it, so content is set */
    Hash content;
} Stamp;

struct Listing {
    char *dir;
    gboolean follows_all;
    GHashTable *stamps; /* name to Stamp */
};

Listing *listing_new(const char *dir)
{
    Listing *listing = g_new0(Listing, 1);
    listing->dir = g_strdup(dir);
    listing->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return listing;
}

void listing_free(Listing *listing)
{
    g_hash_table_unref(listing->stamps);
    g_free(listing->dir);
    g_free(listing);
}

static Hash hash_of_file(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    return g_file_get_contents(path, &bytes, &length, NULL) ? hash_bytes(bytes, length) : (Hash){0};
}

/* A folder's times follow its entries, which have stamps of their own, so they are left out. */
static Stamp take_stamp(const Listing *listing, const char *name, gboolean wants_content)
{
    g_autofree char *path = g_build_filename(listing->dir, name, NULL);
    gint64 now_s = g_get_real_time() / G_USEC_PER_SEC;
    struct stat status;
    if (lstat(path, &status) != 0)
        return (Stamp){0};
    Stamp stamp = {.mode = status.st_mode, .inode = status.st_ino};
    if (S_ISDIR(status.st_mode))
        return stamp;

    stamp.size = status.st_size;
    stamp.modified_ns = os_modified_ns(&status);
    stamp.changed_ns = os_changed_ns(&status);
    if (S_ISREG(status.st_mode) && status.st_size <= MAX_HASHED_BYTES) {
        stamp.is_fresh = now_s - status.st_ctime <= STAMP_GRAIN_S;
        if (stamp.is_fresh || wants_content)
            stamp.content = hash_of_file(path);
    }
    return stamp;
}

static void follow(Listing *listing, const char *name, gboolean as_it_is)
{
    if (g_hash_table_contains(listing->stamps, name))
        return;
    Stamp stamp = as_it_is ? take_stamp(listing, name, FALSE) : (Stamp){0};
    g_hash_table_insert(listing->stamps, g_strdup(name), g_memdup2(&stamp, sizeof stamp));
}

static void follow_present(Listing *listing, gboolean as_they_are)
{
    g_autoptr(GDir) dir = g_dir_open(listing->dir, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));)
        follow(listing, name, as_they_are);
}

void listing_follow(Listing *listing, const char *name)
{
    if (listing->follows_all)
        return;
    if (name) {
        follow(listing, name, TRUE);
    } else {
        follow_present(listing, TRUE);
        listing->follows_all = TRUE;
    }
}

static gboolean is_unchanged(const Stamp *old, const Stamp *now)
{
    return old->mode == now->mode && old->inode == now->inode && old->size == now->size &&
           old->modified_ns == now->modified_ns && old->changed_ns == now->changed_ns &&
           (!old->is_fresh || hash_equal(old->content, now->content));
}

void listing_compare(Listing *listing, NoticeFunc notice, gpointer data)
{
    if (listing->follows_all)
        follow_present(listing, FALSE);

    GHashTableIter iter;
    gpointer name = NULL, value = NULL;
    g_hash_table_iter_init(&iter, listing->stamps);
    while (g_hash_table_iter_next(&iter, &name, &value)) {
        Stamp *old = value;
        Stamp now = take_stamp(listing, name, old->is_fresh);
        /* Inodes are reused, so a change in place cannot be told from a replacement. */
        if (!is_unchanged(old, &now))
            notice(listing->dir, name, now.mode ? NOTICE_APPEARED : NOTICE_VANISHED, data);
        *old = now;
        if (!now.mode && listing->follows_all)
            g_hash_table_iter_remove(&iter);
    }
}
