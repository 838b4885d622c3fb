#include "support.h"

#include "tree/edit.h"
#include "tree/roster.h"
#include "tree/scope.h"
#include "tree/verdict.h"

static Node *add_file(Tree *tree, const char *path)
{
    return tree_add_file(tree, &(FileSpec){path, "", "builtin"});
}

static void finish(Node *test, Status status)
{
    node_set_result(test, &(Result){status, .attempts = 1}, 1);
}

/* Runs a file whose tests, each titled by one letter, all pass. */
static void run_file(Tree *tree, Node *file, const char *titles)
{
    file_expire(file);
    g_autoptr(Roster) roster = roster_new(tree, file);
    for (; *titles; titles++)
        finish(roster_declare(roster, file, NODE_TEST, (char[]){*titles, '\0'}), STATUS_PASSED);
    roster_complete(roster, 1);
}

static ExitCode code_of(const Tree *tree)
{
    return verdict_of(tree, NULL).exit_code;
}

static void ids_survive_new_neighbours_and_tell_twins_apart(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    run_file(tree, file, "aa");
    TestId first = node_child(file, 0)->id, second = node_child(file, 1)->id;
    assert_int_not_equal(first, second);

    run_file(tree, file, "xaya");
    assert_int_equal(node_child(file, 1)->id, first);
    assert_int_equal(node_child(file, 3)->id, second);
    assert_int_equal(test_id_parse(test_id_text(first).text), first);
}

static void ids_are_the_same_in_another_checkout(void **state)
{
    g_autoptr(Tree) here = tree_new("/p", "/p");
    g_autoptr(Tree) there = tree_new("/q/r", "/q/r/test");
    assert_int_equal(add_file(here, "/p/test/a.ts")->id, add_file(there, "/q/r/test/a.ts")->id);
}

static void green_needs_a_current_result_for_every_test(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    assert_int_equal(code_of(tree), EXIT_RED);
    Node *file = add_file(tree, "/p/a.test.ts");
    assert_int_equal(code_of(tree), EXIT_STALE);
    run_file(tree, file, "");
    assert_int_equal(code_of(tree), EXIT_RED);
    assert_int_equal(verdict_of(tree, &(Expectation){.may_be_empty = TRUE}).exit_code, EXIT_GREEN);

    run_file(tree, file, "ab");
    assert_int_equal(code_of(tree), EXIT_GREEN);
    file_outdate(file);
    assert_int_equal(code_of(tree), EXIT_STALE);
    file_restore(file);
    assert_int_equal(code_of(tree), EXIT_GREEN);
    finish(node_child(file, 1), STATUS_FAILED);
    assert_int_equal(code_of(tree), EXIT_RED);
}

static void the_shape_changes_as_a_file_without_tests_hides_or_shows(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    guint64 shape = tree_shape_version(tree);
    run_file(tree, file, "");
    assert_false(node_is_shown(file));
    assert_int_not_equal(tree_shape_version(tree), shape);

    shape = tree_shape_version(tree);
    file_outdate(file);
    assert_true(node_is_shown(file));
    assert_int_not_equal(tree_shape_version(tree), shape);
}

static void a_result_that_arrives_after_a_change_is_stale(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    run_file(tree, file, "a");
    file_outdate(file);
    finish(node_child(file, 0), STATUS_PASSED);
    assert_int_equal(code_of(tree), EXIT_STALE);
}

static void a_broken_file_fails_a_scope_within_it_and_keeps_the_scope(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    run_file(tree, file, "ab");
    TestId scoped = node_child(file, 0)->id;
    scope_set(tree, &scoped, 1);

    g_autoptr(Roster) roster = roster_new(tree, file);
    finish(roster_declare(roster, file, NODE_ERROR, "load error"), STATUS_FAILED);
    roster_fail(roster);
    Verdict verdict = verdict_of(tree, NULL);
    assert_int_equal(verdict.exit_code, EXIT_RED);
    assert_int_equal(tally_total(&verdict.tally), 1);
    guint count = 0;
    assert_int_equal(*scope_ids(tree, &count), scoped);
}

static void a_scoped_test_that_goes_falls_back_to_its_parent(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    run_file(tree, file, "ab");
    scope_set(tree, &node_child(file, 0)->id, 1);
    run_file(tree, file, "b");

    guint count = 0;
    assert_int_equal(*scope_ids(tree, &count), file->id);
    g_autofree char *notice = scope_take_notice(tree);
    assert_string_equal(notice, "\"a\" is gone, so the scope is now a.test.ts");
}

