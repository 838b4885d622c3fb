#include "exec/nodejs.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#include "base/ask.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sealed.h"

enum {
    OLDEST_MAJOR = 20,
    OLDEST_MINOR = 19,

    /* A version manager may first download the Node that the project names. */
    VERSION_DEADLINE_S = 120,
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
    Hash key = hash_join_int(hash_text(real), os_changed_ns(&info));
    return g_build_filename(cache_dir, "latest", hash_hex(hash_join_int(key, info.st_size)).text,
                            NULL);
}

static char *ask_version(char *path, const char *cache_dir, GError **error)
{
    g_autofree char *entry = version_entry(path, cache_dir);
    g_autoptr(GVariant) known = entry ? sealed_read(entry, &version_format, NULL) : NULL;
    if (known)
        return g_variant_dup_string(known, NULL);

    const Question question = {(char *[]){path, "--version", NULL}, ".",
                               .what = "Node to give its version",
                               .deadline_s = VERSION_DEADLINE_S};
    g_auto(Answer) answer = {0};
    if (!ask_program(&question, &answer, error))
        return NULL;
    g_autofree char *version = g_strstrip(g_steal_pointer(&answer.out));
    if (*version != 'v' || !g_str_is_ascii(version)) {
        perch_fail(error, PERCH_ERROR_TOOL, "%s does not run as Node.\n" ADVICE, path);
        return NULL;
    }
    if (entry)
        sealed_write(entry, &version_format, g_variant_new_string(version));
    return g_steal_pointer(&version);
}

static gboolean read_version(NodeJs *node, const char *cache_dir, GError **error)
{
    node->version = ask_version(node->path, cache_dir, error);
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
    else if (!read_version(node, cache_dir, error))
        return NULL;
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
