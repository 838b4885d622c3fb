/* A plane that crosses a runway, and turns red on a failure. */
#include "report/reporter.h"

static void draw_edge(TextBuffer *buffer, int width)
{
    buffer_add(buffer, INK_PLAIN, "  ");
    buffer_repeat(buffer, INK_FAINT, "-", width);
    buffer_end_line(buffer);
}

static void draw(TextBuffer *buffer, const Score *score)
{
    int width = buffer->columns * 3 / 4 - 1, flown = (int)(width * score->done);
    draw_edge(buffer, width);
    buffer_add(buffer, INK_PLAIN, "  ");
    buffer_repeat(buffer, INK_FAINT, "⋅", flown);
    buffer_add(buffer, score->is_red ? INK_RED : INK_PLAIN, "✈");
    buffer_repeat(buffer, INK_FAINT, "⋅", width - flown - 1);
    buffer_end_line(buffer);
    draw_edge(buffer, width);
}

static const TextStyle style = {.picture = draw};
const Reporter landing_reporter = {"landing", .style = &style};
