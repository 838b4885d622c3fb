/* The scheduler's rules, one at a time. Each file is named by a letter. */

#include "support.h"

#include "schedule/scheduler.h"

static Scheduler *scheduler;
static Scheduled *files[128];
static const Request all = {WANT_ALL};

static int set_up(void **state)
{
    scheduler = scheduler_new();
    scheduler_set_jobs(scheduler, 2);
    return 0;
}

static int tear_down(void **state)
{
    scheduler_check(scheduler);
    scheduler_free(scheduler);
    return 0;
}

static void add(const char *letters, FileTraits traits)
{
    for (; *letters; letters++) {
        traits.name = (char[]){*letters, '\0'};
        files[(int)*letters] = scheduler_add(scheduler, &traits, GINT_TO_POINTER(*letters));
    }
}

/* As a save or a key does. */
static void ask(const char *letters)
{
    scheduler_begin_batch(scheduler);
    for (; *letters; letters++)
        scheduled_request(files[(int)*letters], &all, (History){0});
    scheduler_begin_run(scheduler);
}

static void assert_next(Action action, Reason reason, char letter)
{
    Next next = scheduler_next(scheduler);
    assert_int_equal(next.action, action);
    assert_string_equal(reason_text(next.reason), reason_text(reason));
    assert_int_equal(GPOINTER_TO_INT(next.owner), letter);
}

/* Starts all that may start. */
static void assert_starts(const char *letters)
{
    g_autoptr(GString) started = g_string_new(NULL);
    for (Next next; (next = scheduler_next(scheduler)).action == ACTION_START;) {
        g_autoptr(GPtrArray) together = scheduled_list_together(files[GPOINTER_TO_INT(next.owner)]);
        for (guint i = 0; i < together->len; i++) {
            g_string_append_c(started, (char)GPOINTER_TO_INT(together->pdata[i]));
            scheduled_start(files[GPOINTER_TO_INT(together->pdata[i])]);
        }
        scheduler_check(scheduler);
    }
    assert_string_equal(started->str, letters);
}

static Sequel pass(char letter)
{
    return scheduled_end_job(files[(int)letter], FALSE, (History){0});
}

static Sequel flunk(char letter)
{
    return scheduled_end_job(files[(int)letter], TRUE, (History){.is_failing = TRUE});
}

static void each_place_in_the_order_has_its_reason(void **state)
{
    scheduler_set_jobs(scheduler, 20);
    add("abcdefg", (FileTraits){0});
    add("h", (FileTraits){.is_check = TRUE});
    ask("d");
    assert_starts("d");
    flunk('d');

    ask("abcdefh");
    for (const char *far = "abcd"; *far; far++)
        scheduled_promote(files[(int)*far], 3);
    scheduled_request(files['c'], &all, (History){.duration_ms = 900});
    scheduled_request(files['f'], &all, (History){.is_failing = TRUE});
    ask("g");

    static const struct {
        char letter;
        Reason reason;
    } order[] = {{'h', REASON_CHECK},          {'g', REASON_LATEST_BATCH},
                 {'f', REASON_FAILING},        {'e', REASON_NEAREST},
                 {'d', REASON_FAILED_EARLIER}, {'c', REASON_SLOWEST},
                 {'a', REASON_NAME},           {'b', REASON_LAST}};
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++) {
        assert_next(ACTION_START, order[i].reason, order[i].letter);
        scheduled_start(files[(int)order[i].letter]);
    }
    assert_next(ACTION_WAIT, REASON_NOTHING_QUEUED, 0);
}

static void a_save_gets_a_job_during_a_long_run(void **state)
{
    add("abcde", (FileTraits){0});
    ask("abc");
    assert_starts("ab");
    assert_next(ACTION_WAIT, REASON_JOBS_TAKEN, 'c');
    ask("de");
    assert_starts("d");
}

static void with_one_job_a_save_waits(void **state)
{
    scheduler_set_jobs(scheduler, 1);
    add("ab", (FileTraits){0});
    ask("a");
    assert_starts("a");
    ask("b");
    assert_starts("");
    pass('a');
    assert_starts("b");
}

