/* Notices from inotify, by path. Two paths may lead to one folder; both then get its notices. */
#pragma once

#include "watch/notice.h"

typedef struct Inotify Inotify;

typedef enum {
    INOTIFY_WATCHING,
    INOTIFY_NO_FOLDER, /* absent, unreadable or a file */
    INOTIFY_REFUSED,   /* the kernel has no watch to spare */
} InotifyAnswer;

/* NULL when the kernel has no inotify instance to spare. */
Inotify *backend_inotify_new(NoticeFunc notice, gpointer data);
void backend_inotify_free(Inotify *inotify);

/* Readable when backend_inotify_read has work. */
int backend_inotify_fd(const Inotify *inotify);

/* Watches the folder that dir leads to now, in place of any that it led to before. Without
 * wants_writes, only the coming and going of entries is sure to be noticed. */
InotifyAnswer backend_inotify_add(Inotify *inotify, const char *dir, gboolean wants_writes);
void backend_inotify_remove(Inotify *inotify, const char *dir);

/* Delivers the notices that are waiting. Returns FALSE when some were lost. */
gboolean backend_inotify_read(Inotify *inotify);
