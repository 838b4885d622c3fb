#include "report/destination.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/path.h"

struct Destination {
    char *reporter, *path;
    FILE *stream;   /* NULL for a file that is replaced */
    GString *draft; /* of such a file */
    gboolean is_plain_file;
};

static gboolean fail_because(const Destination *destination, int code, const char *why,
                             GError **error)
{
    g_set_error(error, G_FILE_ERROR, code,
                "cannot write the %s report to %s: %s\nChoose a place that can be written.",
                destination->reporter, destination->path ? destination->path : "stdout", why);
    return FALSE;
}

static gboolean fail(const Destination *destination, int problem, GError **error)
{
    return fail_because(destination, g_file_error_from_errno(problem), g_strerror(problem), error);
}

/* A rename would put a file in the place of a device, or of the file behind a descriptor. */
static gboolean is_plain_file(const char *path)
{
    struct stat status;
    return !os_names_descriptor(path) && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static gboolean make_folder_of(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    return g_mkdir_with_parents(dir, 0777) == 0 && access(dir, W_OK) == 0;
}

static gboolean open_path(Destination *destination, gboolean is_log)
{
    const char *path = destination->path;
    destination->is_plain_file = is_plain_file(path);
    if (!destination->is_plain_file)
        destination->stream = fopen(path, "ae");
    else if (make_folder_of(path) && !is_log)
        return TRUE;
    else if (is_log)
        destination->stream = fopen(path, "we");
    return destination->stream != NULL;
}

Destination *destination_open(const char *reporter, const char *path, gboolean is_log,
                              GError **error)
{
    Destination *destination = g_new(Destination, 1);
    *destination =
        (Destination){g_strdup(reporter), g_strdup(path), path ? NULL : stdout, g_string_new(NULL)};
    if (!path || open_path(destination, is_log))
        return destination;
    fail(destination, errno, error);
    destination_free(destination);
    return NULL;
}

void destination_free(Destination *destination)
{
    if (destination->path && destination->stream)
        (void)fclose(destination->stream); /* every write has been flushed and checked */
    g_string_free(destination->draft, TRUE);
    g_free(destination->reporter);
    g_free(destination->path);
    g_free(destination);
}

gboolean destination_is_file(const Destination *destination)
{
    return destination->is_plain_file;
}

static gboolean put(FILE *stream, const GString *text)
{
    return fwrite(text->str, 1, text->len, stream) == text->len && fflush(stream) == 0;
}

gboolean destination_write(Destination *destination, GString *text, GError **error)
{
    gboolean ok = TRUE;
    if (destination->stream)
        ok = put(destination->stream, text) || fail(destination, errno, error);
    else
        g_string_append_len(destination->draft, text->str, (gssize)text->len);
    if (!ok && destination->is_plain_file)
        unlink(destination->path);
    g_string_truncate(text, 0);
    return ok;
}

gboolean destination_has_draft(const Destination *destination)
{
    return destination->draft->len > 0;
}

gboolean destination_commit(Destination *destination, GError **error)
{
    if (destination->stream)
        return TRUE;
    /* A symlink stays one. The folder may have been cleaned away since the last time. */
    g_autofree char *path = path_real(destination->path);
    if (!make_folder_of(path))
        return fail(destination, errno, error);
    GString *draft = destination->draft;
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents(path, draft->str, (gssize)draft->len, &cause))
        fail_because(destination, cause->code, cause->message, error);
    g_string_truncate(draft, 0);
    return cause == NULL;
}
