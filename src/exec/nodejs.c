#include "exec/nodejs.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/sealed.h"

enum {
    OLDEST_MAJOR = 20,
    OLDEST_MINOR = 19
};

#define ADVICE "Install Node 20.19 or later (https://nodejs.org), and put it on PATH."

static const SealedFormat version_format = {1, "s"};

/* Where the cache has the version of the program at path. NULL for a version manager's shim, which
 * may start another Node tomorrow. */
static char *version_entry(const char *path, const char *cache_dir)
{
    g_autofree char *real = path_real(path);
    g_autoptr(GMappedFile) file = g_mapped_file_new(real, FALSE, NULL);
    struct stat info;
    if (!g_str_has_suffix(real, "/node") || !file || stat(real, &info) != 0 ||
        g_mapped_file_get_length(file) < SELFMAG ||
        memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) != 0)
        return NULL;
    Hash key = hash_join(hash_text(real), hash_bytes(&info.st_ctim, sizeof info.st_ctim));
    return g_build_filename(cache_dir, "latest", hash_hex(hash_join_int(key, info.st_size)).text,
                            NULL);
}

static char *ask_version(char *path, const char *cache_dir)
{
    g_autofree char *entry = version_entry(path, cache_dir);
    g_autoptr(GVariant) known = entry ? sealed_read(entry, &version_format, NULL) : NULL;
    if (known)
        return g_variant_dup_string(known, NULL);

    char *argv[] = {path, "--version", NULL};
    GSpawnFlags flags = G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autofree char *version = NULL;
    if (!g_spawn_sync(NULL, argv, NULL, flags, NULL, NULL, &version, NULL, NULL, NULL) ||
        *g_strstrip(version) != 'v' || !g_str_is_ascii(version))
        return NULL;
    if (entry)
        sealed_write(entry, &version_format, g_variant_new_string(version));
    return g_steal_pointer(&version);
}

static gboolean read_version(NodeJs *node, const char *cache_dir)
{
    node->version = ask_version(node->path, cache_dir);
    if (!node->version)
        return FALSE;
    char *rest = NULL;
    node->major = (guint)g_ascii_strtoull(node->version + 1, &rest, 10);
    node->minor = *rest == '.' ? (guint)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    return TRUE;
}

NodeJs *nodejs_find(const char *cache_dir, GError **error)
{
    g_autoptr(NodeJs) node = g_new0(NodeJs, 1);
    node->path = g_find_program_in_path("node");
    if (!node->path)
        perch_fail(error, PERCH_ERROR_TOOL, "Node was not found on PATH.\n" ADVICE);
    else if (!read_version(node, cache_dir))
        perch_fail(error, PERCH_ERROR_TOOL, "%s does not run as Node.\n" ADVICE, node->path);
    else if (!nodejs_is_at_least(node, OLDEST_MAJOR, OLDEST_MINOR))
        perch_fail(error, PERCH_ERROR_TOOL, "Node %s is too old.\n" ADVICE, node->version);
    else
        return g_steal_pointer(&node);
    return NULL;
}

NodeJs *nodejs_copy(const NodeJs *node)
{
    NodeJs copy = {g_strdup(node->path), g_strdup(node->version), node->major, node->minor};
    return g_memdup2(&copy, sizeof copy);
}

void nodejs_free(NodeJs *node)
{
    g_free(node->path);
    g_free(node->version);
    g_free(node);
}

gboolean nodejs_is_at_least(const NodeJs *node, guint major, guint minor)
{
    return node->major > major || (node->major == major && node->minor >= minor);
}
