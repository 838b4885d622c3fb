#include "project_support.h"

static void git_init(void)
{
    int status = -1;
    assert_true(g_spawn_command_line_sync("git init -q", NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
}

static void usual_names_come_first_then_the_test_folder(void **state)
{
    touch("test/a.js test/deep/b.mts test/data.json test/types.d.ts src/c.ts");
    assert_finds("", "test/a.js test/deep/b.mts");
    touch("src/c.test.tsx é.spec.cjs .#c.test.ts c.test.ts.snap c.test.d.ts");
    assert_finds("", "src/c.test.tsx é.spec.cjs");
}

static void output_and_ignored_folders_are_entered_only_by_name(void **state)
{
    git_init();
    put(".gitignore", "made/\n");
    touch("a.test.js made/b.test.js made/in/c.test.js p/dist/d.test.js common/temp/e.test.js "
          "node_modules/x/f.test.js .hidden/g.test.js");
    assert_finds("", "a.test.js");
    assert_finds("'**/*.js'", "a.test.js");
    assert_finds("made", "made/b.test.js made/in/c.test.js");
    assert_finds("'*/dist/*.js' '**/node_modules/**'", "p/dist/d.test.js");

    g_auto(Opened) opened = open_project("--spec '*/dist/*.js'");
    assert_list((char **)project_named_folders(opened.project), "~/p/dist");
}

static void links_to_files_count_but_wildcards_do_not_follow_links_to_folders(void **state)
{
    touch("real/a.test.js");
    assert_int_equal(symlink(".", "loop") | symlink("real/a.test.js", "b.test.js"), 0);
    assert_int_equal(symlink("gone", "c.test.js") | symlink("real", "alias"), 0);
    assert_finds("", "b.test.js real/a.test.js");
    assert_finds("'alias/*'", "alias/a.test.js");
}

static void pattern_is_a_file_a_folder_a_glob_or_a_substring(void **state)
{
    touch("src/cart.test.ts src/cart.ts src/[id].test.ts src/i.test.ts lib/x.test.ts bin/go.ts");
    assert_finds("bin/go.ts", "bin/go.ts");
    assert_finds("'src/[id].test.ts'", "src/[id].test.ts");
    assert_finds("lib/", "lib/x.test.ts");
    assert_finds("bin", "");
    assert_finds("'src/c*'", "src/cart.test.ts src/cart.ts");
    assert_finds("cart lib cart.test", "lib/x.test.ts src/cart.test.ts");
    assert_finds("perch-unit", "");
}

static void file_and_line_gives_lines_unless_the_whole_file_is_selected(void **state)
{
    touch("a.test.js b.test.js");
    g_auto(Opened) opened = open_project("a.test.js:3 ./a.test.js:12:5 b.test.js:1 b.te");
    const TestFile *a = opened.files->pdata[0], *b = opened.files->pdata[1];
    assert_int_equal(a->lines->len, 2);
    assert_int_equal(g_array_index(a->lines, guint, 1), 12);
    assert_null(b->lines);
    assert_finds("none.js:3", "");
}

static void recursive_and_extension_give_folders_mochas_meaning(void **state)
{
    touch("qa/a.test.js qa/b.js qa/in/c.js qa/in/d.ts test/e.js test/in/f.js");
    assert_finds("qa", "qa/a.test.js");
    assert_finds("qa --recursive", "qa/a.test.js qa/b.js qa/in/c.js qa/in/d.ts");
    assert_finds("qa --recursive --extension .ts", "qa/in/d.ts");
    assert_finds("--extension js", "test/e.js");
}

static void pattern_that_finds_nothing_is_named(void **state)
{
    touch("a.test.js");
    g_auto(Opened) good = open_project("a.test.js");
    g_auto(Opened) bad = open_project("a.test.js b.test.js");
    assert_null(project_unmatched_pattern(good.project));
    assert_string_equal(project_unmatched_pattern(bad.project), "b.test.js");
    assert_true(project_may_be_test(bad.project, scratch_path(dir, "b.test.js")));
}

static void only_tests_under_the_working_directory_are_shown(void **state)
{
    touch("a/a.test.js b/b.test.js test/helper.js");
    assert_int_equal(chdir("a"), 0);
    assert_finds("", "a/a.test.js");
    assert_finds("../b", "b/b.test.js");
    assert_int_equal(chdir("../test"), 0);
    assert_finds("", "");
}

static void spec_replaces_the_projects_search_and_ignore_narrows_any(void **state)
{
    touch("a.test.js checks/b.js checks/old/c.js unit/d.test.js unit/helper.js e.coffee");
    put_json(".perchrc", "{'spec': ['checks', 'unit', '*.coffee'], 'ignore': 'checks/old'}");
    assert_finds("", "checks/b.js e.coffee unit/d.test.js");
    assert_finds("--exclude '**/b.js' checks/b.js a.test.js", "a.test.js");

    g_auto(Opened) opened = open_project("--spec 'typo/*.js'");
    assert_list((char **)project_warnings(opened.project),
                "the spec \"typo/*.js\" matches no test file");
}

static void mocha_decides_where_it_is_used(void **state)
{
    touch("test/a.js test/b.ts test/setup.js test/deep/c.js test/deep/d.ts src/e.test.js");
    put_json("package.json", "{'scripts': {'test': 'mocha -r test/setup'}}");
    assert_finds("", "test/a.js");
    assert_finds("test/deep", "test/deep/c.js test/deep/d.ts");
    put_json(".mocharc.json", "{'recursive': true, 'extension': 'ts,cjs', 'ignore': '**/b.*'}");
    assert_finds("", "test/deep/d.ts");
    put_json(".mocharc.json", "{'spec': ['test/a', 'src/*.js', 'test/deep']}");
    assert_finds("", "src/e.test.js test/a.js test/deep/c.js");
}

static void mocharc_alone_hides_no_usual_test(void **state)
{
    touch("test/a.js src/b.test.ts");
    put_json(".mocharc.json", "{'timeout': 50}");
    assert_finds("", "src/b.test.ts test/a.js");
}

static void each_member_of_a_workspace_runs_in_its_own_way(void **state)
{
    put_json("package.json", "{'workspaces': ['p/*'], 'scripts': {'test': 'turbo run test'}}");
    put_json("p/a/package.json", "{'name': '@s/a', 'mocha': {'spec': 'qa/*.js', 'ui': 'tdd'}}");
    put("p/build/package.json", "{}");
    touch("p/a/qa/x.js p/a/stray.test.js p/build/test/y.js");
    assert_finds("", "p/a/qa/x.js p/build/test/y.js");

    g_auto(Opened) opened = open_project("p/a/stray.test.js p/build");
    const RunnerSettings *a = settings_of(&opened, "p/a/stray.test.js");
    assert_string_equal(a->package, "@s/a");
    assert_string_equal(a->dir, scratch_path(dir, "p/a"));
    assert_string_equal(a->ui, "tdd");
    assert_string_equal(settings_of(&opened, "p/build/test/y.js")->package, "p/build");
}

static void root_spec_runs_members_that_say_nothing(void **state)
{
    put_json("package.json", "{'workspaces': ['p/*'], 'mocha': {'spec': 'p/*/qa/*.js'}}");
    put("p/a/package.json", "{}");
    put_json("p/b/package.json", "{'scripts': {'test': 'mocha qa'}}");
    touch("p/a/qa/x.js p/b/qa/y.js");
    g_auto(Opened) opened = open_project("");
    assert_string_equal(settings_of(&opened, "p/a/qa/x.js")->dir, dir);
    assert_string_equal(settings_of(&opened, "p/b/qa/y.js")->dir, scratch_path(dir, "p/b"));
}

static void may_be_test_agrees_with_the_walk_on_random_trees(void **state)
{
    static const char *const folders[] = {"", "test/", "dist/", "made/", ".x/", "node_modules/"};
    static const char *const names[] = {"a.test.ts", "b.js", "c.d.ts", "d.json"};
    static const char *const lines[] = {
        "", "dist", "a.te", "'**/made/*'", "--spec test", "--ignore '**/test'"};
    git_init();
    put(".gitignore", "made/\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < 80; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (gint32 depth = g_rand_int_range(random, 0, 4); depth > 0; depth--)
            g_string_append(name, folders[g_rand_int_range(random, 0, G_N_ELEMENTS(folders))]);
        g_string_append(name, names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))]);
        g_hash_table_add(paths, (gpointer)scratch_write(dir, name->str, ""));
    }

    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(paths, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_auto(Opened) opened = open_project(lines[i]);
        guint count = 0;
        for (const char **path = all; *path; path++)
            count += project_may_be_test(opened.project, *path);
        assert_true(count > 0);
        assert_int_equal(count, opened.files->len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(usual_names_come_first_then_the_test_folder),
        project_test(output_and_ignored_folders_are_entered_only_by_name),
        project_test(links_to_files_count_but_wildcards_do_not_follow_links_to_folders),
        project_test(pattern_is_a_file_a_folder_a_glob_or_a_substring),
        project_test(file_and_line_gives_lines_unless_the_whole_file_is_selected),
        project_test(recursive_and_extension_give_folders_mochas_meaning),
        project_test(pattern_that_finds_nothing_is_named),
        project_test(only_tests_under_the_working_directory_are_shown),
        project_test(spec_replaces_the_projects_search_and_ignore_narrows_any),
        project_test(mocha_decides_where_it_is_used),
        project_test(mocharc_alone_hides_no_usual_test),
        project_test(each_member_of_a_workspace_runs_in_its_own_way),
        project_test(root_spec_runs_members_that_say_nothing),
        project_test(may_be_test_agrees_with_the_walk_on_random_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
