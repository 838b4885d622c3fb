#include "resolve/manifests.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"

enum {
    MOST_REFERENCE_DEPTH = 8
};

struct Manifests {
    Disk *disk;
    char *root, *chosen;
    cJSON *options;        /* may be NULL */
    Tsconfig *loose;       /* those options alone, for files under no tsconfig; may be NULL */
    GHashTable *packages;  /* a folder to its Package, or to NULL */
    GHashTable *tsconfigs; /* a path to its Tsconfig, or to NULL */
    GHashTable *sources;   /* each key of those two to the Entry of every file that it claimed */
    GPtrArray *claimed;    /* that array of the one being read */
};

static void package_free(gpointer data)
{
    Package *package = data;
    if (!package)
        return;
    cJSON_Delete(package->json);
    g_free(package->dir);
    g_free(package);
}

Manifests *manifests_new(Disk *disk, const char *root, const char *tsconfig)
{
    Manifests *manifests = g_new0(Manifests, 1);
    manifests->disk = disk;
    manifests->root = g_strdup(root);
    manifests->chosen = g_strdup(tsconfig);
    manifests->packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, package_free);
    manifests->tsconfigs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tsconfig_free);
    manifests->sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return manifests;
}

void manifests_free(Manifests *manifests)
{
    g_hash_table_unref(manifests->packages);
    g_hash_table_unref(manifests->tsconfigs);
    g_hash_table_unref(manifests->sources);
    cJSON_Delete(manifests->options);
    tsconfig_free(manifests->loose);
    g_free(manifests->root);
    g_free(manifests->chosen);
    g_free(manifests);
}

void manifests_lay_options(Manifests *manifests, const cJSON *options)
{
    if (!options || !options->child)
        return;
    g_autofree char *path = g_build_filename(manifests->root, "tsconfig.json", NULL);
    manifests->options = cJSON_Duplicate(options, TRUE);
    manifests->loose = tsconfig_new(path);
    tsconfig_lay(manifests->loose, options);
}

void manifests_forget(Manifests *manifests)
{
    g_hash_table_remove_all(manifests->packages);
    g_hash_table_remove_all(manifests->tsconfigs);
    g_hash_table_remove_all(manifests->sources);
}

static void begin_reading(Manifests *manifests, const char *key)
{
    manifests->claimed = g_ptr_array_new();
    g_hash_table_insert(manifests->sources, g_strdup(key), manifests->claimed);
}

static void add_sources_to_trail(const Manifests *manifests, const char *key)
{
    const GPtrArray *sources = g_hash_table_lookup(manifests->sources, key);
    for (guint i = 0; i < sources->len; i++)
        disk_add_to_trail(manifests->disk, sources->pdata[i]);
}

/* Whether path is a file, which from now on counts as configuration. A file that is missing above
 * the project is not waited for, since that would mean watching busy folders such as /tmp. */
static gboolean claim(const char *path, gpointer data)
{
    Manifests *manifests = data;
    if (!path_is_within(path, manifests->root) && !g_file_test(path, G_FILE_TEST_EXISTS))
        return FALSE;
    Entry *entry = disk_lookup(manifests->disk, path);
    entry->is_config = TRUE;
    g_ptr_array_add(manifests->claimed, entry);
    entry_fingerprint(entry, ASPECT_CONTENT);
    return entry->kind == ENTRY_FILE;
}

/* A save that is under way may end with the content that was fingerprinted, and so look like no
 * change. If it spoilt this reading, the file must still be read again. */
static cJSON *read_json(const char *path, gpointer data, GError **error)
{
    const Manifests *manifests = data;
    Entry *entry = disk_lookup(manifests->disk, path);
    Hash fingerprint = entry_fingerprint(entry, ASPECT_CONTENT);
    gsize length = 0;
    g_autofree char *text = json_read_text(path, &length, error);
    entry->misread |= !text || !hash_equal(fingerprint, hash_bytes(text, length));
    return text ? json_parse_lenient(text, length, path, error) : NULL;
}

static void read_package(Manifests *manifests, const char *dir)
{
    Package *package = NULL;
    begin_reading(manifests, dir);
    g_autofree char *path = g_build_filename(dir, "package.json", NULL);
    if (claim(path, manifests)) {
        package = g_new0(Package, 1);
        *package = (Package){g_strdup(dir), read_json(path, manifests, NULL)};
    }
    g_hash_table_insert(manifests->packages, g_strdup(dir), package);
}

const Package *manifests_package_at(Manifests *manifests, const char *dir)
{
    if (!g_hash_table_contains(manifests->packages, dir))
        read_package(manifests, dir);
    add_sources_to_trail(manifests, dir);
    return g_hash_table_lookup(manifests->packages, dir);
}

const Package *manifests_package_of(Manifests *manifests, const char *file)
{
    const Package *package = NULL;
    for (g_autofree char *dir = g_strdup(file); !package && path_climb(dir);)
        package = manifests_package_at(manifests, dir);
    return package;
}

static void read_tsconfig(Manifests *manifests, const char *path)
{
    Tsconfig *tsconfig = NULL;
    begin_reading(manifests, path);
    if (claim(path, manifests) || g_strcmp0(path, manifests->chosen) == 0)
        tsconfig = tsconfig_read(path, claim, read_json, manifests);
    if (tsconfig)
        tsconfig_lay(tsconfig, manifests->options);
    g_hash_table_insert(manifests->tsconfigs, g_strdup(path), tsconfig);
}

static const Tsconfig *tsconfig_at(Manifests *manifests, const char *path)
{
    if (!g_hash_table_contains(manifests->tsconfigs, path))
        read_tsconfig(manifests, path);
    add_sources_to_trail(manifests, path);
    return g_hash_table_lookup(manifests->tsconfigs, path);
}

static const Tsconfig *covering(Manifests *manifests, const Tsconfig *tsconfig, const char *file,
                                int depth)
{
    if (!tsconfig || depth > MOST_REFERENCE_DEPTH)
        return NULL;
    const Tsconfig *found = NULL;
    for (guint i = 0; !found && i < tsconfig->references->len; i++) {
        const Tsconfig *referred = tsconfig_at(manifests, tsconfig->references->pdata[i]);
        found = covering(manifests, referred, file, depth + 1);
    }
    return found || !tsconfig_covers(tsconfig, file) ? found : tsconfig;
}

const Tsconfig *manifests_tsconfig_of(Manifests *manifests, const char *file)
{
    const Tsconfig *nearest = manifests->chosen ? tsconfig_at(manifests, manifests->chosen) : NULL;
    for (g_autofree char *dir = g_strdup(file); !nearest && path_climb(dir);) {
        g_autofree char *path = g_build_filename(dir, "tsconfig.json", NULL);
        nearest = tsconfig_at(manifests, path);
    }
    if (!nearest || nearest->references->len == 0)
        return nearest ? nearest : manifests->loose;
    const Tsconfig *found = covering(manifests, nearest, file, 0);
    return found ? found : nearest;
}
