#include "project_support.h"

#define TEST_FILE "test/a.test.js"

/* Writes package.json with this test script, beside a few for it to call. */
static void put_script(const char *script)
{
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    cJSON *scripts = cJSON_AddObjectToObject(manifest, "scripts");
    json_add_string(scripts, "test", script);
    json_add_string(scripts, "lint", "some-linter .");
    json_add_string(scripts, "test:unit", "B=2 mocha");
    g_autofree char *text = json_print(manifest);
    put("package.json", text);
    touch(TEST_FILE);
}

static void mocharc_reads_alike_in_every_language(void **state)
{
    static const char *const files[][2] = {
        {".mocharc.json", "{'ui': 'tdd', 'timeout': '3s', 'nodeOption': ['expose-gc']}"},
        {".mocharc.jsonc", "// c\n{'ui': 'tdd', 'timeout': 3000, 'expose-gc': true,}"},
        {".mocharc.yml", "ui: tdd\ntimeout: 3000\nnode-option:\n  - expose-gc\n"},
        {".mocharc.yaml", "{u: tdd, t: 3s, n: expose-gc}"},
        {".mocharc.js", "module.exports = {ui: 'tdd', timeout: 3e3, exposeGc: true}"},
        {".mocharc.mjs", "export default {ui: 'tdd', timeout: 3e3, exposeGc: true}"},
        {"package.json", "{'mocha': {'ui': 'tdd', 'timeout': 3000, 'expose-gc': true}}"},
    };
    touch(TEST_FILE);
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        put_json(files[i][0], files[i][1]);
        g_auto(Opened) opened = open_project("");
        const RunnerSettings *settings = settings_of(&opened, TEST_FILE);
        assert_string_equal(settings->ui, "tdd");
        assert_int_equal(settings->timeout_ms, 3000);
        assert_list(settings->node_args, "--expose-gc");
        assert_holds(settings->why, files[i][0]);
        assert_true(
            g_strv_contains(project_sources(opened.project), scratch_path(dir, files[i][0])));
        assert_int_equal(unlink(files[i][0]), 0);
    }
}

static void perch_wins_over_the_script_which_wins_over_mocharc(void **state)
{
    put_script("A=script B=script mocha -t 1 -t 2 --parallel -r one");
    put_json(".mocharc.json", "{'timeout': 3, 'ui': 'tdd', 'require': 'two', 'file': 'set.js'}");
    g_auto(Opened) own = open_project("");
    assert_int_equal(settings_of(&own, TEST_FILE)->timeout_ms, 2);
    assert_string_equal(settings_of(&own, TEST_FILE)->ui, "tdd");
    assert_false(settings_of(&own, TEST_FILE)->retry_alone);

    put_json(".perchrc", "{'env': {'B': 'perch'}}");
    g_auto(Opened) opened = open_project("-t 2000 --ui bdd -r two -r three");
    const RunnerSettings *settings = settings_of(&opened, TEST_FILE);
    assert_int_equal(settings->timeout_ms, 2000);
    assert_string_equal(settings->ui, "bdd");
    assert_variables(settings, "A=script B=perch");
    assert_list(settings->require, "one two three");
    assert_list(settings->file, "~/set.js");
    assert_false(hash_equal(runner_settings_hash(settings, dir),
                            runner_settings_hash(settings_of(&own, TEST_FILE), dir)));
}

static void mochas_retries_bail_and_forbid_only_apply_until_perch_overrides_them(void **state)
{
    put_script("mocha --retries 3 -b");
    put_json(".mocharc.json", "{'forbidOnly': true}");
    g_auto(Opened) own = open_project("");
    const RunnerSettings *mocha = settings_of(&own, TEST_FILE);
    assert_true(mocha->retries == 3 && mocha->bail && mocha->forbid_only && mocha->retry_alone);

    g_auto(Opened) opened = open_project("--retries 0 --no-bail --no-forbid-only --parallel");
    const RunnerSettings *perch = settings_of(&opened, TEST_FILE);
    assert_false(perch->retries || perch->bail || perch->forbid_only || perch->retry_alone);
}

