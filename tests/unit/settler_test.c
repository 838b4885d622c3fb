#include "support.h"

#include "watch/settler.h"

static const gint64 T0 = 5 * G_TIME_SPAN_HOUR;
static const gint64 MS = G_TIME_SPAN_MILLISECOND;

/* The batch at now_us, joined by spaces. It is interned. */
static const char *take(Settler *settler, gint64 now_us, gboolean is_held)
{
    gint64 since_us = 0;
    g_autoptr(GPtrArray) paths = settler_take(settler, now_us, is_held, &since_us);
    if (!paths)
        return "";
    g_ptr_array_add(paths, NULL);
    g_autofree char *text = g_strjoinv(" ", (char **)paths->pdata);
    return g_intern_string(text);
}

static void note_numbered(Settler *settler, int number, Notice notice, gint64 now_us)
{
    g_autofree char *path = g_strdup_printf("/%d", number);
    settler_note(settler, path, notice, now_us);
}

static void finished_write_is_due_at_once(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/a", NOTICE_WRITING, T0);
    settler_note(settler, "/a", NOTICE_WRITTEN, T0 + 7);
    gint64 since_us = 0;
    g_autoptr(GPtrArray) paths = settler_take(settler, T0 + 7, FALSE, &since_us);
    assert_int_equal(paths->len, 1);
    assert_int_equal(since_us, T0);
    assert_int_equal(settler_due_us(settler), G_MAXINT64);
}

static void rename_into_place_is_due_at_once_after_its_temporary(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/tmp", NOTICE_WRITTEN, T0);
    assert_string_equal(take(settler, T0, FALSE), "/tmp");
    settler_note(settler, "/tmp", NOTICE_VANISHED, T0 + 1);
    settler_note(settler, "/a", NOTICE_APPEARED, T0 + 1);
    assert_string_equal(take(settler, T0 + 1, FALSE), "/a");
    assert_string_equal(take(settler, T0 + 1 + SETTLE_REPLACE_US, FALSE), "/tmp");
}

static void open_file_waits_for_its_close_and_delays_no_other(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/a", NOTICE_WRITING, T0);
    settler_note(settler, "/a", NOTICE_TOUCHED, T0);
    settler_note(settler, "/b", NOTICE_WRITTEN, T0 + 20 * MS);
    assert_string_equal(take(settler, T0 + 20 * MS, FALSE), "/b");
    settler_note(settler, "/a", NOTICE_WRITTEN, T0 + 40 * MS);
    assert_string_equal(take(settler, T0 + 40 * MS, FALSE), "/a");
}

static void file_that_is_never_closed_is_reported_in_the_end(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/log", NOTICE_WRITING, T0);
    assert_int_equal(settler_due_us(settler), T0 + SETTLE_WRITER_SILENCE_US);
    for (gint64 now_us = T0; now_us < T0 + SETTLE_PATH_LIMIT_US; now_us += 10 * MS) {
        settler_note(settler, "/log", NOTICE_WRITING, now_us);
        assert_string_equal(take(settler, now_us, FALSE), "");
    }
    assert_string_equal(take(settler, T0 + SETTLE_PATH_LIMIT_US, FALSE), "/log");
}

static void vanished_path_waits_for_its_replacement(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/a", NOTICE_VANISHED, T0);
    assert_string_equal(take(settler, T0 + MS, FALSE), "");
    settler_note(settler, "/a", NOTICE_OPENED, T0 + 2 * MS);
    settler_note(settler, "/a", NOTICE_WRITTEN, T0 + 3 * MS);
    assert_string_equal(take(settler, T0 + 3 * MS, FALSE), "/a");
}

static void burst_waits_for_a_pause_up_to_a_bound(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    for (int i = 0; i < 50; i++)
        note_numbered(settler, i, NOTICE_WRITTEN, T0);
    assert_int_equal(settler_due_us(settler), T0 + SETTLE_BURST_GAP_US);
    for (int i = 50; i < 1000; i++)
        note_numbered(settler, i, NOTICE_WRITTEN, T0 + (i - 50) * MS);
    assert_int_equal(settler_due_us(settler), T0 + SETTLE_BURST_LIMIT_US);
}

static void one_busy_file_makes_no_burst(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    for (int i = 0; i < 1000; i++) {
        settler_note(settler, "/log", NOTICE_WRITTEN, T0 + i * MS);
        if (i % 100 == 0)
            note_numbered(settler, i, NOTICE_WRITTEN, T0 + i * MS);
        assert_non_null(strstr(take(settler, T0 + i * MS, FALSE), "/log"));
    }
}

static void hold_keeps_changes_back_until_it_ends(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_note(settler, "/a", NOTICE_WRITTEN, T0);
    assert_string_equal(take(settler, T0, TRUE), "");
    assert_string_equal(take(settler, settler_due_us(settler), FALSE), "/a");
}

static void stale_hold_delays_only_the_first_save(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    gint64 late_us = T0 + SETTLE_HOLD_LIMIT_US;
    settler_note(settler, "/a", NOTICE_WRITTEN, T0);
    assert_string_equal(take(settler, T0, TRUE), "");
    assert_string_equal(take(settler, late_us, TRUE), "/a");
    settler_note(settler, "/b", NOTICE_WRITTEN, late_us + 1);
    assert_string_equal(take(settler, late_us + 1, TRUE), "/b");
}

