/* What perch has seen of the file system. A path is watched before it is first looked at, and then
 * remembered until the watcher names it. */
#pragma once

#include "base/hash.h"

typedef struct Disk Disk;
typedef struct Entry Entry;

typedef enum {
    ENTRY_ABSENT,
    ENTRY_FILE,
    ENTRY_DIR,
    ENTRY_LINK,
    ENTRY_SPECIAL, /* a pipe, socket or device, which is never read */
} EntryKind;

/* What a run can depend on in a path. The values are stored. */
typedef enum {
    ASPECT_CONTENT,
    ASPECT_EXISTS,
    ASPECT_LISTING,
    ASPECT_MODULE, /* loaded as a module, though no import names it */
    ASPECT_SOURCE, /* the content of a module that another runner loaded */
    ASPECT_COUNT,
} Aspect;

typedef struct {
    gint64 size, changed_ns;
    guint64 inode;
} Stamp;

/* One place on the disk. Its path holds no symlink, unless it is one. It lives as long as the
 * Disk does. */
struct Entry {
    char *path;
    EntryKind kind;
    Stamp stamp;
    char *target;         /* of a link */
    GHashTable *children; /* name to Entry; may be NULL */
    Hash fingerprint;     /* of the content or the listing; zero until asked for */
    guint mode;           /* its permissions */
    gint64 modified_ns;
    gboolean watched;
    gboolean recent; /* it changed so shortly before it was stamped that the stamp proves nothing */
    gboolean probed; /* an import's resolution turned on its kind */
    gboolean listed; /* whole-program emit turns on its listing */
    gboolean is_config; /* emit or resolution turn on its content */
    gboolean misread;   /* what was parsed is not what was fingerprinted, as a save came between */
    gboolean is_installed; /* a test has loaded it from a package or from the system */
    guint64 revised_at;    /* the graph's clock when such a file last changed */
    struct Module *module; /* may be NULL */
    GHashTable *readers;   /* the set of each Program that names it; may be NULL */
};

typedef void (*WatchFunc)(const char *path, gpointer data);

/* watch may be NULL. */
Disk *disk_new(WatchFunc watch, gpointer data);
void disk_free(Disk *disk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disk, disk_free)

/* Follows symlinks. Never NULL: a path that is not there gives an absent entry. */
Entry *disk_lookup(Disk *disk, const char *path);

/* From now on, each link that a lookup follows is added to trail, a set of Entry. NULL ends it. */
void disk_keep_trail(Disk *disk, GHashTable *trail);

/* Adds an entry to the trail, if one is being kept. */
void disk_add_to_trail(Disk *disk, Entry *entry);

/* The entry at exactly path, if it has been looked up. */
Entry *disk_known(const Disk *disk, const char *path);

typedef struct {
    GPtrArray *touched; /* Entry: each that may have changed */
    const Entry
        *resolution_input; /* the first whose change may alter any import's resolution, or NULL */
    GPtrArray *revised;    /* Entry: the installed files that have changed */
} DiskChanges;

/* Looks again at path and all that is known beneath it, and adds to changes. */
void disk_refresh(Disk *disk, const char *path, DiskChanges *changes);

/* Never zero. A very large file is judged by its stamp. */
Hash entry_fingerprint(Entry *entry, Aspect aspect);

/* Whether the disk still has what the entry says. */
gboolean entry_is_current(const Entry *entry);

/* The stamp that a runner would send for path at this moment. The caller frees it. */
char *disk_stamp_now(const char *path, Aspect aspect);

/* The fingerprint as it is at this moment if the entry still has the stamp that a runner saw (see
 * docs/dev/protocol.md), else zero. */
Hash entry_fingerprint_if(const Entry *entry, Aspect aspect, const char *stamp);

/* That of what a test has used, which has its mode too, and the links on the way. entry is what
 * disk_lookup gives for path. */
Hash entry_input_fingerprint(Entry *entry, const char *path, Aspect aspect);
Hash entry_input_fingerprint_if(const Entry *entry, const char *path, Aspect aspect,
                                const char *stamp);

/* The same straight from the disk, for any thread. */
Hash disk_fingerprint_now(const char *path, Aspect aspect);