static void own_compiler_replaces_typescript_loaders(void **state)
{
    put_script("TS_NODE_PROJECT=t.json NODE_OPTIONS='--import tsx --no-warnings' node --loader "
               "ts-node/esm node_modules/mocha/bin/mocha.js -r ts-node/register -r tsx-helpers");
    put_json(".mocharc.json", "{'import': 'tsx/esm', 'node-option': ['import=tsx', 'expose-gc']}");
    g_auto(Opened) as_written = open_project("");
    assert_int_equal(settings_of(&as_written, TEST_FILE)->loading, LOADING_BY_LOADER);

    g_auto(Opened) opened = open_project("--isolated-transpile");
    const RunnerSettings *settings = settings_of(&opened, TEST_FILE);
    assert_list(settings->require, "tsx-helpers");
    assert_list(settings->node_args, "--expose-gc");
    assert_string_equal(g_environ_getenv(settings->env, "NODE_OPTIONS"), "--no-warnings");
    assert_string_equal(settings->tsconfig, scratch_path(dir, "t.json"));
}

static void scripts_are_followed_to_their_runner(void **state)
{
    static const struct {
        const char *script, *env;
        int timeout_ms;
    } cases[] = {
        {"echo \"Error: no test specified\" && exit 1", "", 2000},
        {"cross-env A='x y' npx mocha --timeout=5 2>&1 | tee log", "A=x y", 5},
        {"C=3 tsc && export A=1; B=\"$A${NONE:-d}\" ./node_modules/.bin/_mocha", "A=1 B=1d", 2000},
        {"npm run lint && A=$PWD npm run -s test:unit -- -t 5", "A=~ B=2", 5},
        {"c8 -r lcov yarn test:unit --no-timeouts", "B=2", 0},
        {"run-s lint test:unit", "B=2", 2000},
        {"nyc --reporter text mocha -R $(echo dot) -t 5 # -t 6", "", 5},
        {"istanbul cover _mocha -- -t 5", "", 5},
        {"rimraf coverage/jest && A=1 pnpm exec perch run -t 5", "A=1", 2000},
        {"A=1 node --test", "A=1", -1},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_script(cases[i].script);
        g_auto(Opened) opened = open_project("");
        assert_variables(settings_of(&opened, TEST_FILE), cases[i].env);
        assert_int_equal(settings_of(&opened, TEST_FILE)->timeout_ms, cases[i].timeout_ms);
    }
}

static void each_call_of_mocha_keeps_its_own_settings(void **state)
{
    put_script("DB=none mocha && DB=real mocha slow");
    touch("slow/b.js");
    g_auto(Opened) opened = open_project("");
    assert_variables(settings_of(&opened, TEST_FILE), "DB=none");
    assert_variables(settings_of(&opened, "slow/b.js"), "DB=real");
}

static void script_that_started_perch_keeps_its_variables(void **state)
{
    put_script("DB=unit TZ=UTC dotenv -- mocha");
    g_setenv("npm_lifecycle_event", "test:staging", TRUE);
    g_setenv("npm_lifecycle_script", "DB=staging perch run", TRUE);
    g_auto(Opened) opened = open_project("");
    assert_variables(settings_of(&opened, TEST_FILE), "TZ=UTC");
}

static void mocha_settings_that_perch_lacks_are_named(void **state)
{
    touch(TEST_FILE);
    put_json(".mocharc.json", "{'reporter': 'dot', 'delay': false,\n'dryRun': true}");
    g_auto(Opened) warned = open_project("");
    assert_list((char **)project_warnings(warned.project),
                "~/.mocharc.json:2: perch does not apply Mocha's \"dry-run\", so results may "
                "differ");

    put_json(".mocharc.json", "{\n'ui': 'qunit'}");
    g_auto(Opened) refused = open_project("");
    assert_holds(refused.error->message, ".mocharc.json:2: perch does not have Mocha's \"qunit\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(mocharc_reads_alike_in_every_language),
        project_test(perch_wins_over_the_script_which_wins_over_mocharc),
        project_test(mochas_retries_bail_and_forbid_only_apply_until_perch_overrides_them),
        project_test(own_compiler_replaces_typescript_loaders),
        project_test(scripts_are_followed_to_their_runner),
        project_test(each_call_of_mocha_keeps_its_own_settings),
        project_test(script_that_started_perch_keeps_its_variables),
        project_test(mocha_settings_that_perch_lacks_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
