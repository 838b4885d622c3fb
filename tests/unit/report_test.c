#include "support.h"

#include <stdio.h>
#include <string.h>

#include "report/bodies.h"
#include "report/report.h"
#include "tree/edit.h"
#include "tree/roster.h"
#include "tree/scope.h"
#include "tree/verdict.h"

typedef struct {
    Scratch *dir;
    Tree *tree;
    Report *report;
    TestId files[2];
    char *text;
} Fixture;

/* Starts run 1, of a.test.ts and b.test.ts. */
static Fixture start(const char *reporter, gboolean watching)
{
    Fixture f = {scratch_new(), tree_new("/p", "/p")};
    g_autofree char *flag = g_strconcat(reporter, "=", scratch_path(f.dir, "out/report"), NULL);
    f.report = report_new(&(ReportOptions){(char *[]){flag, NULL}, 1, watching}, f.tree, NULL);
    f.files[0] = tree_add_file(f.tree, &(FileSpec){"/p/a.test.ts", "", "builtin"})->id;
    f.files[1] = tree_add_file(f.tree, &(FileSpec){"/p/b.test.ts", "", "builtin"})->id;
    Event event = {EVENT_RUN_START, 1, .run_start = {f.files, 2, "start", "node"}};
    assert_true(report_handle(f.report, &event, NULL));
    return f;
}

