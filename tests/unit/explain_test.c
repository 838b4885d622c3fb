#include "support.h"

#include "explain/diagnosis.h"
#include "explain/edits.h"

enum {
    ROUNDS = 2000,
    MOST_HUNKS = 12,
};

/* The guilty hunks fail it together. The two of a pair load only together. */
typedef struct {
    guint guilty, pair;
} World;

static guint mask_of(const char *subset)
{
    guint mask = 0;
    for (guint i = 0; subset[i]; i++)
        mask |= (guint)(subset[i] == ITEM_IN) << i;
    return mask;
}

static OutcomeKind outcome_in(const World *world, const Experiment *experiment)
{
    guint kept = experiment->kept ? mask_of(experiment->kept) : G_MAXUINT;
    if ((kept & world->pair) && (kept & world->pair) != world->pair)
        return OUTCOME_NOT_LOADED;
    return (kept & world->guilty) == world->guilty ? OUTCOME_SAME_FAILURE : OUTCOME_PASSED;
}

static guint pick_bits(GRand *random, guint count, guint bits, guint taken)
{
    guint mask = 0;
    while ((guint)__builtin_popcount(mask) < bits)
        mask |= (1U << g_rand_int_range(random, 0, (int)count)) & ~taken;
    return mask;
}

static void exactly_the_guilty_hunks_are_found(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < ROUNDS; round++) {
        guint count = (guint)g_rand_int_range(random, 4, MOST_HUNKS);
        World world = {pick_bits(random, count, 1 + round % 2, 0)};
        world.pair = round % 3 ? 0 : pick_bits(random, count, 2, world.guilty);
        const Evidence evidence = {.has_failed = TRUE, .hunk_count = count};
        g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
        g_auto(Diagnosis) found = diagnose(&evidence, outcomes);
        while (found.next.purpose) {
            g_array_append_vals(outcomes, &(Outcome){outcome_in(&world, &found.next), 1, 500}, 1);
            diagnosis_clear(&found);
            found = diagnose(&evidence, outcomes);
        }
        assert_int_equal(found.habit, HABIT_ALWAYS);
        assert_int_equal(mask_of(found.guilty), world.guilty);
        assert_in_range(outcomes->len, 3, world.pair || round % 2 ? 40 : 8);
    }
}

static char *random_text(GRand *random)
{
    GString *text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 30); i > 0; i--)
        g_string_append_c(text, "ab\r\n\n"[g_rand_int_range(random, 0, 5)]);
    return g_string_free(text, FALSE);
}

static void take_text(const char *path, const char *text, gpointer taken)
{
    g_string_assign(taken, text);
}

static void taking_back_every_hunk_gives_the_earlier_text(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < ROUNDS; round++) {
        g_autofree char *before = random_text(random), *after = random_text(random);
        g_autoptr(Edits) edits = edits_new();
        g_autoptr(GString) text = g_string_new(after);
        edits_add_file(edits, "/a", before, after);
        edits_vary(edits, "0", take_text, text);
        assert_string_equal(text->str, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_guilty_hunks_are_found),
        cmocka_unit_test(taking_back_every_hunk_gives_the_earlier_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
