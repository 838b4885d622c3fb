#include "watch/backend_inotify.h"

#include <errno.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define WRITE_EVENTS (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB)

struct Inotify {
    int fd;
    GHashTable *watches; /* folder to watch descriptor */
    GHashTable *folders; /* watch descriptor to a GPtrArray of folders */
    NoticeFunc notice;
    gpointer data;
};

Inotify *backend_inotify_new(NoticeFunc notice, gpointer data)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (fd < 0)
        return NULL;
    Inotify *inotify = g_new(Inotify, 1);
    *inotify = (Inotify){
        .fd = fd,
        .watches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .folders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .notice = notice,
        .data = data,
    };
    return inotify;
}

void backend_inotify_free(Inotify *inotify)
{
    close(inotify->fd);
    g_hash_table_unref(inotify->watches);
    g_hash_table_unref(inotify->folders);
    g_free(inotify);
}

int backend_inotify_fd(const Inotify *inotify)
{
    return inotify->fd;
}

void backend_inotify_remove(Inotify *inotify, const char *dir)
{
    gpointer watch = g_hash_table_lookup(inotify->watches, dir);
    if (!watch)
        return;
    GPtrArray *dirs = g_hash_table_lookup(inotify->folders, watch);
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(dirs, dir, g_str_equal, &index))
        g_ptr_array_remove_index(dirs, index);
    if (dirs->len == 0) {
        inotify_rm_watch(inotify->fd, GPOINTER_TO_INT(watch));
        g_hash_table_remove(inotify->folders, watch);
    }
    g_hash_table_remove(inotify->watches, dir);
}

InotifyAnswer backend_inotify_add(Inotify *inotify, const char *dir, gboolean wants_writes)
{
    guint32 events = ENTRY_EVENTS | (wants_writes ? WRITE_EVENTS : 0);
    int wd =
        inotify_add_watch(inotify->fd, dir, events | IN_MASK_ADD | IN_ONLYDIR | IN_EXCL_UNLINK);
    if (wd < 0) {
        gboolean is_refused = errno == ENOSPC || errno == ENOMEM;
        backend_inotify_remove(inotify, dir);
        return is_refused ? INOTIFY_REFUSED : INOTIFY_NO_FOLDER;
    }

    gpointer watch = GINT_TO_POINTER(wd);
    if (g_hash_table_lookup(inotify->watches, dir) == watch)
        return INOTIFY_WATCHING;
    backend_inotify_remove(inotify, dir);
    GPtrArray *dirs = g_hash_table_lookup(inotify->folders, watch);
    if (!dirs) {
        dirs = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(inotify->folders, watch, dirs);
    }
    g_ptr_array_add(dirs, g_strdup(dir));
    g_hash_table_insert(inotify->watches, g_strdup(dir), watch);
    return INOTIFY_WATCHING;
}

/* Links and special files are created too, and no close follows. */
static gboolean was_created_by_open(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    struct stat status;
    return lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_nlink == 1);
}

static Notice notice_of(const struct inotify_event *event, const char *dir)
{
    if (event->mask & (IN_DELETE | IN_MOVED_FROM))
        return NOTICE_VANISHED;
    if (event->mask & IN_MOVED_TO)
        return NOTICE_APPEARED;
    if (event->mask & IN_CREATE) {
        gboolean is_open = !(event->mask & IN_ISDIR) && was_created_by_open(dir, event->name);
        return is_open ? NOTICE_OPENED : NOTICE_APPEARED;
    }
    if (event->mask & IN_CLOSE_WRITE)
        return NOTICE_WRITTEN;
    return event->mask & IN_MODIFY && !(event->mask & IN_ISDIR) ? NOTICE_WRITING : NOTICE_TOUCHED;
}

static gpointer copy_text(gconstpointer text, gpointer unused)
{
    return g_strdup(text);
}

/* What happens to a watched folder itself comes from its parent, which is always watched. */
static void deliver(Inotify *inotify, const struct inotify_event *event)
{
    GPtrArray *watched = g_hash_table_lookup(inotify->folders, GINT_TO_POINTER(event->wd));
    if (!watched || event->len == 0)
        return;
    g_autoptr(GPtrArray) dirs = g_ptr_array_copy(watched, copy_text, NULL);
    Notice notice = notice_of(event, dirs->pdata[0]);
    for (guint i = 0; i < dirs->len; i++)
        inotify->notice(dirs->pdata[i], event->name, notice, inotify->data);
}

gboolean backend_inotify_read(Inotify *inotify)
{
    /* Enough to empty a full queue, yet a writer that never pauses cannot keep us here. */
    enum {
        BUFFER_BYTES = 32 * 1024,
        MAX_READS = 64
    };

    _Alignas(struct inotify_event) char buffer[BUFFER_BYTES];
    gboolean is_complete = TRUE;
    for (int reads = 0; reads < MAX_READS; reads++) {
        ssize_t length = read(inotify->fd, buffer, sizeof buffer);
        if (length <= 0)
            break;
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            if (event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT))
                is_complete = FALSE;
            else
                deliver(inotify, event);
            at += sizeof *event + event->len;
        }
    }
    return is_complete;
}