static void a_check_takes_no_job_and_no_worker_id(void **state)
{
    add("ab", (FileTraits){0});
    add("t", (FileTraits){.is_check = TRUE});
    ask("abt");
    assert_int_equal(scheduled_start(files['t']).worker_id, 0);
    assert_starts("ab");
    pass('a');
    ask("a");
    assert_int_equal(scheduled_start(files['a']).worker_id, 1);
}

static void a_file_at_its_limit_lets_another_go_first(void **state)
{
    add("ab", (FileTraits){.limits = &(Limit){1, 1}, .limit_count = 1});
    add("c", (FileTraits){0});
    ask("abc");
    assert_starts("ac");
    pass('c');
    assert_next(ACTION_WAIT, REASON_LIMIT, 'b');
    pass('a');
    assert_starts("b");
}

static void a_running_file_holds_others_to_its_own_limit(void **state)
{
    add("a", (FileTraits){.limits = &(Limit){1, 1}, .limit_count = 1});
    add("bc", (FileTraits){.limits = &(Limit){1, G_MAXUINT}, .limit_count = 1});
    ask("abc");
    assert_starts("a");
    pass('a');
    assert_starts("bc");
}

static void a_file_that_passes_only_alone_runs_alone_from_then_on(void **state)
{
    add("abc", (FileTraits){.retry_alone = TRUE});
    ask("abc");
    assert_starts("ab");
    assert_int_equal(flunk('a'), SEQUEL_RETRY);
    assert_starts("c");
    pass('b');
    assert_next(ACTION_WAIT, REASON_EXCLUSIVE, 'a');
    pass('c');
    assert_starts("a");
    assert_int_equal(pass('a'), SEQUEL_PASSED_ALONE);
    ask("ab");
    assert_starts("a");
    assert_int_equal(flunk('a'), SEQUEL_FINAL);
}

static void a_failure_behind_older_work_is_reported_before_its_retry(void **state)
{
    add("ab", (FileTraits){.retry_alone = TRUE});
    ask("a");
    assert_starts("a");
    ask("b");
    assert_starts("b");
    assert_int_equal(flunk('b'), SEQUEL_RETRY_LATER);
    assert_true(scheduler_has_new_requests(scheduler));
    assert_starts("");
    pass('a');
    assert_starts("b");
    assert_int_equal(flunk('b'), SEQUEL_FINAL);
}

static void after_three_fail_alone_the_other_failures_stand(void **state)
{
    scheduler_set_jobs(scheduler, 4);
    add("abcd", (FileTraits){.retry_alone = TRUE});
    ask("abcd");
    assert_starts("abcd");
    for (char letter = 'a'; letter != 'e'; letter++)
        assert_int_equal(flunk(letter), SEQUEL_RETRY);
    for (char letter = 'a'; letter != 'd'; letter++) {
        assert_starts((char[]){letter, '\0'});
        assert_int_equal(flunk(letter), SEQUEL_FINAL);
    }
    assert_next(ACTION_CONCLUDE, REASON_FAILURES_ARE_REAL, 'd');
    scheduled_conclude(files['d']);
    assert_next(ACTION_REST, REASON_NONE, 0);
}

static void crashes_that_finish_no_test_end_the_run(void **state)
{
    add("a", (FileTraits){.continues = TRUE});
    ask("a");
    const gboolean advances[] = {TRUE, FALSE, TRUE, FALSE};
    for (gsize i = 0; i < G_N_ELEMENTS(advances); i++) {
        assert_starts("a");
        assert_true(scheduled_continue(files['a'], advances[i]));
    }
    assert_int_equal(scheduled_start(files['a']).from, FILE_CONTINUING);
    assert_false(scheduled_continue(files['a'], FALSE));
}

static void a_run_starts_over_once_for_each_change(void **state)
{
    add("a", (FileTraits){0});
    ask("a");
    assert_starts("a");
    assert_true(scheduled_restart(files['a']));
    assert_starts("a");
    scheduler_note_change(scheduler);
    assert_true(scheduled_restart(files['a']));
    assert_starts("a");
    assert_false(scheduled_restart(files['a']));
}

