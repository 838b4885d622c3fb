#include "base/sealed.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <utime.h>

#include "base/hash.h"

enum {
    DAY_S = 24 * 60 * 60
};

typedef struct {
    char magic[4];
    guint32 version;
    Hash checksum;
} Header;

typedef struct {
    char *path;
    guint32 version;
    GVariant *value;
    gboolean is_private;
} Write;

static GMutex writer_lock;
static GThreadPool *writer;
static char *first_failure; /* the writer's alone until it is joined */

static GVariant *unseal(GBytes *bytes, const SealedFormat *format, SealedMiss *miss)
{
    gsize length = 0;
    const Header *header = g_bytes_get_data(bytes, &length);
    *miss = SEALED_DAMAGED;
    if (length < sizeof *header || memcmp(header->magic, "prch", sizeof header->magic) != 0)
        return NULL;
    if (header->version != format->version) {
        *miss = SEALED_FOREIGN;
        return NULL;
    }
    if (!hash_equal(header->checksum, hash_bytes(header + 1, length - sizeof *header)))
        return NULL;
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(bytes, sizeof *header, length - sizeof *header);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(format->type), body, FALSE));
}

GVariant *sealed_read(const char *path, const SealedFormat *format, SealedMiss *miss)
{
    SealedMiss unused;
    miss = miss ? miss : &unused;
    struct stat info;
    *miss = SEALED_ABSENT;
    if (stat(path, &info) != 0)
        return NULL;

    char *data = NULL;
    gsize length = 0;
    *miss = SEALED_DAMAGED;
    if (!S_ISREG(info.st_mode) || !g_file_get_contents(path, &data, &length, NULL))
        return NULL;
    if (g_get_real_time() / G_USEC_PER_SEC - info.st_mtime > DAY_S)
        g_utime(path, NULL); /* access times are often off, so the sweep goes by this one */
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, length);
    return unseal(bytes, format, miss);
}

static gboolean holds(const char *path, const void *bytes, gsize length)
{
    struct stat info;
    g_autofree char *old = NULL;
    gsize old_length = 0;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && (gsize)info.st_size == length &&
           g_file_get_contents(path, &old, &old_length, NULL) && old_length == length &&
           memcmp(old, bytes, length) == 0;
}

static gboolean is_private(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && (info.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

void sealed_make_private(const char *path)
{
    struct stat info;
    if (lstat(path, &info) == 0 && S_ISREG(info.st_mode) && !is_private(path))
        g_chmod(path, 0600);
}

static void write_now(gpointer data, gpointer unused)
{
    g_autofree Write *write = data;
    g_autofree char *path = write->path;
    g_autoptr(GVariant) value = write->value;

    gsize length = g_variant_get_size(value);
    g_autofree Header *header = g_malloc(sizeof *header + length);
    g_variant_store(value, header + 1);
    *header = (Header){{'p', 'r', 'c', 'h'}, write->version, hash_bytes(header + 1, length)};

    if (write->is_private) /* later versions of GLib carry the old file's mode over */
        sealed_make_private(path);
    int mode = write->is_private || is_private(path) ? 0600 : 0666;

    /* To replace a file, GLib waits for the disk. */
    if (holds(path, header, sizeof *header + length)) {
        g_utime(path, NULL);
        return;
    }
    /* Without a working directory, a parent would be the project that the user has just removed. */
    g_autofree char *dir = g_path_get_dirname(path), *cwd = realpath(".", NULL);
    if (cwd)
        g_mkdir_with_parents(dir, 0777);
    g_autoptr(GError) error = NULL;
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (!g_file_set_contents_full(path, (const char *)header, (gssize)(sizeof *header + length),
                                  flags, mode, &error) &&
        !first_failure)
        first_failure = g_strdup(error->message);
}

static void enqueue(const char *path, const SealedFormat *format, GVariant *value, gboolean hides)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer_lock);
    g_autoptr(GError) error = NULL;
    if (!writer)
        writer = g_thread_pool_new(write_now, NULL, 1, TRUE, &error);
    if (error && writer) /* it has no thread */
        g_thread_pool_free(g_steal_pointer(&writer), TRUE, FALSE);
    Write *write = g_new(Write, 1);
    *write = (Write){g_strdup(path), format->version, g_variant_ref_sink(value), hides};
    if (writer)
        g_thread_pool_push(writer, write, NULL);
    else
        write_now(write, NULL);
}

void sealed_write(const char *path, const SealedFormat *format, GVariant *value)
{
    enqueue(path, format, value, FALSE);
}

void sealed_write_private(const char *path, const SealedFormat *format, GVariant *value)
{
    enqueue(path, format, value, TRUE);
}

char *sealed_flush(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer_lock);
    if (writer)
        g_thread_pool_free(g_steal_pointer(&writer), FALSE, TRUE);
    return g_steal_pointer(&first_failure);
}
