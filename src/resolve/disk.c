#include "resolve/disk.h"

#include <string.h>
#include <sys/stat.h>

#include "base/os.h"
#include "base/path.h"

enum {
    MOST_LINKS = 40,                      /* the kernel's own limit */
    MOST_HASHED_BYTES = 32 * 1024 * 1024, /* reading more would hold up the screen */
    RECENT_S = 2,                         /* the coarsest time stamps in use */
};

struct Disk {
    Entry *root;
    WatchFunc watch;
    gpointer data;
    GHashTable *trail; /* may be NULL */
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->children, g_hash_table_unref);
    g_clear_pointer(&entry->readers, g_hash_table_unref);
    g_free(entry->target);
    g_free(entry->path);
    g_free(entry);
}

static EntryKind kind_of(mode_t mode)
{
    if (S_ISREG(mode))
        return ENTRY_FILE;
    if (S_ISDIR(mode))
        return ENTRY_DIR;
    return S_ISLNK(mode) ? ENTRY_LINK : ENTRY_SPECIAL;
}

static void look_at(Entry *entry)
{
    struct stat info = {0};
    entry->kind = lstat(entry->path, &info) == 0 ? kind_of(info.st_mode) : ENTRY_ABSENT;
    entry->stamp = (Stamp){info.st_size, os_changed_ns(&info), info.st_ino};
    entry->mode = info.st_mode & ~S_IFMT;
    entry->modified_ns = os_modified_ns(&info);
    entry->recent = g_get_real_time() / G_USEC_PER_SEC - info.st_ctime <= RECENT_S;
    g_free(entry->target);
    entry->target = entry->kind == ENTRY_LINK ? g_file_read_link(entry->path, NULL) : NULL;
}

Disk *disk_new(WatchFunc watch, gpointer data)
{
    Disk *disk = g_new0(Disk, 1);
    disk->root = g_new0(Entry, 1);
    disk->root->path = g_strdup("/");
    look_at(disk->root);
    disk->watch = watch;
    disk->data = data;
    return disk;
}

void disk_free(Disk *disk)
{
    entry_free(disk->root);
    g_free(disk);
}

static Entry *known_child(const Entry *dir, const char *name)
{
    return dir->children ? g_hash_table_lookup(dir->children, name) : NULL;
}

static void watch_entry(Disk *disk, Entry *entry)
{
    if (disk->watch)
        disk->watch(entry->path, disk->data);
    entry->watched = TRUE;
    look_at(entry);
}

/* The folders on the way to a path are not watched for themselves, or perch would wake whenever
 * /tmp or the home folder changed. Links on the way are. */
static Entry *child_of(Disk *disk, Entry *dir, const char *name, gboolean is_last)
{
    Entry *entry = known_child(dir, name);
    if (!entry) {
        entry = g_new0(Entry, 1);
        entry->path = g_build_filename(dir->path, name, NULL);
        if (!dir->children)
            dir->children = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
        g_hash_table_insert(dir->children, strrchr(entry->path, '/') + 1, entry);
        if (!is_last)
            look_at(entry);
    }
    if (!entry->watched && (is_last || entry->kind == ENTRY_LINK))
        watch_entry(disk, entry);
    return entry;
}

void disk_keep_trail(Disk *disk, GHashTable *trail)
{
    disk->trail = trail;
}

void disk_add_to_trail(Disk *disk, Entry *entry)
{
    if (disk->trail)
        g_hash_table_add(disk->trail, entry);
}

Entry *disk_lookup(Disk *disk, const char *path)
{
    g_autofree char *names = g_strdup(path);
    char *rest = names + 1;
    Entry *entry = disk->root;
    for (int links = 0; rest && *rest;) {
        Entry *dir = entry;
        const char *name = strsep(&rest, "/");
        entry = child_of(disk, dir, name, !rest);
        if (!entry->target || ++links > MOST_LINKS)
            continue;
        disk_add_to_trail(disk, entry);
        g_autofree char *onward = g_build_filename(entry->target, rest, NULL);
        g_free(names);
        names = g_canonicalize_filename(onward, dir->path);
        rest = names + 1;
        entry = disk->root;
    }
    return entry;
}

Entry *disk_known(const Disk *disk, const char *path)
{
    g_autofree char *names = g_strdup(path);
    Entry *entry = disk->root;
    for (char *rest = names + 1; entry && rest && *rest;)
        entry = known_child(entry, strsep(&rest, "/"));
    return entry;
}

static Hash hash_listing(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    Hash sum = hash_text(dir ? "listing" : "unreadable");
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        sum = hash_add(sum, hash_text(name));
    return sum;
}

static Hash hash_content(const Entry *entry)
{
    if (entry->stamp.size > MOST_HASHED_BYTES)
        return hash_bytes(&entry->stamp, sizeof entry->stamp);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(entry->path, &bytes, &length, NULL))
        return hash_text("unreadable");
    return hash_bytes(bytes, length);
}

Hash entry_fingerprint(Entry *entry, Aspect aspect)
{
    EntryKind readable = aspect == ASPECT_LISTING ? ENTRY_DIR : ENTRY_FILE;
    if (aspect == ASPECT_EXISTS || entry->kind != readable)
        return (Hash){.low = entry->kind, .high = 1};
    if (hash_equal(entry->fingerprint, (Hash){0}))
        entry->fingerprint =
            readable == ENTRY_DIR ? hash_listing(entry->path) : hash_content(entry);
    return entry->fingerprint;
}

static char *stamp_text(const Entry *entry, Aspect aspect)
{
    if (entry->kind == ENTRY_ABSENT || entry->kind == ENTRY_LINK)
        return g_strdup("absent");
    if (aspect == ASPECT_EXISTS)
        return g_strdup(entry->kind == ENTRY_DIR ? "dir" : "file");
    return g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT ":%" G_GUINT64_FORMAT,
                           entry->stamp.size, entry->stamp.changed_ns, entry->stamp.inode);
}

