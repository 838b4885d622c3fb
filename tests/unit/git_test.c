#include "support.h"

#include <malloc.h>
#include <unistd.h>

#include "base/path.h"
#include "git/repo.h"

/* Stands in for libc's, so that a test can be another user without being root. */
static gboolean is_stranger;
uid_t geteuid(void)
{
    return getuid() + is_stranger;
}

/* Runs a shell script in dir. */
static gboolean is_dirty(Git *git)
{
    g_auto(GStrv) files = repo_changed_files(git, NULL, NULL);
    return files && files[0];
}

static void sh(const Scratch *dir, const char *script)
{
    const char *argv[] = {"sh", "-ec", script, NULL};
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    int status = 0;
    assert_true(g_spawn_sync(dir, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                             &status, NULL));
    if (status != 0)
        fail_msg("%s: %s", script, err);
}

static Scratch *repository_new(void)
{
    Scratch *dir = scratch_new();
    sh(dir, "git init -qb main; mkdir src; touch src/a.ts src/b.ts src/c.ts;"
            "echo out/ > .gitignore; git add .; git commit -qm first");
    return dir;
}

static void add_submodule(const Scratch *dir)
{
    sh(dir, "git init -q lib; cd lib; echo made/ > .gitignore; touch x.ts y.ts; git add .;"
            "git commit -qm lib; cd ..; git submodule add -q ./lib lib;"
            "git submodule absorbgitdirs; git commit -qm submodule");
}

/* The changed files as seen from dir and joined by spaces, or else the error. It is interned. */
static const char *changes(const char *dir, const char *ref)
{
    g_autoptr(Git) git = repo_new(dir);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) files = repo_changed_files(git, ref, &error);
    if (!files)
        return g_intern_string(error->message);
    for (char **file = files; *file; file++) {
        g_autofree char *path = *file;
        *file = path_relative(path, dir);
    }
    g_autofree char *text = g_strjoinv(" ", files);
    return g_intern_string(text);
}

static void assert_branch(Git *git, const char *expected)
{
    g_autofree char *branch = repo_branch(git);
    assert_string_equal(branch, expected);
}

