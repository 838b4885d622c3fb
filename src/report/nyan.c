/* The counts, a rainbow that grows with each test, and a cat. */
#include "report/reporter.h"

enum {
    LINES = 4,
    CAT_COLUMNS = 11,
};

static const char *face(const Score *score)
{
    if (score->is_red)
        return "( x .x)";
    if (score->tally.skipped + score->tally.todo > 0)
        return "( o .o)";
    return score->tally.passed ? "( ^ .^)" : "( - .-)";
}

static void draw_rainbow(TextBuffer *buffer, guint frame)
{
    static const Ink inks[] = {INK_RED, INK_YELLOW, INK_GREEN, INK_CYAN, INK_BLUE, INK_MAGENTA};
    guint longest = MAX(buffer->columns * 3 / 4 - CAT_COLUMNS, 1);
    for (guint i = frame < longest ? 0 : frame + 1 - longest; i <= frame; i++)
        buffer_add(buffer, inks[i / 2 % G_N_ELEMENTS(inks)], "%s", i % 2 ? "_" : "-");
}

static void draw(TextBuffer *buffer, const Score *score)
{
    static const char *const cats[2][LINES] = {
        {"_,------,", "_|   /\\_/\\", "^|__", "  \"\"  \"\""},
        {"_,------,", "_|  /\\_/\\", "~|_", " \"\"  \"\""},
    };
    static const Ink inks[] = {INK_GREEN, INK_RED, INK_CYAN};
    const Tally *tally = &score->tally;
    const guint counts[] = {tally->passed, tally->failed, tally->skipped + tally->todo};
    int digits = MAX(4, g_snprintf(NULL, 0, "%u ", tally_total(tally)));
    for (guint line = 0; line < LINES; line++) {
        if (line < G_N_ELEMENTS(counts))
            buffer_add(buffer, inks[line], " %-*u", digits, counts[line]);
        else
            buffer_add(buffer, INK_PLAIN, " %*s", digits, "");
        draw_rainbow(buffer, score->results);
        buffer_line(buffer, INK_PLAIN, "%s%s", cats[score->results % 2][line],
                    line == 2 ? face(score) : "");
    }
}

static const TextStyle style = {.picture = draw};
const Reporter nyan_reporter = {"nyan", .style = &style};
