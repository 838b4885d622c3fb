#include "trace/notification.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "trace/calls.h"
#include "trace/wire.h"

enum {
    SMALLEST_PAGE_BYTES = 4096,
    MOST_SHEBANG_BYTES = 256,
};

typedef struct {
    pid_t thread;
    const __u64 *arguments;
    Footprint *footprint;
} Caller;

/* Counted from 1, as in the table of calls. */
static guint64 argument(const Caller *caller, unsigned number)
{
    return caller->arguments[number - 1];
}

static gboolean read_memory(const Caller *caller, guint64 address, void *bytes, gsize length)
{
    const struct iovec own = {bytes, length}, remote = {GSIZE_TO_POINTER(address), length};
    if (process_vm_readv(caller->thread, &own, 1, &remote, 1, 0) == (ssize_t)length)
        return TRUE;
    if (errno != EFAULT && errno != ESRCH) /* the call fails too, or its caller has gone */
        footprint_add_fact(caller->footprint, SEEN_GAP, "runs a program that hides its memory");
    return FALSE;
}

/* Page by page, since the one after its end may not be there. */
static gboolean read_text(const Caller *caller, guint64 address, char text[PATH_MAX])
{
    for (gsize length = 0; length < PATH_MAX;) {
        gsize more =
            MIN(SMALLEST_PAGE_BYTES - (address + length) % SMALLEST_PAGE_BYTES, PATH_MAX - length);
        if (!read_memory(caller, address + length, text + length, more))
            return FALSE;
        if (memchr(text + length, '\0', more))
            return TRUE;
        length += more;
    }
    return FALSE;
}

/* NULL when it names no file. */
static char *resolve(const Caller *caller, int dir, const char *name)
{
    if (*name == '/')
        return g_strdup(name);
    g_autofree char *link = dir == AT_FDCWD
                                ? g_strdup_printf("/proc/%d/cwd", caller->thread)
                                : g_strdup_printf("/proc/%d/fd/%d", caller->thread, dir);
    g_autofree char *base = g_file_read_link(link, NULL);
    return base && *base == '/' ? g_build_filename(base, name, NULL) : NULL;
}

static char *path_in(const Caller *caller, PathArguments where)
{
    char name[PATH_MAX] = "";
    if (where.path && !read_text(caller, argument(caller, where.path), name))
        return NULL;
    int dir = where.dir ? (int)argument(caller, where.dir) : AT_FDCWD;
    return *name || dir != AT_FDCWD ? resolve(caller, dir, name) : NULL;
}

static void note_open(const Caller *caller, const char *path, guint64 flags)
{
    Footprint *footprint = caller->footprint;
    guint64 access = flags & O_ACCMODE;
    if (flags & O_PATH) {
        footprint_add(footprint, USE_STAT, path);
    } else if ((flags & O_CREAT) && (flags & O_EXCL)) {
        footprint_add(footprint, USE_MAKE, path);
    } else if ((flags & O_TMPFILE) != O_TMPFILE) {
        if (access != O_WRONLY && !(flags & O_TRUNC))
            footprint_add(footprint, USE_OPEN, path);
        if (access != O_RDONLY)
            footprint_add(footprint, USE_WRITE, path);
        else if (flags & O_CREAT)
            footprint_add(footprint, USE_MAKE, path);
    }
}