static void ignore_rules_are_read_as_they_change(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    g_autoptr(Git) git = repo_new(dir);
    assert_true(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_true(repo_ignores(git, scratch_path(dir, "out/deep/x.js"), FALSE));
    assert_false(repo_ignores(git, scratch_path(dir, "out"), FALSE));
    assert_false(repo_ignores(git, dir, TRUE));
    assert_false(repo_ignores(git, "/elsewhere/out", TRUE));

    sh(dir, "echo one > .gitignore; echo two > src/.gitignore; echo three > .git/info/exclude");
    assert_false(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_true(repo_ignores(git, scratch_path(dir, "one"), FALSE));
    assert_true(repo_ignores(git, scratch_path(dir, "src/two"), FALSE));
    assert_true(repo_ignores(git, scratch_path(dir, "three"), FALSE));
    sh(dir, "rm src/.gitignore");
    assert_false(repo_ignores(git, scratch_path(dir, "src/two"), FALSE));
}

static void rule_of_a_folder_above_can_be_taken_back(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "printf 'out/\\n*.log\\nshut/\\n!shut/a.ts\\n' > .gitignore;"
            "printf '!out/\\n!/kept.log\\n' > src/.gitignore; git add .; git commit -qm rules;"
            "mkdir -p out shut src/out/deep src/again/out; echo '**/o*' > src/again/.gitignore;"
            "touch out/a.ts shut/a.ts src/kept.log src/again/out/a.ts src/out/deep/a.ts "
            "src/out/kept.log");
    g_autoptr(Git) git = repo_new(dir);
    assert_false(repo_ignores(git, scratch_path(dir, "src/out"), TRUE));
    assert_false(repo_ignores(git, scratch_path(dir, "src/out/deep"), TRUE));
    assert_true(repo_ignores(git, scratch_path(dir, "src/out/kept.log"), FALSE));
    assert_true(repo_ignores(git, scratch_path(dir, "src/again/out"), TRUE));
    assert_true(repo_ignores(git, scratch_path(dir, "shut/a.ts"), FALSE));
    assert_true(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_string_equal(changes(dir, NULL), "src/again/.gitignore src/kept.log src/out/deep/a.ts");

    sh(dir, "echo made > .git/info/exclude; echo '!made' > .gitignore");
    assert_false(repo_ignores(git, scratch_path(dir, "made/deep"), TRUE));
}

static void tracked_files_are_not_ignored(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    g_autoptr(Git) git = repo_new(dir);
    assert_true(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    sh(dir, "mkdir out; touch out/kept.js out/made.js; git add -f out/kept.js");
    assert_false(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_false(repo_ignores(git, scratch_path(dir, "out/kept.js"), FALSE));
    assert_true(repo_ignores(git, scratch_path(dir, "out/made.js"), FALSE));
}

static void repository_that_ignores_the_project_hides_nothing(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    const char *test = scratch_write(dir, "out/project/a.test.ts", "");
    g_autoptr(Git) git = repo_new(scratch_path(dir, "out/project"));
    assert_false(repo_ignores(git, test, FALSE));
    assert_non_null(strstr(changes(scratch_path(dir, "out/project"), NULL), "ignores"));
}

static void changes_are_staged_unstaged_untracked_and_deleted(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    g_autoptr(Git) git = repo_new(dir);
    assert_false(is_dirty(git));
    sh(dir, "echo 1 > src/a.ts; git add .; echo 1 > src/b.ts; rm src/c.ts;"
            "mkdir -p new/deep out; touch 'new/deep/é x.ts' out/x.js");
    assert_string_equal(changes(dir, NULL), "new/deep/é x.ts src/a.ts src/b.ts src/c.ts");
    assert_true(is_dirty(git));
    sh(dir, "git add .; git commit -qm second");
    assert_false(is_dirty(git));
}

static void ref_is_compared_at_the_merge_base(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "git branch topic; echo 1 > src/a.ts; git commit -qam main; git checkout -q topic;"
            "git mv src/b.ts src/d.ts; git commit -qm topic; echo 1 > src/c.ts");
    assert_string_equal(changes(dir, "main"), "src/b.ts src/c.ts src/d.ts");
    assert_non_null(strstr(changes(dir, "mian"), "no branch, tag or commit named 'mian'"));
}

static void branch_follows_head_from_before_the_repository_exists(void **state)
{
    g_autoptr(Scratch) dir = scratch_new();
    g_autoptr(Git) git = repo_new(dir);
    assert_null(repo_branch(git));
    assert_false(repo_is_busy(git));
    assert_non_null(strstr(changes(dir, NULL), "is not in a git repository"));
    sh(dir, "git init -qb feature/x; touch a.ts");
    assert_branch(git, "feature/x");
    assert_string_equal(changes(dir, NULL), "a.ts");
    sh(dir, "git commit -qm first --allow-empty; git checkout -q --detach");
    g_autofree char *id = repo_branch(git);
    assert_true(g_regex_match_simple("^[0-9a-f]{7}$", id, 0, 0));
}

static void worktree_has_its_own_head_and_lock(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir,
       "git worktree add -qb side out/side; echo 1 > out/side/src/a.ts; touch .git/index.lock");
    g_autoptr(Git) git = repo_new(scratch_path(dir, "out/side"));
    assert_branch(git, "side");
    assert_string_equal(changes(scratch_path(dir, "out/side"), NULL), "src/a.ts");
    assert_false(repo_is_busy(git));
    sh(dir, "touch .git/worktrees/side/index.lock");
    assert_true(repo_is_busy(git));
    g_auto(GStrv) files = repo_state_files(git);
    const char *const *names = (const char *const *)files;
    assert_true(g_strv_contains(names, scratch_path(dir, ".git/worktrees/side/HEAD")));
    assert_true(g_strv_contains(names, scratch_path(dir, ".git/info/exclude")));
}

static void submodule_has_its_own_rules_and_changes(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    add_submodule(dir);
    g_autoptr(Git) git = repo_new(dir);
    assert_true(repo_ignores(git, scratch_path(dir, "lib/made"), TRUE));
    assert_false(repo_ignores(git, scratch_path(dir, "lib/out"), TRUE));
    assert_string_equal(changes(dir, NULL), "");
    sh(dir, "cd lib; echo 1 > x.ts; git commit -qam moved; touch z.ts");
    assert_string_equal(changes(dir, NULL), "lib/x.ts lib/z.ts");
}

static void untracked_repository_counts_file_by_file(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "git init -q inner; cd inner; touch x.ts; git add .; git commit -qm inner");
    assert_string_equal(changes(dir, NULL), "inner/x.ts");
}

static void project_reached_by_a_symlink_keeps_its_own_paths(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    g_autoptr(Scratch) links = scratch_new();
    const char *root = scratch_path(links, "project");
    assert_int_equal(symlink(scratch_path(dir, "src"), root), 0);
    sh(dir, "echo 1 > src/a.ts");
    g_autoptr(Git) git = repo_new(root);
    assert_true(repo_ignores(git, scratch_path(links, "project/out"), TRUE));
    assert_string_equal(changes(root, NULL), "a.ts");
}

static void unopenable_repository_gives_its_reason(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "git config extensions.future yes; git config core.repositoryFormatVersion 1");
    g_autoptr(Git) git = repo_new(dir);
    assert_false(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_null(repo_branch(git));
    assert_non_null(strstr(changes(dir, NULL), "extensions.future"));
    sh(dir, "git config --file .git/config --unset extensions.future");
    assert_branch(git, "main");
}

static void unreadable_index_gives_its_reason_and_keeps_the_rules(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "git update-index --split-index");
    g_autoptr(Git) git = repo_new(dir);
    assert_true(repo_ignores(git, scratch_path(dir, "out"), TRUE));
    assert_non_null(strstr(changes(dir, NULL), "cannot tell what changed"));
}

