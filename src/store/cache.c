#include "store/cache.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    DAY_S = 24 * 60 * 60,
    WEEK_S = 7 * DAY_S,
    MOST_PREFIXES = 4,
};

static const struct Section {
    const char *folder, *name;
    gboolean is_swept;

    /* Where the entries may be folders, how their names begin. The cache may lie among the user's
     * own folders. */
    const char *prefixes[MOST_PREFIXES];
} sections[] = {
    {"emit", "emitted modules", TRUE},
    {"latest", "latest module keys", TRUE},
    {"bytecode", "compiled copies of the harness", TRUE},
    {"packages", "packs of compiled installed modules", TRUE},
    {"programs", "records of what tests read", TRUE},
    {"installed", "lists of the installed files that tests loaded", TRUE},
    {"whole", "whole-program emits", TRUE},
    {"tsbuildinfo", "states of incremental type checks", TRUE},
    {"coverage", "instrumented modules", TRUE},
    {"functions", "records of the functions that tests ran", TRUE},
    {"texts", "earlier texts of source files", TRUE},
    {"last-pass", "records of the files with which tests passed", TRUE},
    {"passes", "recorded passes", TRUE},
    {"jest",
     "files of Jest's cache",
     TRUE,
     {"haste-map-", "jest-transform-cache-", "perf-cache-", ".created"}},
    {"state", "remembered results and scopes", FALSE},
    {"scratch", "temporary files", FALSE, {"perch-"}},
    {"browser", "files of browser profiles", FALSE, {"perch-"}},
};

static const char sweep_marker[] = "swept";

/* Returns FALSE to stop. A folder comes after all that is in it. */
typedef gboolean (*EntryFunc)(const char *path, const GStatBuf *info, gpointer data);

static gboolean is_entry(const struct Section *section, const char *name, const GStatBuf *info)
{
    for (gsize i = 0; i < MOST_PREFIXES && section->prefixes[i]; i++) {
        if (g_str_has_prefix(name, section->prefixes[i]))
            return TRUE;
    }
    return !section->prefixes[0] && S_ISREG(info->st_mode);
}

/* section is NULL within an entry. */
static gboolean each_in_folder(const char *folder, const struct Section *section, EntryFunc visit,
                               gpointer data)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf info;
        if (g_lstat(path, &info) != 0 || (section && !is_entry(section, name, &info)))
            continue;
        if ((S_ISDIR(info.st_mode) && !each_in_folder(path, NULL, visit, data)) ||
            !visit(path, &info, data))
            return FALSE;
    }
    return TRUE;
}

static gboolean each_entry(const char *dir, const struct Section *section, EntryFunc visit,
                           gpointer data)
{
    g_autofree char *folder = g_build_filename(dir, section->folder, NULL);
    return each_in_folder(folder, section, visit, data);
}

static gboolean count_entry(const char *path, const GStatBuf *info, gpointer data)
{
    CacheSection *section = data;
    if (S_ISDIR(info->st_mode))
        return TRUE;
    section->entries++;
    section->bytes += (guint64)info->st_size;
    return TRUE;
}

GArray *cache_measure(const char *dir)
{
    GArray *measures = g_array_new(FALSE, FALSE, sizeof(CacheSection));
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++) {
        CacheSection measure = {sections[i].name};
        each_entry(dir, &sections[i], count_entry, &measure);
        g_array_append_val(measures, measure);
    }
    return measures;
}

static gboolean remove_entry(const char *path, const GStatBuf *info, gpointer error)
{
    if (g_remove(path) == 0 || errno == ENOENT || errno == ENOTEMPTY) /* it is in use */
        return TRUE;
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                "Cannot remove %s: %s.\nCheck who owns the cache folder.", path, g_strerror(cause));
    return FALSE;
}

gboolean cache_clear(const char *dir, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (!each_entry(dir, &sections[i], remove_entry, error))
            return FALSE;
        g_autofree char *folder = g_build_filename(dir, sections[i].folder, NULL);
        g_rmdir(folder);
    }
    g_autofree char *marker = g_build_filename(dir, sweep_marker, NULL);
    g_unlink(marker);
    g_rmdir(dir);
    return TRUE;
}

static gboolean remove_if_old(const char *path, const GStatBuf *info, gpointer now_s)
{
    if (*(const gint64 *)now_s - info->st_mtime > WEEK_S)
        g_remove(path);
    return TRUE;
}

void cache_sweep(const char *dir, gint64 now_s)
{
    g_autofree char *marker = g_build_filename(dir, sweep_marker, NULL);
    GStatBuf info;
    if (g_stat(marker, &info) == 0 && ABS(now_s - info.st_mtime) < DAY_S)
        return;
    if (!g_file_set_contents_full(marker, "", 0, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (sections[i].is_swept)
            each_entry(dir, &sections[i], remove_if_old, &now_s);
    }
}
