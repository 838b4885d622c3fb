/* A line for each test, with its full title. */
#include "report/reporter.h"

static void print_result(TextBuffer *buffer, const ListedResult *entry)
{
    static const Ink inks[] = {
        [SPEED_FAST] = INK_FAINT, [SPEED_MEDIUM] = INK_YELLOW, [SPEED_SLOW] = INK_RED};
    const Result *result = &entry->node->result;
    g_autofree char *title = result_list_title(entry->node, " ");
    if (result->status == STATUS_PASSED) {
        buffer_add(buffer, INK_GREEN, "  ✔");
        buffer_add(buffer, INK_FAINT, " %s: ", title);
        buffer_add(buffer, inks[buffer_speed(buffer, result->duration_ms)], "%.0fms",
                   result->duration_ms);
        text_reporter_print_remarks(buffer, entry->node, 4);
    } else if (result->status == STATUS_FAILED) {
        buffer_line(buffer, INK_RED, "  %u) %s", entry->number, title);
    } else {
        buffer_line(buffer, INK_CYAN, "  - %s", title);
    }
}

static const TextStyle style = {print_result, .has_remarks = TRUE};
const Reporter list_reporter = {"list", .style = &style};