static void every_noted_path_is_reported_within_the_bounds(void **state)
{
    enum {
        PATHS = 40
    };
    const gint64 bound_us = SETTLE_PATH_LIMIT_US + SETTLE_BURST_LIMIT_US + 10 * MS;
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(Settler) settler = settler_new();
    gint64 noted_us[PATHS] = {0};
    for (gint64 now_us = T0; now_us < T0 + 30000 * MS; now_us += MS) {
        int number = g_rand_int_range(rand, 0, PATHS);
        if (now_us < T0 + 25000 * MS && g_rand_boolean(rand)) {
            note_numbered(settler, number, g_rand_int_range(rand, 0, NOTICE_VANISHED + 1), now_us);
            noted_us[number] = noted_us[number] ? noted_us[number] : now_us;
        }
        gint64 since_us = 0;
        g_autoptr(GPtrArray) paths = settler_take(settler, now_us, FALSE, &since_us);
        for (guint i = 0; paths && i < paths->len; i++)
            noted_us[g_ascii_strtoll((char *)paths->pdata[i] + 1, NULL, 10)] = 0;
        for (int i = 0; i < PATHS; i++)
            assert_true(noted_us[i] == 0 || now_us - noted_us[i] <= bound_us);
    }
    assert_int_equal(settler_due_us(settler), G_MAXINT64);
}

static void file_that_is_written_without_end_is_waited_for_only_once(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    gint64 now_us = T0;
    for (; !*take(settler, now_us, FALSE); now_us += 100 * MS) {
        settler_note(settler, "/log", NOTICE_WRITING, now_us);
        assert_true(settler_is_settling(settler));
    }
    settler_note(settler, "/log", NOTICE_WRITING, now_us);
    assert_false(settler_is_settling(settler));
    assert_true(settler_due_us(settler) < G_MAXINT64);
    settler_note(settler, "/log", NOTICE_WRITTEN, now_us);
    assert_true(settler_is_settling(settler));
}

static void remove_loaded_file(Settler *settler)
{
    settler_follow_removal(settler, "/node_modules/a/index.js", NOTICE_VANISHED, TRUE, T0);
    settler_note(settler, "/node_modules/a/index.js", NOTICE_VANISHED, T0);
}

static void removal_of_packages_is_waited_for_while_it_goes_on(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    remove_loaded_file(settler);
    const gint64 later_us = T0 + SETTLE_REMOVAL_GAP_US - 1;
    settler_follow_removal(settler, "/node_modules/b", NOTICE_VANISHED, FALSE, later_us);
    settler_follow_removal(settler, "/node_modules/.vite", NOTICE_APPEARED, FALSE, later_us);
    assert_true(settler_is_settling(settler));
    assert_string_equal(take(settler, later_us + SETTLE_REMOVAL_GAP_US - 1, FALSE), "");
    assert_string_equal(take(settler, later_us + SETTLE_REMOVAL_GAP_US, FALSE),
                        "/node_modules/a/index.js");
}

static void removal_ends_with_the_folder_or_an_install(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    remove_loaded_file(settler);
    settler_follow_removal(settler, "/node_modules", NOTICE_VANISHED, TRUE, T0);
    assert_int_equal(settler_due_us(settler), T0 + SETTLE_REPLACE_US);
    remove_loaded_file(settler);
    settler_follow_removal(settler, "/node_modules/c", NOTICE_APPEARED, FALSE, T0);
    assert_int_equal(settler_due_us(settler), T0 + SETTLE_REPLACE_US);
}

static void removal_of_what_no_test_loads_delays_no_save(void **state)
{
    g_autoptr(Settler) settler = settler_new();
    settler_follow_removal(settler, "/node_modules/b", NOTICE_VANISHED, FALSE, T0);
    settler_note(settler, "/a", NOTICE_WRITTEN, T0);
    assert_string_equal(take(settler, T0, FALSE), "/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finished_write_is_due_at_once),
        cmocka_unit_test(rename_into_place_is_due_at_once_after_its_temporary),
        cmocka_unit_test(open_file_waits_for_its_close_and_delays_no_other),
        cmocka_unit_test(file_that_is_never_closed_is_reported_in_the_end),
        cmocka_unit_test(file_that_is_written_without_end_is_waited_for_only_once),
        cmocka_unit_test(vanished_path_waits_for_its_replacement),
        cmocka_unit_test(burst_waits_for_a_pause_up_to_a_bound),
        cmocka_unit_test(one_busy_file_makes_no_burst),
        cmocka_unit_test(hold_keeps_changes_back_until_it_ends),
        cmocka_unit_test(stale_hold_delays_only_the_first_save),
        cmocka_unit_test(removal_of_packages_is_waited_for_while_it_goes_on),
        cmocka_unit_test(removal_ends_with_the_folder_or_an_install),
        cmocka_unit_test(removal_of_what_no_test_loads_delays_no_save),
        cmocka_unit_test(every_noted_path_is_reported_within_the_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
