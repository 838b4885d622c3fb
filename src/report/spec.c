/* Mocha's default format: a line for each suite and test. */
#include "report/reporter.h"

static void print_pass(TextBuffer *buffer, const Node *node, int indent)
{
    Speed speed = buffer_speed(buffer, node->result.duration_ms);
    buffer_add(buffer, INK_GREEN, "%*s✔", indent, "");
    buffer_add(buffer, INK_FAINT, " %s", node->title);
    if (speed != SPEED_FAST)
        buffer_add(buffer, speed == SPEED_SLOW ? INK_RED : INK_YELLOW, " (%.0fms)",
                   node->result.duration_ms);
    text_reporter_print_remarks(buffer, node, indent + 2);
}

static void print_result(TextBuffer *buffer, const ListedResult *entry)
{
    const Node *node = entry->node;
    if (node->result.status == STATUS_PASSED) {
        print_pass(buffer, node, entry->indent);
    } else if (node->result.status == STATUS_FAILED) {
        gboolean needs_file =
            node->kind == NODE_ERROR && node->parent->file && !buffer->options->watching;
        buffer_line(buffer, INK_RED, "%*s%u) %s%s%s", entry->indent, "", entry->number,
                    needs_file ? node->parent->title : "", needs_file ? ": " : "", node->title);
    } else {
        buffer_line(buffer, INK_CYAN, "%*s- %s", entry->indent, "", node->title);
    }
}

static const TextStyle style = {print_result, .is_nested = TRUE, .has_remarks = TRUE};
const Reporter spec_reporter = {"spec", .style = &style};
