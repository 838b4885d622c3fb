#include "project_support.h"

#include "base/error.h"
#include "project/imported_runner.h"

#define FOR_NODE "import test from 'node:test';"
#define FOR_VITEST "import { it } from 'vitest';"

static void install(void)
{
    touch("node_modules/vitest/package.json node_modules/jest/package.json");
}

static const RunnerSettings *foreign_at(const Opened *opened, guint index)
{
    if (opened->error)
        fail_msg("%s", opened->error->message);
    assert_true(index < project_foreign(opened->project)->len);
    return project_foreign(opened->project)->pdata[index];
}

/* Answers for a foreign runner, and searches again. */
static void answer(Opened *opened, guint index, const char *listed)
{
    g_autofree char *text = g_strdelimit(g_strdup(listed), "'", '"');
    g_autoptr(cJSON) message = cJSON_Parse(text);
    project_take_list(opened->project, foreign_at(opened, index), message);
    g_ptr_array_unref(opened->files);
    opened->files = project_find_tests(opened->project);
}

/* Each file as path:label, with @project if it has one and ! if it is refused. */
static void assert_runs(const Opened *opened, const char *expected)
{
    if (opened->error)
        fail_msg("%s", opened->error->message);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < opened->files->len; i++) {
        const TestFile *file = opened->files->pdata[i];
        const RunnerSettings *settings = file->settings;
        g_autofree char *name = path_relative(file->path, dir);
        g_ptr_array_add(rows, g_strconcat(name, ":", settings->label, *settings->project ? "@" : "",
                                          settings->project, settings->refusal ? "!" : "", NULL));
    }
    assert_list((char **)rows->pdata, expected);
}

static void only_a_real_import_of_test_functions_counts(void **state)
{
    static const struct {
        const char *text;
        Tool tool;
    } cases[] = {
        {"\xEF\xBB\xBF'use strict'\r\nconst { test } = require('node:test')", TOOL_NODE},
        {"import {\n  mock, // spies\n  it,\n} from \"node:test\"", TOOL_NODE},
        {"const t = await import(`node:test`)", TOOL_NODE},
        {"import { mock } from 'node:test'; import{it}from'vitest'", TOOL_VITEST},
        {"/* it's */ import { jest } from '@jest/globals'", TOOL_JEST},
        {"const { mock: m } = require('node:test')", TOOL_NONE},
        {"import type { Mock } from 'vitest'; import { type A } from 'node:test'", TOOL_NONE},
        {"// import test from 'node:test'\n/* from 'vitest' */", TOOL_NONE},
        {"write(`import test from 'node:test'`); it('vitest')", TOOL_NONE},
        {"import x from 'vitest-mock'; import 'node:test/reporters'; '\\", TOOL_NONE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (imports_of_text(cases[i].text) != cases[i].tool)
            fail_msg("misread: %s", cases[i].text);
    }
}

static void imports_choose_among_runners_unless_one_is_forced(void **state)
{
    put("a.test.ts", "");
    put("b.test.ts", FOR_NODE);
    put("c.test.ts", FOR_VITEST);
    g_auto(Opened) bare = open_project("");
    assert_runs(&bare, "a.test.ts:builtin b.test.ts:node c.test.ts:vitest!");

    install();
    g_auto(Opened) opened = open_project("");
    g_auto(Opened) forced = open_project("--runner node");
    assert_runs(&opened, "a.test.ts:builtin b.test.ts:node c.test.ts:vitest");
    assert_runs(&forced, "a.test.ts:node b.test.ts:node c.test.ts:node");
    assert_int_equal(settings_of(&opened, "b.test.ts")->timeout_ms, -1);

    put("a.test.ts", FOR_NODE);
    put("b.test.ts", FOR_NODE "// edited");
    assert_true(project_runner_changed(opened.project, scratch_path(dir, "a.test.ts")));
    assert_false(project_runner_changed(opened.project, scratch_path(dir, "b.test.ts")));
}

static void node_test_script_gives_its_flags_and_files(void **state)
{
    touch("test/a.js test/in/b.test.js lib/c_test.js lib/test-d.mjs lib/contest.js set.ts");
    put_json("package.json", "{'scripts': {'test': 'node --test'}}");
    assert_finds("", "lib/c_test.js lib/test-d.mjs test/a.js test/in/b.test.js");

    put_json("package.json",
             "{'scripts': {'test': 'node --import tsx --import ./set.ts -C dev --test "
             "--test-concurrency 1 --test-reporter dot --test-only --test-timeout=50 "
             "$(find test lib -type f -name \\\"*.test.js\\\")'}}");
    g_auto(Opened) opened = open_project("");
    assert_runs(&opened, "test/in/b.test.js:node");
    const RunnerSettings *settings = settings_of(&opened, "test/in/b.test.js");
    assert_list(settings->require, "tsx ~/set.ts");
    assert_list(settings->node_args, "--conditions=dev --test-only");
    assert_true(settings->serial && !settings->retry_alone && settings->timeout_ms == 50);
}

static void scripts_and_configs_name_foreign_runners(void **state)
{
    static const char *const cases[][4] = {
        {"{'scripts': {'test': 'vitest run --coverage --project run'}}", "x", "vitest",
         "run --coverage --project run -x"},
        {"{'scripts': {'test': 'jest --ci --watchAll=false -w 2'}}", "vitest.config.ts", "jest",
         "--ci --watchAll=false -w 2 -x"},
        {"{'scripts': {'test': 'perch run'}}", "vitest.config.mts", "vitest", "-x"},
        {"{'devDependencies': {'vitest': '4'}}", "vite.config.js", "vitest", "-x"},
        {"{'jest': {}}", "x", "jest", "-x"},
        {"{'devDependencies': {'jest': '30'}}", "vite.config.js", "jest", "-x"},
    };
    install();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_json("package.json", cases[i][0]);
        touch(cases[i][1]);
        g_auto(Opened) opened = open_project("--runner-arg -x");
        assert_string_equal(foreign_at(&opened, 0)->runner, cases[i][2]);
        assert_int_equal(project_foreign(opened.project)->len, 1);
        assert_list(foreign_at(&opened, 0)->args, cases[i][3]);
        assert_int_equal(unlink(cases[i][1]), 0);
    }
}

