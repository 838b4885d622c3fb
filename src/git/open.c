#include "git/open.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"
#include "git/trust.h"

/* libgit2 1.5 leaks 20 KB for each line of config whenever it opens a repository of format 1, or
 * tries to. So repositories stay open, and failures are remembered. */
struct RepoCache {
    GHashTable *attempts; /* the top of a work tree to Attempt */
};

typedef struct {
    git_repository *repository;
    GError *failure;
    gint64 setup_stamp;
} Attempt;

#ifdef __SANITIZE_ADDRESS__
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libpcre2";
}
#endif

gboolean work_tree_is_at(const char *dir)
{
    g_autofree char *dot_git = g_build_filename(dir, ".git", NULL);
    g_autofree char *head = g_build_filename(dot_git, "HEAD", NULL);
    return g_file_test(dot_git, G_FILE_TEST_IS_REGULAR) || access(head, F_OK) == 0;
}

char *work_tree_around(const char *dir)
{
    if (work_tree_is_at(dir))
        return g_strdup(dir);
    g_autofree char *parent = g_path_get_dirname(dir);
    return g_str_equal(parent, dir) ? NULL : work_tree_around(parent);
}

char *work_tree_git_dir(const char *top)
{
    static const char prefix[] = "gitdir:";

    g_autofree char *dot_git = g_build_filename(top, ".git", NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(dot_git, &text, NULL, NULL) && g_str_has_prefix(text, prefix))
        return g_canonicalize_filename(g_strstrip(text + strlen(prefix)), top);
    return g_steal_pointer(&dot_git);
}

/* A libgit2 that is built on mbedTLS parses every certificate of the system as it starts, which
 * takes 5 ms and is of use only for remotes. perch contacts none, so CMakeLists.txt links this in
 * place of mbedtls_x509_crt_parse_file. */
int git_trust_no_certificates(void *chain, const char *path)
{
    return 0;
}

static gpointer start_libgit2(gpointer unused)
{
    /* Neither changes how the files and commits that are present are read. */
    static const char *const harmless[] = {"worktreeconfig", "partialclone"};

    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, harmless, G_N_ELEMENTS(harmless));
    /* work_tree_is_trusted checks this instead. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    return NULL;
}

void work_tree_start_library(void)
{
    static GOnce started = G_ONCE_INIT;
    g_once(&started, start_libgit2, NULL);
}

const char *work_tree_failure(void)
{
    const git_error *failure = git_error_last();
    return failure ? failure->message : "no reason given";
}

static git_repository *open_repository(const char *top, GError **error)
{
    work_tree_start_library();

    g_autofree char *git_dir = work_tree_git_dir(top);
    git_repository *repository = NULL;
    if (!work_tree_is_trusted(top, git_dir))
        perch_fail(error, PERCH_ERROR_TOOL,
                   "The git repository at %s belongs to another user.\n"
                   "If you trust it, add that path to git's global safe.directory setting.",
                   top);
    else if (git_repository_open_ext(&repository, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0)
        perch_fail(error, PERCH_ERROR_TOOL,
                   "libgit2 cannot open the git repository at %s: %s.\n"
                   "Name the changed files with --related instead.",
                   top, work_tree_failure());
    return repository;
}

static void attempt_free(gpointer data)
{
    Attempt *attempt = data;
    git_repository_free(attempt->repository);
    g_clear_error(&attempt->failure);
    g_free(attempt);
}

RepoCache *repo_cache_new(void)
{
    RepoCache *cache = g_new(RepoCache, 1);
    cache->attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, attempt_free);
    return cache;
}

void repo_cache_free(RepoCache *cache)
{
    g_hash_table_unref(cache->attempts);
    g_free(cache);
}

/* Changes with the config, and with the objects folder's arrival, which ends `git init`. */
static gint64 setup_stamp(const char *top)
{
    g_autofree char *git_dir = work_tree_git_dir(top);
    g_autofree char *config = g_build_filename(git_dir, "config", NULL);
    g_autofree char *objects = g_build_filename(git_dir, "objects", NULL);
    struct stat status = {0};
    stat(config, &status);
    return os_changed_ns(&status) + status.st_size + access(objects, F_OK);
}

git_repository *repo_cache_open(RepoCache *cache, const char *top, GError **error)
{
    Attempt *attempt = g_hash_table_lookup(cache->attempts, top);
    if (!attempt || (attempt->failure && attempt->setup_stamp != setup_stamp(top))) {
        attempt = g_new0(Attempt, 1);
        attempt->setup_stamp = setup_stamp(top);
        attempt->repository = open_repository(top, &attempt->failure);
        g_hash_table_insert(cache->attempts, g_strdup(top), attempt);
    }
    if (attempt->failure)
        g_propagate_error(error, g_error_copy(attempt->failure));
    return attempt->repository;
}