static void ask_everything(Git *git, const Scratch *dir)
{
    g_free(repo_branch(git));
    repo_ignores(git, scratch_path(dir, "lib/made"), TRUE);
    is_dirty(git);
}

static void assert_asking_costs_no_memory(const Scratch *dir)
{
    g_autoptr(Git) git = repo_new(dir);
    ask_everything(git, dir);
    size_t before = mallinfo2().uordblks;
    for (int i = 0; i < 50; i++)
        ask_everything(git, dir);
    assert_in_range(mallinfo2().uordblks, 0, before + 256 * 1024);
}

static void asking_again_costs_no_memory(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    add_submodule(dir);
    sh(dir, "git config core.repositoryFormatVersion 1");
    assert_asking_costs_no_memory(dir);
    sh(dir, "git config extensions.future yes");
    assert_asking_costs_no_memory(dir);
}

/* Whether another user can read the repository, with these lines under [safe] in their config. */
static gboolean stranger_reads(const Scratch *dir, const char *lines)
{
    g_autofree char *config = g_strconcat("[safe]\n", lines, "\n", NULL);
    g_autofree char *file = g_build_filename(g_getenv("XDG_CONFIG_HOME"), "git/config", NULL);
    assert_true(g_file_set_contents(file, config, -1, NULL));
    is_stranger = TRUE;
    const char *answer = changes(dir, NULL);
    is_stranger = FALSE;
    if (*answer)
        assert_non_null(strstr(answer, "belongs to another user"));
    return !*answer;
}

static void repository_of_another_user_is_read_only_if_listed_as_safe(void **state)
{
    g_autoptr(Scratch) dir = repository_new();
    sh(dir, "ln -s \"$PWD\" ~/link");
    g_autofree char *parent = g_path_get_dirname(dir);
    g_autofree char *exact = g_strdup_printf("directory = %s", dir);
    g_autofree char *only_parent = g_strdup_printf("directory = %s", parent);
    g_autofree char *below_parent = g_strdup_printf("directory = %s/*", parent);
    g_autofree char *below_itself = g_strdup_printf("directory = %s/*", dir);

    assert_false(stranger_reads(dir, ""));
    assert_true(stranger_reads(dir, exact));
    assert_true(stranger_reads(dir, "directory = *"));
    assert_true(stranger_reads(dir, "directory = /*"));
    assert_true(stranger_reads(dir, "directory = ~/link"));
    assert_true(stranger_reads(dir, below_parent));
    assert_false(stranger_reads(dir, only_parent));
    assert_false(stranger_reads(dir, below_itself));
    assert_false(stranger_reads(dir, "directory = *\ndirectory ="));
    assert_false(stranger_reads(dir, "directory = *\ndirectory"));
    assert_true(stranger_reads(dir, "directory\ndirectory = *\ndirectory = /nowhere"));

    sh(dir, "git config safe.directory '*'");
    assert_false(stranger_reads(dir, ""));
}

int main(void)
{
    g_autoptr(Scratch) home = scratch_new();
    scratch_write(home, ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    scratch_write(home, "git/config", "");
    g_setenv("HOME", home, TRUE);
    g_setenv("XDG_CONFIG_HOME", home, TRUE);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ignore_rules_are_read_as_they_change),
        cmocka_unit_test(rule_of_a_folder_above_can_be_taken_back),
        cmocka_unit_test(tracked_files_are_not_ignored),
        cmocka_unit_test(repository_that_ignores_the_project_hides_nothing),
        cmocka_unit_test(changes_are_staged_unstaged_untracked_and_deleted),
        cmocka_unit_test(ref_is_compared_at_the_merge_base),
        cmocka_unit_test(branch_follows_head_from_before_the_repository_exists),
        cmocka_unit_test(worktree_has_its_own_head_and_lock),
        cmocka_unit_test(submodule_has_its_own_rules_and_changes),
        cmocka_unit_test(untracked_repository_counts_file_by_file),
        cmocka_unit_test(project_reached_by_a_symlink_keeps_its_own_paths),
        cmocka_unit_test(unopenable_repository_gives_its_reason),
        cmocka_unit_test(unreadable_index_gives_its_reason_and_keeps_the_rules),
        cmocka_unit_test(asking_again_costs_no_memory),
        cmocka_unit_test(repository_of_another_user_is_read_only_if_listed_as_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
