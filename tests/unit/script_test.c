#include "config_support.h"

#include "script/reader.h"
#include "script/shell.h"

/* Nothing is run: with no knowledge, the reader asks no shell. */
static GPtrArray *read_parts(const char *script)
{
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    cJSON *scripts = cJSON_AddObjectToObject(manifest, "scripts");
    json_add_string(scripts, "test", script);
    json_add_string(scripts, "unit", "mocha");
    json_add_string(scripts, "prebuild", "rimraf dist");
    json_add_string(scripts, "build", "tsc");
    g_auto(GStrv) sources = g_new0(char *, 1);
    g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ScriptReader reader = {dir, .sources = &sources, .followed = followed};
    return script_read(&reader, dir, manifest, "test");
}

static void each_command_gets_the_kind_that_its_place_calls_for(void **state)
{
    static const char *const kinds[] = {"tests", "checker", "before", "wrapper", "runner", "after"};
    static const char *const cases[][2] = {
        {"eslint . && tsc --noEmit && mocha && codecov",
         "checker(eslint .) checker(tsc --noEmit) tests(mocha) after(codecov)"},
        {"npm run build && yarn unit -b", "before(rimraf dist && tsc) tests(mocha -b)"},
        {"prettier --write . && jest", "before(prettier --write .) tests(jest)"},
        {"echo hi && mocha 2>&1 | tee log # && rm x", "tests(mocha 2>&1 | tee log)"},
        {"mocha | grep ok", "runner(mocha | grep ok)"},
        {"tsc && . ./env && mocha", "before(tsc) wrapper(. ./env && mocha)"},
        {"a; b && mocha || c; d", "before(a) wrapper(b && mocha || c; d)"},
        {"mocha; code=$?; exit $code", "wrapper(mocha; code=$?; exit $code)"},
        {"server & mocha", "wrapper(server & mocha)"},
        {"(cd sub && mocha) && jest", "tests(mocha) tests(jest)"},
        {"xvfb-run npm run unit", "wrapper(xvfb-run npm run unit)"},
        {"make test", "wrapper(make test)"},
        {"make lib && mocha", "before(make lib) tests(mocha)"},
        {"node a.js && codecov", "runner(node a.js) after(codecov)"},
        {"mocha && karma start && mocha", "tests(mocha) runner(karma start) tests(mocha (2))"},
        {"rimraf coverage/jest && jest", "before(rimraf coverage/jest) tests(jest)"},
        {"nyc mocha", "tests(mocha)"},
        {"nyc mocha && nyc report", "tests(mocha) after(nyc mocha) after(nyc report)"},
        {"c8 --100 mocha", "tests(mocha) after(c8 --100 mocha)"},
        {"mocha 'unclosed", "wrapper(mocha 'unclosed)"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) parts = read_parts(cases[i][0]);
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint j = 0; j < parts->len; j++) {
            const Part *part = parts->pdata[j];
            g_string_append_printf(text, "%s%s(%s)", j ? " " : "", kinds[part->kind], part->name);
        }
        assert_string_equal(text->str, cases[i][1]);
    }
}

static void a_script_that_calls_itself_is_read_to_a_limit(void **state)
{
    g_autoptr(GPtrArray) parts = read_parts("npm test && npm test && npm test && mocha");
    assert_in_range(parts->len, 1, 10000);
}

static void no_word_of_a_random_script_is_lost(void **state)
{
    static const char *const pieces[] = {"mark", " ", " ", "A=", "$A", "${",  "}", "$(",
                                         "(",    ")", "`", "'",  "\"", "\\",  ";", "&&",
                                         "||",   ">", "|", "&",  "\n", "if ", "2"};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (guint i = 0; i < 20000; i++) {
        g_autoptr(GString) script = g_string_new(NULL), again = g_string_new(NULL);
        for (gint32 left = g_rand_int_range(random, 0, 12); left > 0; left--)
            g_string_append(script, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GPtrArray) commands = shell_split(script->str);
        for (guint j = 0; j < commands->len; j++)
            g_string_append(again, ((const ShellCommand *)commands->pdata[j])->text);
        assert_int_equal(g_string_replace(again, "mark", "", 0),
                         g_string_replace(script, "mark", "", 0));
    }
}

static void a_report_gives_back_its_words_and_refuses_a_cut_one(void **state)
{
    static const char bytes[] = "/here\0000\0002\000mocha\000a b\000ADDED=1\000PERCH_PROBE=x";
    g_autoptr(Report) report = report_parse(bytes, sizeof bytes);
    assert_list(report->words, "mocha a b");
    assert_true(report->is_captured);
    assert_string_equal(report->env[0], "ADDED=1");
    assert_null(g_environ_getenv(report->env, "PERCH_PROBE"));
    for (gsize length = 0; length < sizeof "/here 0 2 mocha a b"; length++)
        assert_null(report_parse(bytes, length));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(each_command_gets_the_kind_that_its_place_calls_for),
        project_test(a_script_that_calls_itself_is_read_to_a_limit),
        cmocka_unit_test(no_word_of_a_random_script_is_lost),
        project_test(a_report_gives_back_its_words_and_refuses_a_cut_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