static void fixture_clear(Fixture *f)
{
    report_free(f->report);
    tree_free(f->tree);
    scratch_free(f->dir);
    g_free(f->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* Gives a file one test or error, which passes unless there is a failure, and ends the file. */
static Node *end_file(Fixture *f, guint index, guint run, NodeKind kind, const char *title,
                      Failure *failure)
{
    Node *file = tree_find(f->tree, f->files[index]);
    g_autoptr(Roster) roster = roster_new(f->tree, file);
    Node *node = roster_declare(roster, file, kind, title);
    Result result = {failure ? STATUS_FAILED : STATUS_PASSED, .attempts = 1};
    if (failure)
        result_add_failure(&result, failure);
    node_set_result(node, &result, run);
    roster_complete(roster, run);
    file_take_listing(file);
    assert_true(report_handle(f->report, &(Event){EVENT_FILE, run, file->id}, NULL));
    return node;
}

static void finish(Fixture *f, guint run)
{
    Event end = {EVENT_RUN_END, run, .run_end = {.cache = "2 compiled", .total_ms = 1500}};
    Event idle = {EVENT_IDLE, run, .verdict = verdict_of(f->tree, NULL)};
    assert_true(report_handle(f->report, &end, NULL) && report_handle(f->report, &idle, NULL));
}

static const char *written(Fixture *f)
{
    g_free(f->text);
    assert_true(g_file_get_contents(scratch_path(f->dir, "out/report"), &f->text, NULL, NULL));
    return f->text;
}

static void assert_wrote(Fixture *f, const char *part)
{
    if (!strstr(written(f), part))
        fail_msg("no \"%s\" in:\n%s", part, f->text);
}

static void files_wait_for_their_turn_in_a_single_run(void **state)
{
    g_auto(Fixture) f = start("spec", FALSE);
    end_file(&f, 1, 1, NODE_TEST, "second", NULL);
    assert_false(g_file_test(scratch_path(f.dir, "out/report"), G_FILE_TEST_EXISTS));
    end_file(&f, 0, 1, NODE_TEST, "first", NULL);
    finish(&f, 1);
    assert_string_equal(written(&f), "\n\n  ✔ first\n  ✔ second\n\n  2 passing (2s)\n\n"
                                     "tests: 2 passed\n"
                                     "time: 1.50 s (find 0 ms, compile 0 ms, test 0 ms)\n"
                                     "cache: 2 compiled\n");
}

static void file_that_never_ends_hides_no_later_one(void **state)
{
    g_auto(Fixture) f = start("spec", FALSE);
    end_file(&f, 1, 1, NODE_TEST, "second", NULL);
    finish(&f, 1);
    assert_wrote(&f, "✔ second");
    assert_wrote(&f, "tests: 1 passed, 1 stale\n");
}

static void failure_shows_diff_place_code_and_frames_as_plain_text(void **state)
{
    g_auto(Fixture) f = start("spec", FALSE);
    Failure *failure = failure_new("one\n\033[2Jtwo");
    failure->name = g_strdup("Error");
    failure->diff = g_strdup("- 1\n+ 2\n");
    failure->place = (Place){g_strdup("/p/src/x.ts"), 10, 3};
    failure->excerpt = g_strsplit("a\n\tb()", "\n", -1);
    failure->excerpt_line = 9;
    Frame caller = {g_strdup("go"), {g_strdup("/p/a.test.ts"), 4, 1}};
    g_array_append_val(failure->frames, caller);
    end_file(&f, 0, 1, NODE_TEST, "bad\033]0;x\a\ntitle", failure);
    finish(&f, 1);
    assert_wrote(&f, "  1) bad title:\n"
                     "     Error: one\n"
                     "     two\n\n"
                     "     - expected  + actual\n\n"
                     "     - 1\n"
                     "     + 2\n\n"
                     "     src/x.ts:10:3\n"
                     "        9 | a\n"
                     "     > 10 |  b()\n"
                     "          |   ^\n"
                     "     at go (a.test.ts:4:1)\n");
    assert_null(strchr(f.text, '\033'));
}

static void watch_names_each_file_and_recalls_older_failures(void **state)
{
    g_auto(Fixture) f = start("spec", TRUE);
    end_file(&f, 1, 1, NODE_TEST, "old", failure_new("no"));
    finish(&f, 1);
    assert_wrote(&f, "run 1: start (2 files)\n\nb.test.ts\n  1) old\n");
    end_file(&f, 0, 2, NODE_TEST, "new", NULL);
    finish(&f, 2);
    assert_wrote(&f, "still failing:\n  b.test.ts  old\ntests: 1 passed, 1 failed\n");

    gsize length = strlen(f.text);
    report_handle(f.report, &(Event){EVENT_IDLE, 2, .verdict = verdict_of(f.tree, NULL)}, NULL);
    assert_int_equal(strlen(written(&f)), length);
}

static void green_scope_names_the_failures_outside_it(void **state)
{
    g_auto(Fixture) f = start("spec", FALSE);
    Node *test = end_file(&f, 0, 1, NODE_TEST, "good", NULL);
    end_file(&f, 1, 1, NODE_TEST, "bad", failure_new("no"));
    scope_set(f.tree, &test->id, 1);
    finish(&f, 1);
    assert_wrote(&f, "tests: 1 passed\noutside the scope: 1 failed, 0 stale\n");
}

static void file_event_holds_the_errors_of_no_single_test(void **state)
{
    g_auto(Fixture) f = start("events", FALSE);
    end_file(&f, 0, 1, NODE_ERROR, "load", failure_new("bad \xff"));
    assert_wrote(&f,
                 "\"status\":\"failed\",\"cached\":false,\"errors\":[{\"message\":\"bad \uFFFD\","
                 "\"file\":\"a.test.ts\",\"line\":0,\"title\":\"load\",\"path\":[]}]}\n");
    report_handle(f.report, &(Event){EVENT_FILE, 2, f.files[0]}, NULL);
    assert_wrote(&f, "\"run\":2,\"file\":\"a.test.ts\",\"project\":\"\",\"runner\":\"builtin\","
                     "\"status\":\"passed\"");
}

/* Each format, and what it has only when something failed. */
static const struct {
    const char *name, *red, *reused;
} formats[] = {
    {"tap", "not ok", "# reused"},
    {"xunit", "<failure>", "name=\"cached\" value=\"true\""},
    {"json", "\"failures\": 1", "\"cached\": true"},
    {"json-stream", "[\"fail\"", "\"cached\":true"},
    {"doc", "class=\"error\"", "Reused"},
    {"markdown", "# Failures", "(reused)"},
    {"cargo", "test result: FAILED", "stdout ----\nreused"},
    {"github", "::error "},
    {"quickfix", ": "},
};

static void red_verdict_is_red_in_every_format_though_all_tests_passed(void **state)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_auto(Fixture) f = start(formats[i].name, TRUE);
        end_file(&f, 0, 1, NODE_TEST, "a", NULL);
        end_file(&f, 1, 1, NODE_TEST, "b", NULL);
        finish(&f, 1);
        assert_null(strstr(written(&f), formats[i].red));

        Verdict verdict = verdict_of(f.tree, &(Expectation){.fault = "The teardown failed"});
        assert_true(report_handle(f.report, &(Event){EVENT_IDLE, 1, .verdict = verdict}, NULL));
        assert_wrote(&f, formats[i].red);
        assert_wrote(&f, "The teardown failed");
    }
}

