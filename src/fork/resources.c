#include "fork/resources.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 128,
    MOST_WATCHED = 16,
    MOST_PIPE_BYTES = 512,
    NAME_BYTES = 64,
    DECIMAL = 10,
    HEX = 16,
};

typedef enum {
    KIND_EPOLL,
    KIND_COUNTER,
    KIND_READ_END,
    KIND_WRITE_END,
} Kind;

typedef struct {
    int fd, flags;
    Kind kind;
    ino_t pipe;
    int other_end;   /* of a read end */
    unsigned length; /* a counter's value, or how many of the next there are */
    char bytes[MOST_PIPE_BYTES];
    struct {
        int fd;
        struct epoll_event event;
    } watched[MOST_WATCHED];
} Descriptor;

static Descriptor descriptors[MOST_DESCRIPTORS];
static int count;
static char obstacle[PATH_MAX + NAME_BYTES];

static uint64_t number_after(const char *line, const char *label, int base)
{
    const char *at = strstr(line, label);
    return at ? strtoull(at + strlen(label), NULL, base) : 0;
}

static bool read_state(Descriptor *descriptor)
{
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "/proc/self/fdinfo/%d", descriptor->fd);
    FILE *info = fopen(line, "re");
    bool fits = info != NULL;
    while (fits && fgets(line, sizeof line, info)) {
        descriptor->length += (unsigned)number_after(line, "eventfd-count:", HEX);
        if (!strstr(line, "tfd:") || !(fits = descriptor->length < MOST_WATCHED))
            continue;
        descriptor->watched[descriptor->length].fd = (int)number_after(line, "tfd:", DECIMAL);
        descriptor->watched[descriptor->length++].event =
            (struct epoll_event){(uint32_t)number_after(line, "events:", HEX),
                                 {.u64 = number_after(line, "data:", HEX)}};
    }
    if (info)
        (void)fclose(info);
    return fits;
}

/* Returns whether a child can have one like it. */
static bool note_descriptor(int fd, const char *target)
{
    struct stat status;
    if (strcmp(target, "/dev/null") == 0 || strcmp(target, "/dev/urandom") == 0 ||
        strstr(target, "[io_uring]"))
        return true;
    if (count == MOST_DESCRIPTORS || fstat(fd, &status) != 0)
        return false;
    Descriptor *descriptor = &descriptors[count++];
    *descriptor = (Descriptor){fd, fcntl(fd, F_GETFL), .pipe = status.st_ino};
    if (S_ISFIFO(status.st_mode)) {
        descriptor->kind =
            (descriptor->flags & O_ACCMODE) == O_RDONLY ? KIND_READ_END : KIND_WRITE_END;
        return true;
    }
    descriptor->kind = strstr(target, "[eventpoll]") ? KIND_EPOLL : KIND_COUNTER;
    return (descriptor->kind == KIND_EPOLL || strstr(target, "[eventfd]")) &&
           read_state(descriptor);
}

static const char *list_descriptors(int channel)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return "its descriptors cannot be listed";
    count = 0;
    *obstacle = '\0';
    for (const struct dirent *entry; !*obstacle && (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, DECIMAL);
        char target[PATH_MAX] = "";
        if (fd > STDERR_FILENO && fd != channel && fd != dirfd(folder) &&
            (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) < 0 ||
             !note_descriptor(fd, target)))
            (void)snprintf(obstacle, sizeof obstacle, "it holds %s open", target);
    }
    closedir(folder);
    return *obstacle ? obstacle : NULL;
}

/* libuv's lock for signals is one byte in a pipe, so a pipe's content counts. */
static bool note_pipe(Descriptor *end)
{
    end->other_end = -1;
    for (const Descriptor *other = descriptors; other < descriptors + count; other++) {
        if (other->kind >= KIND_READ_END && other->kind != end->kind && other->pipe == end->pipe)
            end->other_end = other->fd;
    }
    int waiting = 0;
    if (end->other_end < 0 || end->kind == KIND_WRITE_END)
        return end->other_end >= 0;
    if (ioctl(end->fd, FIONREAD, &waiting) != 0 || waiting > MOST_PIPE_BYTES)
        return false;
    end->length = (unsigned)waiting;
    return waiting == 0 || (read(end->fd, end->bytes, end->length) == waiting &&
                            write(end->other_end, end->bytes, end->length) == waiting);
}

static bool pass_on(uintptr_t start, uintptr_t end)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return madvise((void *)start, end - start, MADV_DOFORK) == 0;
}

/* V8 keeps its heap from children, to make spawning quick. */
static const char *pass_on_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 2 * NAME_BYTES];
    uintptr_t run_start = 0, run_end = 0;
    bool is_private = maps != NULL, is_passed_on = true;
    while (is_private && fgets(line, sizeof line, maps)) {
        char *rest = line;
        uintptr_t start = strtoull(rest, &rest, HEX), end = strtoull(rest + 1, &rest, HEX);
        is_private = strncmp(rest, " rw-s", strlen(" rw-s")) != 0 || strstr(rest, "[io_uring]") ||
                     strstr(rest, "perch-fork");
        if ((strchr(rest, '/') && !strstr(rest, " r-xp")) || strstr(rest, "[v") ||
            strstr(rest, "[io_uring]"))
            continue; /* a file's, or the kernel's own, at which madvise would stop */
        if (start != run_end) {
            is_passed_on &= pass_on(run_start, run_end);
            run_start = start;
        }
        run_end = end;
    }
    is_passed_on &= pass_on(run_start, run_end);
    if (maps)
        (void)fclose(maps);
    if (!is_passed_on)
        return "the kernel will not copy all of its memory";
    return is_private ? NULL : "it shares memory with something else";
}

const char *resources_survey(int channel)
{
    const char *found = list_descriptors(channel);
    for (Descriptor *each = descriptors; !found && each < descriptors + count; each++) {
        if (each->kind >= KIND_READ_END && !note_pipe(each))
            found = "it has a pipe to another process, or a full one";
    }
    return found ? found : pass_on_mappings();
}

/* Takes fresh. */
static bool replace(int fd, int fresh)
{
    return fresh >= 0 && dup3(fresh, fd, O_CLOEXEC) == fd && close(fresh) == 0;
}

static bool renew(const Descriptor *old)
{
    int ends[2], mode = old->flags & O_NONBLOCK;
    switch (old->kind) {
    case KIND_EPOLL:
        return replace(old->fd, epoll_create1(0));
    case KIND_COUNTER:
        return replace(old->fd, eventfd(old->length, mode));
    case KIND_READ_END:
        return pipe2(ends, mode) == 0 && write(ends[1], old->bytes, old->length) == old->length &&
               replace(old->fd, ends[0]) && replace(old->other_end, ends[1]);
    case KIND_WRITE_END:
        break;
    }
    return true;
}

bool resources_renew(void)
{
    bool ok = true;
    for (int i = 0; i < count; i++)
        ok &= renew(&descriptors[i]);
    for (Descriptor *each = descriptors; each < descriptors + count; each++) {
        for (unsigned i = 0; each->kind == KIND_EPOLL && i < each->length; i++)
            ok &= epoll_ctl(each->fd, EPOLL_CTL_ADD, each->watched[i].fd,
                            &each->watched[i].event) == 0;
    }
    return ok;
}