static void foreign_runner_keeps_its_loaders_and_must_be_installed(void **state)
{
    put_json("package.json", "{'scripts': {'test': 'NODE_OPTIONS=--import=tsx node --expose-gc "
                             "node_modules/jest/bin/jest.js'}}");
    g_auto(Opened) missing = open_project("");
    assert_true(g_error_matches(missing.error, PERCH_ERROR, PERCH_ERROR_TOOL));

    install();
    g_auto(Opened) opened = open_project("");
    assert_variables(foreign_at(&opened, 0), "NODE_OPTIONS=--import=tsx");
    assert_list(foreign_at(&opened, 0)->node_args, "--expose-gc");
}

static void options_become_a_runners_flags_or_a_warning(void **state)
{
    install();
    put_json("package.json", "{'scripts': {'test': 'vitest --retry 5 && jest --seed=1'}}");
    g_auto(Opened) opened = open_project("--retries 2 --shuffle=9 --forbid-only --trace");
    assert_list(foreign_at(&opened, 0)->args,
                "--sequence.shuffle.tests --sequence.seed=9 --retry=2 --allowOnly=false");
    assert_list(foreign_at(&opened, 1)->args, "--randomize --seed=9");
    answer(&opened, 1, "{'files': [{'path': 'a.js'}]}");
    assert_list((char **)project_warnings(opened.project),
                "--trace: \"trace\" does not apply to the files of the vitest runner "
                "--trace: \"trace\" does not apply to the files of the jest runner");
}

#define LISTED                                                                           \
    "{'files': [{'path': 'a.ts', 'project': 'web'}, {'path': 'a.ts', 'project': 'api'}," \
    " {'path': 'b.ts', 'serial': true}, {'path': 'old/c.ts'}, {'path': 'n.ts'}]}"

static void list_gives_a_file_for_each_project_and_patterns_narrow_it(void **state)
{
    install();
    touch("vitest.config.js a.ts b.ts old/c.ts unlisted.test.ts");
    put("n.ts", FOR_NODE);
    g_auto(Opened) opened = open_project("--ignore old");
    answer(&opened, 0, LISTED);
    assert_runs(&opened, "a.ts:vitest@api a.ts:vitest@web b.ts:vitest n.ts:node");
    assert_true(project_may_be_test(opened.project, scratch_path(dir, "new.tsx")));
    assert_false(project_may_be_test(opened.project, scratch_path(dir, "notes.md")));

    const RunnerSettings *before = settings_of(&opened, "b.ts");
    answer(&opened, 0, LISTED);
    assert_ptr_equal(settings_of(&opened, "b.ts"), before);
    assert_true(before->serial);

    g_auto(Opened) narrowed = open_project("b.ts old unlisted.test.ts");
    answer(&narrowed, 0, LISTED);
    assert_runs(&narrowed, "b.ts:vitest old/c.ts:vitest");
    assert_string_equal(project_unmatched_pattern(narrowed.project), "unlisted.test.ts");
}

static void runner_with_no_list_is_a_failing_config_file(void **state)
{
    install();
    touch("jest.config.js");
    g_auto(Opened) opened = open_project("some-pattern");
    assert_runs(&opened, "jest.config.js:jest!");
    answer(&opened, 0, "{'error': {'message': 'bad preset'}}");
    assert_holds(settings_of(&opened, "jest.config.js")->refusal, "bad preset");
    answer(&opened, 0, "{'files': []}");
    assert_runs(&opened, "");
}

