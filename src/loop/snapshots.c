#include "loop/snapshots.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "program/inputs.h"

static void add_if_behind(GPtrArray *paths, const Entry *entry)
{
    if (!entry_is_current(entry))
        g_ptr_array_add(paths, entry->path);
}

GPtrArray *snapshots_find_unseen_saves(const Program *program)
{
    GPtrArray *paths = g_ptr_array_new();
    const GPtrArray *modules = program_modules(program);
    for (guint i = 0; i < modules->len; i++)
        add_if_behind(paths, ((const Module *)modules->pdata[i])->entry);

    g_autoptr(GHashTable) reads = g_hash_table_new(g_str_hash, g_str_equal);
    program_list_reads(program, reads);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reads);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
        add_if_behind(paths, disk_lookup(graph_resolver(program_graph(program))->disk, path));
    return paths;
}

static gboolean is_written(const Snapshot *snapshot)
{
    if (!snapshot->content)
        return !g_file_test(snapshot->path, G_FILE_TEST_EXISTS);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    return g_file_test(snapshot->path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(snapshot->path, &bytes, &length, NULL) &&
           length == snapshot->content->len && memcmp(bytes, snapshot->content->str, length) == 0;
}

static gboolean tests_wrote(const Changes *trusted, const char *path)
{
    g_autofree char *real = path_real(path);
    return trusted && changes_test_wrote(trusted, real);
}

const char *snapshots_find_conflict(const Job *job, const Program *program, const Changes *trusted)
{
    const char *test_file = program_path(program);
    if (!job_is_as_read(job, test_file) && !tests_wrote(trusted, test_file))
        return test_file;
    const GPtrArray *snapshots = job_snapshots(job);
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        if (!job_is_as_read(job, snapshot->path) &&
            !(tests_wrote(trusted, snapshot->path) && is_written(snapshot)))
            return snapshot->path;
    }
    return NULL;
}

/* The next three set errno on failure. */

static gboolean make_folder(Program *program, const char *folder)
{
    g_autofree char *missing = g_strdup(folder);
    while (!g_file_test(missing, G_FILE_TEST_EXISTS)) {
        program_note_write(program, missing, g_get_monotonic_time());
        path_climb(missing);
    }
    return g_mkdir_with_parents(folder, 0777) == 0;
}

/* It takes the owner and mode of the file that it is to replace, as far as it may. */
static gboolean fill(int fd, const GString *content, const char *replaced)
{
    struct stat old;
    if (stat(replaced, &old) == 0) {
        G_GNUC_UNUSED int refused = fchown(fd, old.st_uid, old.st_gid);
        fchmod(fd, old.st_mode & ~(mode_t)S_IFMT);
    }
    for (gsize done = 0; done < content->len;) {
        ssize_t count = write(fd, content->str + done, content->len - done);
        if (count < 0 && errno != EINTR)
            return FALSE;
        done += (gsize)MAX(count, 0);
    }
    return TRUE;
}

/* A reader, or whoever comes after a kill, finds the old file or the new one. */
static gboolean replace(const Job *job, Program *program, const Snapshot *snapshot)
{
    g_autofree char *path = path_real(snapshot->path), *folder = g_path_get_dirname(path);
    program_note_write(program, path, g_get_monotonic_time());
    if (!snapshot->content)
        return unlink(snapshot->path) == 0;
    if ((access(path, W_OK) != 0 && errno != ENOENT) || !make_folder(program, folder))
        return FALSE;

    g_autofree char *temporary = g_build_filename(folder, ".perch-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return FALSE;
    program_note_write(program, temporary, g_get_monotonic_time());
    gboolean is_ready = fill(fd, snapshot->content, path);
    is_ready &= close(fd) == 0;

    /* Writing takes long enough for a save to come between. */
    if (is_ready && !job_is_as_read(job, snapshot->path))
        errno = EBUSY;
    else if (is_ready && rename(temporary, path) == 0)
        return TRUE;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return FALSE;
}

static void take_as_input(Program *program, const char *path, Aspect aspect)
{
    g_autofree char *stamp = disk_stamp_now(path, aspect);
    program_note_input(program, path, aspect, stamp, BEFORE_ANY_WRITE);
}

gboolean snapshots_write(const Job *job, Program *program, GError **error)
{
    const GPtrArray *snapshots = job_snapshots(job);
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        if (!is_written(snapshot) && !replace(job, program, snapshot)) {
            const char *cause = g_strerror(errno);
            g_autofree char *name =
                path_relative(snapshot->path, graph_resolver(program_graph(program))->root);
            return perch_fail(error, PERCH_ERROR_CONFIG, "%s cannot be written: %s.", name, cause);
        }
        take_as_input(program, snapshot->path, ASPECT_EXISTS);
        take_as_input(program, snapshot->path, ASPECT_CONTENT);
    }
    return TRUE;
}
