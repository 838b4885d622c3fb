#include "support.h"

#include "base/sealed.h"
#include "coverage/ledger.h"
#include "coverage/store.h"

#define PATH "/shop/a.ts"

enum {
    LINES = 12,
    TEST_FILES = 4
};

static const Hash first_version = {1}, second_version = {2};

/* A statement on each line whose hits are not below 0, last line first. */
static cJSON *message_of(const int hits[LINES])
{
    cJSON *message = cJSON_CreateObject();
    json_add_string(message, "path", PATH);
    cJSON *map = cJSON_AddObjectToObject(message, "statementMap");
    cJSON *counts = cJSON_AddObjectToObject(message, "s");
    for (int line = LINES; line > 0; line--) {
        if (hits[line - 1] < 0)
            continue;
        g_autofree char *id = g_strdup_printf("%d", line);
        cJSON *start = cJSON_AddObjectToObject(cJSON_AddObjectToObject(map, id), "start");
        cJSON_AddNumberToObject(start, "line", line);
        cJSON_AddNumberToObject(counts, id, hits[line - 1]);
    }
    return message;
}

static void run(Ledger *ledger, TestId test_file, const int hits[LINES], Hash version,
                gboolean replaces)
{
    g_autoptr(cJSON) message = message_of(hits);
    ledger_note(ledger, test_file, message, version);
    ledger_commit(ledger, test_file, replaces);
}

static char *text_of(const FileCoverage *file)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    if (file)
        file_coverage_describe(file, NULL, object);
    return json_print(object);
}

static void any_reruns_add_up_to_what_the_last_runs_alone_do(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Ledger) kept = ledger_new();
    int hits[TEST_FILES][LINES];
    gboolean exists[TEST_FILES] = {0};
    for (int step = 0; step < 300; step++) {
        int file = g_rand_int_range(random, 0, TEST_FILES);
        exists[file] = g_rand_int_range(random, 0, 5) > 0;
        for (int line = 0; line < LINES; line++)
            hits[file][line] = g_rand_int_range(random, step % 2 ? -1 : 0, 3);
        if (exists[file])
            run(kept, (TestId)file + 1, hits[file], first_version, TRUE);
        else
            ledger_forget(kept, (TestId)file + 1);

        g_autoptr(Ledger) fresh = ledger_new();
        for (int each = 0; each < TEST_FILES; each++) {
            if (exists[each])
                run(fresh, (TestId)each + 1, hits[each], first_version, TRUE);
        }
        g_autofree char *actual = text_of(ledger_sum(kept, PATH, first_version));
        g_autofree char *wanted = text_of(ledger_sum(fresh, PATH, first_version));
        assert_string_equal(actual, wanted);
    }
}

static void a_partial_run_adds_and_counts_nothing_twice(void **state)
{
    g_autoptr(Ledger) ledger = ledger_new();
    run(ledger, 1, (int[LINES]){3, 1}, first_version, TRUE);
    run(ledger, 1, (int[LINES]){1, 0, 1}, first_version, FALSE);
    run(ledger, 2, (int[LINES]){1}, first_version, TRUE);
    const FileCoverage *sum = ledger_sum(ledger, PATH, first_version);
    assert_int_equal((int)sum->hits[0], 4);
    assert_int_equal(sum->ratios[MEASURE_LINES].covered, 3);
}

static void counts_of_another_version_or_a_cancelled_run_are_left_out(void **state)
{
    g_autoptr(Ledger) ledger = ledger_new();
    run(ledger, 1, (int[LINES]){1, 1}, first_version, TRUE);
    assert_null(ledger_sum(ledger, PATH, second_version));

    g_autoptr(cJSON) message = message_of((int[LINES]){0, 0, 1});
    ledger_note(ledger, 1, message, first_version);
    ledger_discard(ledger, 1);
    assert_int_equal(ledger_sum(ledger, PATH, first_version)->ratios[MEASURE_LINES].covered, 2);
}

static void a_malformed_message_gives_what_it_can(void **state)
{
    g_autoptr(cJSON) message = cJSON_Parse(
        "{\"path\": \"a.ts\", \"statementMap\": [1], \"s\": 3, \"fnMap\": {\"0\": null}, \"b\": "
        "{\"0\": [-1]},"
        "\"branchMap\": {\"0\": {\"loc\": {\"start\": {\"line\": 2}}, \"locations\": [7, {}]}}}");
    g_autoptr(FileCoverage) file = file_coverage_parse(message, "/shop", NULL);
    assert_string_equal(file->path, PATH);
    assert_int_equal(file->spots->len, 2);
    assert_int_equal(file->ratios[MEASURE_BRANCHES].covered, 0);
}

static void a_percentage_is_never_rounded_up_to_a_threshold(void **state)
{
    assert_true(ratio_percent((Ratio){999999, 1000000}) < 100);
    assert_true(ratio_percent((Ratio){57, 100}) == 57);
}

static void stored_coverage_moves_with_its_project_and_damage_is_a_miss(void **state)
{
    g_autoptr(Scratch) cache = scratch_new();
    g_autoptr(GPtrArray) coverage = coverage_new();
    g_ptr_array_add(coverage, file_coverage_new_single(PATH, TRUE));
    stored_coverage_save(cache, "/shop", coverage, FALSE);
    assert_null(sealed_flush());
    g_autoptr(GPtrArray) loaded = stored_coverage_load(cache, "/moved");
    assert_string_equal(((FileCoverage *)loaded->pdata[0])->path, "/moved/a.ts");

    scratch_write(cache, "state/coverage", "prch");
    assert_null(stored_coverage_load(cache, "/shop"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_reruns_add_up_to_what_the_last_runs_alone_do),
        cmocka_unit_test(a_partial_run_adds_and_counts_nothing_twice),
        cmocka_unit_test(counts_of_another_version_or_a_cancelled_run_are_left_out),
        cmocka_unit_test(a_malformed_message_gives_what_it_can),
        cmocka_unit_test(a_percentage_is_never_rounded_up_to_a_threshold),
        cmocka_unit_test(stored_coverage_moves_with_its_project_and_damage_is_a_miss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
