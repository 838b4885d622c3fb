#include "support.h"

#include <string.h>

#include "select/plan.h"
#include "tree/edit.h"
#include "tree/roster.h"

static Node *declare(Tree *tree, const char *suite, const char *title)
{
    Node *file = tree_add_file(tree, &(FileSpec){"/shop/a.test.ts", "web", "builtin"});
    g_autoptr(Roster) roster = roster_new(tree, file);
    Node *parent = suite ? roster_declare(roster, file, NODE_SUITE, suite) : file;
    return roster_declare(roster, parent, NODE_TEST, title);
}

/* The key, then each id after a "|". It is interned. */
static const char *named(CaseStyle style, const char *suite, const char *title)
{
    g_autoptr(Tree) tree = tree_new("/shop", "/shop");
    g_autoptr(GRegex) pattern = case_id_pattern((char *[]){"SHOP", NULL});
    style.ids = pattern;
    g_auto(CaseName) name = case_name_of(declare(tree, suite, title), &style);
    g_autofree char *ids = g_strjoinv("|", name.ids);
    g_autofree char *text = g_strjoin("|", name.key, *ids ? ids : NULL, NULL);
    return g_intern_string(text);
}

static void keys_are_the_file_and_tidy_titles(void **state)
{
    const CaseStyle style = {"/shop"};
    assert_string_equal(named(style, "cart", "adds"), "a.test.ts > cart > adds");
    assert_string_equal(named(style, " ", " cafe\xCC\x81\t\n x >  > y"), "a.test.ts > café x > y");
}

static void jest_keys_join_by_spaces_and_expand_patterns(void **state)
{
    const CaseStyle style = {"/shop", TRUE};
    assert_string_equal(named(style, "cart", "adds › twice"), "a.test.ts > cart adds > twice");
    assert_string_equal(named(style, NULL, "$$5 $& $1 {displayName}"),
                        "a.test.ts > $5 {title} $1 web");
}

static void ids_leave_with_their_brackets_and_separators(void **state)
{
    static const char *const cases[][2] = {
        {"[SHOP-1] adds", "adds|SHOP-1"},
        {"adds (@SHOP_2)", "adds|SHOP-2"},
        {"adds — SHOP-3: twice", "adds — twice|SHOP-3"},
        {"adds[SHOP-3], twice", "adds, twice|SHOP-3"},
        {"adds (SHOP-1, SHOP-2) SHOP-1", "adds|SHOP-1|SHOP-2"},
        {"f() (SHOP-4, slow)", "f() (slow)|SHOP-4"},
        {"éSHOP-1 SHOP-1x shop-1 WEB-1", "éSHOP-1 SHOP-1x shop-1 WEB-1"},
        {"[SHOP-5]", "[SHOP-5]|SHOP-5"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(named((CaseStyle){0}, NULL, cases[i][0]), cases[i][1]);
    assert_string_equal(named((CaseStyle){0}, "SHOP-6", "adds"), "adds|SHOP-6");
}

static void a_long_key_is_cut_between_characters_and_hashed(void **state)
{
    g_autofree char *fits = g_strnfill(1024, 'x'), *head = g_strnfill(1004, 'x');
    assert_string_equal(named((CaseStyle){0}, NULL, fits), fits);
    g_autofree char *title = g_strconcat(head, " 😀", fits, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, title, -1);
    g_autofree char *key = g_strdup_printf("%s #%.16s", head, digest);
    assert_string_equal(named((CaseStyle){0}, NULL, title), key);
}

static void every_form_of_a_plan_gives_the_same_entries(void **state)
{
    static const char *const forms[] = {
        "[id].test.ts > b\nSHOP-1",
        "\xEF\xBB\xBF# smoke\r\n\r\n [id].test.ts  > b\r\nSHOP_1\r\n",
        "\xEF\xBB\xBF[\r\n\"[id].test.ts > b\", // why\r\n\"SHOP-1\",]",
        "{\"items\":[{\"automationKey\":\"[id].test.ts > b\"},{\"caseDisplayId\":\"SHOP-1\"}]}",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(Plan) plan = plan_parse(forms[i], "plan", NULL, NULL);
        g_auto(GStrv) entries = plan_unmatched(plan, FALSE);
        g_autofree char *text = g_strjoinv("|", entries);
        assert_string_equal(text, "[id].test.ts > b|SHOP-1");
    }
}

static void a_bad_plan_is_refused_with_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"[\"a\",\n7]", "plan:2: this entry has no key"},
        {"{\"a\": []}", "plan:1: the plan is not a list"},
        {"\xFF\xFEx", "plan: the plan is not UTF-8"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(plan_parse(cases[i][0], "plan", NULL, &error));
        assert_true(g_str_has_prefix(error->message, cases[i][1]));
    }
}

static void a_plan_of_any_test_s_key_matches_it(void **state)
{
    static const char *const pieces[] = {"a", "é", "😀", " ", "\n", " > ",    " › ",    "[",
                                         "]", "(", ")", "—", "$'", "SHOP-1", "@SHOP_2"};
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autoptr(GRegex) pattern = case_id_pattern((char *[]){"SHOP", NULL});
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) title = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, round % 50 ? 12 : 2000); left > 0; left--)
            g_string_append(title, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(Tree) tree = tree_new("/shop", "/shop");
        const Node *test = declare(tree, NULL, title->str);
        const CaseStyle style = {"/shop", round % 2, pattern};
        g_auto(CaseName) name = case_name_of(test, &style);
        g_autoptr(Plan) plan = plan_parse(name.key, "plan", "SHOP", NULL);
        assert_true(plan_match(plan, test, style));
        assert_false(plan_match(plan, declare(tree, NULL, "other"), style));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_the_file_and_tidy_titles),
        cmocka_unit_test(jest_keys_join_by_spaces_and_expand_patterns),
        cmocka_unit_test(ids_leave_with_their_brackets_and_separators),
        cmocka_unit_test(a_long_key_is_cut_between_characters_and_hashed),
        cmocka_unit_test(every_form_of_a_plan_gives_the_same_entries),
        cmocka_unit_test(a_bad_plan_is_refused_with_its_place),
        cmocka_unit_test(a_plan_of_any_test_s_key_matches_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
