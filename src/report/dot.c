/* A character for each test. */
#include "report/reporter.h"

static void print_result(TextBuffer *buffer, const ListedResult *entry)
{
    const Result *result = &entry->node->result;
    guint width = MAX(buffer->columns * 3 / 4, 1);
    if (entry->index % width == 0)
        g_string_append(buffer->text, "\n  ");
    if (result->status == STATUS_PASSED)
        buffer_add(buffer,
                   buffer_speed(buffer, result->duration_ms) == SPEED_FAST ? INK_FAINT : INK_YELLOW,
                   ".");
    else if (result->status == STATUS_FAILED)
        buffer_add(buffer, INK_RED, "!");
    else
        buffer_add(buffer, INK_CYAN, ",");
}

static const TextStyle style = {print_result, .is_one_line = TRUE};
const Reporter dot_reporter = {"dot", .style = &style};