static void error_of_no_single_test_is_a_failure_in_every_format(void **state)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_auto(Fixture) f = start(formats[i].name, FALSE);
        end_file(&f, 0, 1, NODE_ERROR, "load", failure_new("cannot parse"));
        finish(&f, 1);
        assert_wrote(&f, formats[i].red);
        assert_wrote(&f, "cannot parse");
        assert_wrote(&f, "a.test.ts");
    }
}

static void test_with_no_result_keeps_a_report_from_looking_green(void **state)
{
    g_auto(Fixture) f = start("tap", FALSE);
    end_file(&f, 0, 1, NODE_TEST, "a", NULL);
    finish(&f, 1);
    assert_wrote(&f, "ok 1 a\nnot ok 2 The run did not pass\n  No current result for 1 test.\n");
}

static void quickfix_gives_the_place_of_a_type_error_once(void **state)
{
    g_auto(Fixture) f = start("quickfix", FALSE);
    Failure *failure = failure_new("wrong type");
    failure->place = (Place){g_strdup("/p/x.ts"), 2, 7};
    end_file(&f, 0, 1, NODE_ERROR, "x.ts:2:7 TS2322", failure);
    finish(&f, 1);
    assert_string_equal(written(&f), "x.ts:2:7: wrong type\n");
}

static void assert_marks_reuse(const char *reporter, const char *mark)
{
    g_auto(Fixture) f = start(reporter, TRUE);
    Node *test = end_file(&f, 0, 1, NODE_TEST, "a", NULL);
    node_set_result(test, &(Result){STATUS_PASSED, .attempts = 1, .cached = TRUE}, 1);
    report_handle(f.report, &(Event){EVENT_FILE, 1, f.files[0]}, NULL);
    finish(&f, 1);
    assert_wrote(&f, mark);
}

static void cached_result_is_shown_as_reused(void **state)
{
    assert_marks_reuse("spec", "✔ a (reused)\n");
    assert_marks_reuse("list", "✔ a: 0ms (reused)\n");
    for (gsize i = 0; formats[i].reused; i++)
        assert_marks_reuse(formats[i].name, formats[i].reused);
}

static char *body_of(Fixture *f, const char *source, gssize length)
{
    const char *path = scratch_path(f->dir, "source.js");
    (void)remove(path); /* replacing a file would wait for the disk */
    assert_true(g_file_set_contents(path, source, length, NULL));
    g_auto(Bodies) bodies = {0};
    const Node node = {.kind = NODE_TEST, .line = 1, .column = 1};
    return bodies_find(&bodies, &(ResultRow){&node, .path = path});
}

static void body_is_found_past_strings_comments_and_patterns(void **state)
{
    static const char *const cases[][2] = {
        {"it('a, () => {', function () { go('}'); });", "go('}');"},
        {"it(`${f(`,`)}`, async (done) => {\r\n  a(/[/}]/); // }\r\n    b(1 / 2);\r\n});",
         "a(/[/}]/); // }\n  b(1 / 2);"},
        {"test('a', { skip: false }, (t) => f(t, 1), 50);", "f(t, 1)"},
        {"it.each([1, 2])('a', (n) => { /* ) */ f(n) })", "/* ) */ f(n)"},
        {"it('a', shared);", ""},
    };
    g_auto(Fixture) f = start("doc", FALSE);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = body_of(&f, cases[i][0], -1);
        assert_string_equal(body, cases[i][1]);
        /* The file may have been saved halfway since the test ran. */
        for (gssize cut = 0; cases[i][0][cut]; cut++) {
            g_autofree char *part = body_of(&f, cases[i][0], cut);
            assert_true(strlen(part) <= (gsize)cut);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_wait_for_their_turn_in_a_single_run),
        cmocka_unit_test(file_that_never_ends_hides_no_later_one),
        cmocka_unit_test(failure_shows_diff_place_code_and_frames_as_plain_text),
        cmocka_unit_test(watch_names_each_file_and_recalls_older_failures),
        cmocka_unit_test(green_scope_names_the_failures_outside_it),
        cmocka_unit_test(file_event_holds_the_errors_of_no_single_test),
        cmocka_unit_test(red_verdict_is_red_in_every_format_though_all_tests_passed),
        cmocka_unit_test(error_of_no_single_test_is_a_failure_in_every_format),
        cmocka_unit_test(test_with_no_result_keeps_a_report_from_looking_green),
        cmocka_unit_test(quickfix_gives_the_place_of_a_type_error_once),
        cmocka_unit_test(cached_result_is_shown_as_reused),
        cmocka_unit_test(body_is_found_past_strings_comments_and_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