static gboolean has_stamp(const Entry *entry, Aspect aspect, const char *stamp)
{
    g_autofree char *own = stamp_text(entry, aspect);
    gboolean is_unreadable = aspect != ASPECT_EXISTS && strcmp(own, "absent") != 0 &&
                             entry->kind != (aspect == ASPECT_LISTING ? ENTRY_DIR : ENTRY_FILE);
    return is_unreadable ? strcmp(stamp, "absent") != 0 : strcmp(stamp, own) == 0;
}

char *disk_stamp_now(const char *path, Aspect aspect)
{
    g_autofree char *real = path_real(path);
    Entry now = {.path = real};
    look_at(&now);
    g_free(now.target);
    return stamp_text(&now, aspect);
}

static gboolean same_stamp(const Entry *a, const Entry *b)
{
    return a->kind == b->kind && memcmp(&a->stamp, &b->stamp, sizeof a->stamp) == 0;
}

gboolean entry_is_current(const Entry *entry)
{
    Entry now = {.path = entry->path};
    look_at(&now);
    g_free(now.target);
    return same_stamp(&now, entry);
}

/* The group's right to write is left out, since it differs between checkouts with the umask. */
Hash entry_input_fingerprint(Entry *entry, const char *path, Aspect aspect)
{
    Hash hash = entry_fingerprint(entry, aspect);
    if (aspect == ASPECT_SOURCE)
        return hash;
    if (entry->kind != ENTRY_ABSENT)
        hash = hash_join_int(hash, entry->mode & ~S_IWGRP);
    if (strcmp(entry->path, path) == 0)
        return hash;
    g_autofree char *text = g_file_read_link(path, NULL);
    if (!text && entry->kind == ENTRY_ABSENT)
        return hash;
    g_autofree char *way = path_relative(entry->path, path);
    return hash_join_text(hash_join_text(hash, text), way);
}

/* path is NULL for the plain fingerprint. */
static Hash fingerprint_if(const Entry *entry, const char *path, Aspect aspect, const char *stamp)
{
    Entry now = {.path = entry->path};
    look_at(&now);
    if (same_stamp(&now, entry) && !entry->recent)
        now.fingerprint = entry->fingerprint;
    Hash fingerprint =
        path ? entry_input_fingerprint(&now, path, aspect) : entry_fingerprint(&now, aspect);
    look_at(&now); /* after the read, so that a write during it shows */
    g_free(now.target);
    return has_stamp(&now, aspect, stamp) ? fingerprint : (Hash){0};
}

Hash entry_fingerprint_if(const Entry *entry, Aspect aspect, const char *stamp)
{
    return fingerprint_if(entry, NULL, aspect, stamp);
}

Hash entry_input_fingerprint_if(const Entry *entry, const char *path, Aspect aspect,
                                const char *stamp)
{
    return fingerprint_if(entry, path, aspect, stamp);
}

Hash disk_fingerprint_now(const char *path, Aspect aspect)
{
    g_autoptr(Disk) disk = disk_new(NULL, NULL);
    return entry_input_fingerprint(disk_lookup(disk, path), path, aspect);
}

/* Its change time alone proves nothing unless the watcher has named it, since each new hard link
 * moves that, and pnpm makes them whenever any project is installed. */
static gboolean is_revised(const Entry *old, const Entry *entry, gboolean is_named)
{
    return old->kind != entry->kind || old->mode != entry->mode ||
           old->modified_ns != entry->modified_ns || old->stamp.size != entry->stamp.size ||
           old->stamp.inode != entry->stamp.inode || (is_named && !same_stamp(old, entry));
}

static void refresh_one(Entry *entry, gboolean is_named, DiskChanges *changes)
{
    Entry old = *entry;
    g_autofree char *old_target = g_steal_pointer(&entry->target);
    look_at(entry);
    if (!is_named && !old.recent && same_stamp(&old, entry))
        return;

    if (entry->is_installed && is_revised(&old, entry, is_named))
        g_ptr_array_add(changes->revised, entry);
    entry->fingerprint = (Hash){0};
    entry->misread = FALSE;
    gboolean shapes = g_strcmp0(old_target, entry->target) != 0 ||
                      ((entry->probed || entry->is_config) && old.kind != entry->kind) ||
                      old.misread ||
                      (entry->is_config && entry->kind == ENTRY_FILE &&
                       !hash_equal(old.fingerprint, entry_fingerprint(entry, ASPECT_CONTENT)));
    if (shapes && !changes->resolution_input)
        changes->resolution_input = entry;
    g_ptr_array_add(changes->touched, entry);
}

static void refresh_beneath(Entry *dir, DiskChanges *changes)
{
    if (!dir->children)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, dir->children);
    for (gpointer entry; g_hash_table_iter_next(&each, NULL, &entry);) {
        refresh_one(entry, FALSE, changes);
        refresh_beneath(entry, changes);
    }
}

void disk_refresh(Disk *disk, const char *path, DiskChanges *changes)
{
    g_autofree char *names = g_strdup(path);
    Entry *entry = disk->root;
    for (char *rest = names + 1; rest && *rest;) {
        Entry *dir = entry;
        entry = known_child(dir, strsep(&rest, "/"));
        if (dir->readers || dir->listed || dir->kind != ENTRY_DIR)
            refresh_one(dir, FALSE, changes); /* its listing, or its coming into being */
        if (!entry)
            return;
    }
    refresh_one(entry, TRUE, changes);
    refresh_beneath(entry, changes);
}