static void an_unread_id_leads_to_its_own_file(void **state)
{
    g_autoptr(Tree) earlier = tree_new("/p", "/p");
    Node *known = add_file(earlier, "/p/a.test.ts");
    run_file(earlier, known, "a");

    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *own = add_file(tree, "/p/a.test.ts"), *other = add_file(tree, "/p/b.test.ts");
    scope_set(tree, &node_child(known, 0)->id, 1);
    assert_true(scope_reaches(tree, own));
    assert_false(scope_reaches(tree, other));
    assert_int_equal(code_of(tree), EXIT_STALE);
    run_file(tree, own, "z");
    assert_int_equal(code_of(tree), EXIT_RED);
}

static void long_output_keeps_its_head_and_tail(void **state)
{
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    Node *file = add_file(tree, "/p/a.test.ts");
    node_add_output(file, "head");
    for (int i = 0; i < 200000; i++)
        node_add_output(file, "é€\n");
    node_add_output(file, "tail");
    assert_true(file->output->len < (gsize)200 * 1024);
    assert_true(g_str_has_prefix(file->output->str, "head"));
    assert_true(g_str_has_suffix(file->output->str, "tail"));
    assert_true(g_utf8_validate(file->output->str, -1, NULL));

    /* Each cut falls within a character. */
    node_clear_output(file);
    for (int i = 0; i < 200000; i++)
        node_add_output(file, "€");
    assert_non_null(strstr(file->output->str, "€\n[perch cut"));
}

static Tally recount(const Node *node)
{
    Tally sum = node_own_tally(node);
    for (guint i = 0; i < node_child_count(node); i++) {
        Tally part = recount(node_child(node, i));
        tally_add(&sum, &part, 1);
    }
    assert_memory_equal(&sum, &node->tally, sizeof sum);
    return sum;
}

static void run_at_random(Tree *tree, Node *file, GRand *random)
{
    g_autoptr(Roster) roster = roster_new(tree, file);
    Node *parent = file;
    for (int n = g_rand_int_range(random, 0, 8); n > 0; n--) {
        char title[] = {(char)g_rand_int_range(random, 'a', 'd'), '\0'};
        Node *node = roster_declare(roster, parent,
                                    g_rand_int_range(random, NODE_SUITE, NODE_ERROR + 1), title);
        if (node->kind == NODE_SUITE) {
            parent = node;
            continue;
        }
        node_set_activity(node, g_rand_int_range(random, 0, 3));
        tree_set_left_out(tree, node,
                          g_rand_int_range(random, 0, 8) == 0 ? LEFT_OUT_BY_ONLY : LEFT_IN);
        if (g_rand_boolean(random))
            finish(node, g_rand_int_range(random, STATUS_PASSED, STATUS_TODO + 1));
    }
    if (g_rand_boolean(random))
        roster_complete(roster, 1);
    else if (g_rand_boolean(random))
        roster_fail(roster);
}

static void tallies_hold_through_random_edits(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Tree) tree = tree_new("/p", "/p");
    for (int step = 0; step < 20000; step++) {
        g_autofree char *path = g_strdup_printf("/p/%d.ts", g_rand_int_range(random, 0, 4));
        const char *packages[] = {NULL, "one", "two"};
        Node *file = tree_add_file(
            tree, &(FileSpec){path, "", "builtin", packages[g_rand_int_range(random, 0, 3)]});
        int action = g_rand_int_range(random, 0, 10);
        if (action == 0)
            tree_remove(tree, file);
        else if (action == 1)
            file_outdate(file);
        else if (action == 2)
            file_restore(file);
        else if (action == 3)
            file_clear_results(tree, file);
        else if (action == 4)
            scope_set(tree, &(node_child_count(file) ? node_child(file, 0) : file)->id, 1);
        else
            run_at_random(tree, file, random);

        recount(tree_root(tree));
        Verdict verdict = verdict_of(tree, NULL);
        if (verdict.exit_code == EXIT_GREEN)
            assert_true(verdict.tally.failed + verdict.tally.stale == 0 &&
                        tally_total(&verdict.tally) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_survive_new_neighbours_and_tell_twins_apart),
        cmocka_unit_test(ids_are_the_same_in_another_checkout),
        cmocka_unit_test(green_needs_a_current_result_for_every_test),
        cmocka_unit_test(the_shape_changes_as_a_file_without_tests_hides_or_shows),
        cmocka_unit_test(a_result_that_arrives_after_a_change_is_stale),
        cmocka_unit_test(a_broken_file_fails_a_scope_within_it_and_keeps_the_scope),
        cmocka_unit_test(a_scoped_test_that_goes_falls_back_to_its_parent),
        cmocka_unit_test(an_unread_id_leads_to_its_own_file),
        cmocka_unit_test(long_output_keeps_its_head_and_tail),
        cmocka_unit_test(tallies_hold_through_random_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