static void a_cancelled_file_waits_for_its_old_job(void **state)
{
    add("a", (FileTraits){0});
    ask("a");
    assert_starts("a");
    scheduled_cancel(files['a']);
    ask("a");
    assert_next(ACTION_WAIT, REASON_OLD_JOB, 'a');
    scheduled_end_cancelled_job(files['a']);
    assert_starts("a");
}

static void a_removed_file_keeps_its_job_until_that_ends(void **state)
{
    scheduler_set_jobs(scheduler, 1);
    add("ab", (FileTraits){0});
    ask("ab");
    assert_starts("a");
    scheduled_cancel(files['a']);
    scheduled_remove(files['a']);
    assert_starts("");
    scheduled_end_cancelled_job(files['a']);
    assert_starts("b");
}

static void updating_a_row_does_not_replace_the_run_of_its_file(void **state)
{
    add("a", (FileTraits){0});
    ask("a");
    scheduled_request(files['a'], &(Request){0, PURPOSE_UPDATE, &(TestId){7}, 1}, (History){0});
    const Request *first = scheduled_start(files['a']).request;
    assert_int_equal(first->purpose, PURPOSE_UPDATE);
    assert_int_equal(first->want, 0);
    assert_int_equal(first->ids[0], 7);
    pass('a');
    assert_int_equal(scheduled_start(files['a']).request->want, WANT_ALL);
}

static void given_ids_join_what_the_scope_wants(void **state)
{
    add("a", (FileTraits){0});
    const Request given = {.ids = (TestId[]){7, 8}, .id_count = 2};
    assert_true(scheduled_request(files['a'], &(Request){WANT_FAILING}, (History){0}));
    assert_true(scheduled_request(files['a'], &given, (History){0}));
    assert_false(scheduled_request(files['a'], &given, (History){0}));
    const Request *both = scheduled_start(files['a']).request;
    assert_int_equal(both->want, WANT_FAILING);
    assert_int_equal(both->id_count, 2);
}

static void files_that_share_a_process_start_together(void **state)
{
    add("cba", (FileTraits){.shared_process = 1});
    ask("b");
    g_autoptr(GPtrArray) left_out = scheduler_list_left_out(scheduler);
    assert_int_equal(left_out->len, 2);
    ask("ca");
    assert_starts("abc");
    pass('a');
    ask("a");
    assert_next(ACTION_WAIT, REASON_OLD_JOB, 'a');
}

static void a_failure_bails_unless_a_save_has_come_since(void **state)
{
    add("abc", (FileTraits){.bails = TRUE});
    ask("abc");
    assert_starts("ab");
    flunk('a');
    assert_next(ACTION_BAIL, REASON_BAIL, 0);
    ask("a");
    assert_starts("a");
}

static void nothing_starts_while_suspended(void **state)
{
    add("a", (FileTraits){0});
    ask("a");
    scheduler_suspend(scheduler, TRUE);
    assert_next(ACTION_WAIT, REASON_SUSPENDED, 0);
    scheduler_suspend(scheduler, FALSE);
    assert_starts("a");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_place_in_the_order_has_its_reason),
        TEST(a_save_gets_a_job_during_a_long_run),
        TEST(with_one_job_a_save_waits),
        TEST(a_check_takes_no_job_and_no_worker_id),
        TEST(a_file_at_its_limit_lets_another_go_first),
        TEST(a_running_file_holds_others_to_its_own_limit),
        TEST(a_file_that_passes_only_alone_runs_alone_from_then_on),
        TEST(a_failure_behind_older_work_is_reported_before_its_retry),
        TEST(after_three_fail_alone_the_other_failures_stand),
        TEST(crashes_that_finish_no_test_end_the_run),
        TEST(a_run_starts_over_once_for_each_change),
        TEST(a_cancelled_file_waits_for_its_old_job),
        TEST(a_removed_file_keeps_its_job_until_that_ends),
        TEST(updating_a_row_does_not_replace_the_run_of_its_file),
        TEST(given_ids_join_what_the_scope_wants),
        TEST(files_that_share_a_process_start_together),
        TEST(a_failure_bails_unless_a_save_has_come_since),
        TEST(nothing_starts_while_suspended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