/* The filter comes with a promise to gain none. */
static gboolean gains_privileges(const Caller *caller, const char *path, const struct stat *program)
{
    struct stat own;
    g_autofree char *folder = g_strdup_printf("/proc/%d", caller->thread);
    if (stat(folder, &own) != 0)
        return FALSE;
    mode_t sets_group = S_ISGID | S_IXGRP;
    return ((program->st_mode & S_ISUID) && program->st_uid != own.st_uid) ||
           ((program->st_mode & sets_group) == sets_group && program->st_gid != own.st_gid) ||
           (own.st_uid != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* The kernel opens a script's interpreter without a call. */
static void note_interpreter(const Caller *caller, const char *script)
{
    char line[MOST_SHEBANG_BYTES] = "";
    int fd = open(script, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    gboolean is_script =
        fd >= 0 && read(fd, line, sizeof line - 1) > 2 && g_str_has_prefix(line, "#!");
    if (fd >= 0)
        close(fd);
    char *name = line + 2 + strspn(line + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    g_autofree char *path = is_script && *name ? resolve(caller, AT_FDCWD, name) : NULL;
    if (path)
        footprint_add(caller->footprint, USE_EXEC, path);
}

static void note_exec(const Caller *caller, const char *path)
{
    footprint_add(caller->footprint, USE_EXEC, path);
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return;
    note_interpreter(caller, path);
    if (gains_privileges(caller, path, &info)) {
        g_autofree char *name = g_filename_display_basename(path);
        g_autofree char *text = g_strdup_printf("runs %s, a setuid program", name);
        footprint_add_fact(caller->footprint, SEEN_HARM, text);
    }
}

/* The C library tries the socket of a name service that few systems run. */
static void note_connect(const Caller *caller)
{
    struct sockaddr_un address = {0};
    gsize length = MIN((guint32)argument(caller, 3), sizeof address - 1);
    if (!read_memory(caller, argument(caller, 2), &address, length))
        return;
    g_autofree char *path = address.sun_family == AF_UNIX && *address.sun_path
                                ? resolve(caller, AT_FDCWD, address.sun_path)
                                : NULL;
    if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
        footprint_add(caller->footprint, USE_PROBE, path);
    else
        footprint_add_fact(caller->footprint, SEEN_OUTSIDER, "");
}

static gboolean has_preload(const Caller *caller)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", caller->thread), *maps = NULL;
    return !g_file_get_contents(path, &maps, NULL, NULL) || strstr(maps, "/" PRELOAD_NAME);
}

/* Each child that ends could then turn a file call into EINTR, which only the preload hides. */
static void note_child_handler(const Caller *caller)
{
    struct {
        unsigned long handler, flags;
    } action;
    if (argument(caller, 2) && read_memory(caller, argument(caller, 2), &action, sizeof action) &&
        action.handler > (unsigned long)SIG_IGN && !(action.flags & SA_RESTART) &&
        !has_preload(caller))
        footprint_add_fact(caller->footprint, SEEN_HARM,
                           "runs a program whose file calls a tracer could interrupt");
}

static void note_pathless(const Caller *caller, CallKind kind)
{
    Footprint *footprint = caller->footprint;
    int domain = (int)argument(caller, 1);
    if (kind == CALL_SOCKET && (domain == AF_INET || domain == AF_INET6))
        footprint_add_fact(footprint, SEEN_OUTSIDER, "");
    else if (kind == CALL_CONNECT)
        note_connect(caller);
    else if (kind == CALL_MOUNT)
        footprint_add_fact(footprint, SEEN_GAP, "runs a program with its own view of the disk");
    else if (kind == CALL_LISTEN)
        footprint_add_fact(footprint, SEEN_HARM, "runs a tracer of its own");
    else if (kind == CALL_CATCH_CHILD)
        note_child_handler(caller);
}

static void note_paths(const Caller *caller, const Call *call, const char *path)
{
    static const Use uses[][2] = {
        [CALL_STAT] = {USE_STAT},           [CALL_PROBE] = {USE_PROBE},
        [CALL_WRITE] = {USE_WRITE},         [CALL_MAKE] = {USE_MAKE},
        [CALL_REMOVE] = {USE_REMOVE},       [CALL_RENAME] = {USE_MOVE, USE_REPLACE},
        [CALL_LINK] = {USE_OPEN, USE_MAKE}, [CALL_SYMLINK] = {USE_MAKE},
        [CALL_CHMOD] = {USE_CHMOD},
    };
    guint64 flags = 0;
    if (call->kind == CALL_OPEN) {
        note_open(caller, path, argument(caller, call->first.path + 1));
    } else if (call->kind == CALL_OPEN_HOW) {
        if (read_memory(caller, argument(caller, call->first.path + 1), &flags, sizeof flags))
            note_open(caller, path, flags);
    } else if (call->kind == CALL_EXEC) {
        note_exec(caller, path);
    } else {
        footprint_add(caller->footprint, uses[call->kind][0], path);
        g_autofree char *second = call->second.path ? path_in(caller, call->second) : NULL;
        if (second)
            footprint_add(caller->footprint, uses[call->kind][1], second);
    }
}

gboolean notification_note(const struct seccomp_notif *notification, Footprint *footprint)
{
    if (notification->data.arch != OWN_ARCHITECTURE) {
        footprint_add_fact(footprint, SEEN_HARM, "runs a program of another architecture");
        return FALSE;
    }
    const Call *call = calls;
    while (call->number != notification->data.nr)
        call++;
    const Caller caller = {(pid_t)notification->pid, notification->data.args, footprint};
    gboolean has_path = call->first.dir || call->first.path;
    g_autofree char *path = has_path ? path_in(&caller, call->first) : NULL;
    if (path)
        note_paths(&caller, call, path);
    else if (!has_path)
        note_pathless(&caller, call->kind);
    return call->kind == CALL_SYMLINK || call->kind == CALL_RENAME;
}