static void put_workspace(const char *root_script)
{
    g_autofree char *root =
        g_strdup_printf("{'workspaces': ['p/*'], 'scripts': {'test': '%s'}}", root_script);
    install();
    put_json("package.json", root);
    put_json("p/j/package.json", "{'scripts': {'test': 'jest'}}");
    put_json("p/m/package.json", "{'scripts': {'test': 'mocha'}}");
    put_json("p/v/package.json", "{'scripts': {'test': 'vitest'}}");
    touch("p/m/test/m.js");
}

static void only_runners_that_can_hold_wanted_tests_are_asked(void **state)
{
    put_workspace("turbo run test");
    g_auto(Opened) all = open_project("");
    answer(&all, 0, "{'files': [{'path': 'j.js'}]}");
    answer(&all, 1, "{'files': [{'path': 'v.js'}]}");
    assert_runs(&all, "p/j/j.js:jest p/m/test/m.js:builtin p/v/v.js:vitest");

    g_auto(Opened) one = open_project("'p/v/**'");
    g_auto(Opened) none = open_project("p/m/test/m.js");
    assert_string_equal(foreign_at(&one, 0)->runner, "vitest");
    assert_runs(&none, "p/m/test/m.js:builtin");
}

static void root_with_projects_is_asked_once_but_not_from_within_a_member(void **state)
{
    put_workspace("vitest");
    put("vitest.config.js", "export default { test: { projects: ['p/v'] } }");
    g_auto(Opened) scripted = open_project("");
    assert_int_equal(project_foreign(scripted.project)->len, 1);

    put_workspace("perch");
    g_auto(Opened) root = open_project("");
    assert_int_equal(project_foreign(root.project)->len, 2);
    assert_string_equal(foreign_at(&root, 1)->dir, dir);
    answer(&root, 1, "{'files': []}");
    assert_holds(project_warnings(root.project)[0], "lists no test of p/v");

    assert_int_equal(chdir("p/v"), 0);
    g_auto(Opened) member = open_project("");
    assert_int_equal(project_foreign(member.project)->len, 1);
    assert_string_equal(foreign_at(&member, 0)->dir, scratch_path(dir, "p/v"));
}

static void custom_runner_takes_files_of_any_kind_first(void **state)
{
    touch("a.test.js t/b.sh t/c.test.js");
    put_json(".perchrc", "{'runners': {'shell': {'files': 't/*', 'command': 'run {file} -v',"
                         " 'triggers': 'lib', 'cwd': 't'}}}");
    g_auto(Opened) opened = open_project("");
    assert_runs(&opened, "a.test.js:builtin t/b.sh:shell t/c.test.js:shell");
    const RunnerSettings *settings = settings_of(&opened, "t/b.sh");
    assert_string_equal(settings->runner, "command");
    assert_string_equal(settings->dir, scratch_path(dir, "t"));
    assert_list(settings->args, "sh -c run \"$PERCH_FILE\" -v");
    assert_int_equal(settings->speech, SPEECH_TAP);

    const Trigger *trigger = opened.config->triggers->pdata[0];
    assert_true(glob_matches(trigger->files, scratch_path(dir, "lib/x.c")));
    assert_true(glob_list_matches(trigger->tests, scratch_path(dir, "t/b.sh")));
    assert_finds("b.s", "t/b.sh");
    assert_finds("--runner shell", "t/b.sh t/c.test.js");
}

static void wrong_runner_settings_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"{'runner': 'vitset'}", "Did you mean \"vitest\"?"},
        {"{'runners': {'a': {'files': 'x'}}}", "needs files and a command"},
        {"{'runners': {'a': {'comand': 'x'}}}", "Did you mean \"command\"?"},
        {"{'runners': {'a': {'protocol': 'xml'}}}", "\"tap\" or \"perch\""},
        {"{'runners': {'jest': {}}}", "one of perch's own"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_json(".perchrc", cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_null(try_load("", &error));
        assert_holds(error->message, ".perchrc:1");
        assert_holds(error->message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_real_import_of_test_functions_counts),
        project_test(imports_choose_among_runners_unless_one_is_forced),
        project_test(node_test_script_gives_its_flags_and_files),
        project_test(scripts_and_configs_name_foreign_runners),
        project_test(foreign_runner_keeps_its_loaders_and_must_be_installed),
        project_test(list_gives_a_file_for_each_project_and_patterns_narrow_it),
        project_test(options_become_a_runners_flags_or_a_warning),
        project_test(runner_with_no_list_is_a_failing_config_file),
        project_test(only_runners_that_can_hold_wanted_tests_are_asked),
        project_test(root_with_projects_is_asked_once_but_not_from_within_a_member),
        project_test(custom_runner_takes_files_of_any_kind_first),
        project_test(wrong_runner_settings_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
