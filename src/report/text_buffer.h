/* Text on its way to one output. Whatever goes through buffer_add is made plain first, so a title
 * or a message cannot move the cursor or change the colour. */
#pragma once

#include "event/event.h"
#include "report/options.h"
#include "tree/tree.h"

typedef struct {
    GString *text;
    gboolean color;
    const Tree *tree;
    const ReportOptions *options;
    gboolean is_terminal; /* and one whose cursor can be moved */
    int columns;
} TextBuffer;

/* Each is its SGR code. */
typedef enum {
    INK_PLAIN = 0,
    INK_BOLD = 1,
    INK_RED = 31,
    INK_GREEN = 32,
    INK_YELLOW = 33,
    INK_BLUE = 34,
    INK_MAGENTA = 35,
    INK_CYAN = 36,
    INK_FAINT = 90,
} Ink;

/* Newlines in the result become spaces. */
void buffer_add(TextBuffer *buffer, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, and ends the line. */
void buffer_line(TextBuffer *buffer, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void buffer_end_line(TextBuffer *buffer);

/* Each line of text, after indent spaces. */
void buffer_block(TextBuffer *buffer, Ink ink, int indent, const char *text);

/* text, count times over. */
void buffer_repeat(TextBuffer *buffer, Ink ink, const char *text, int count);

/* text as XML or HTML, fit for content and for an attribute in double quotes. */
void buffer_markup(TextBuffer *buffer, const char *text);

typedef enum {
    SPEED_FAST,
    SPEED_MEDIUM, /* over half of --slow */
    SPEED_SLOW,
} Speed;

Speed buffer_speed(const TextBuffer *buffer, double duration_ms);

/* choice is 1 or 0, or -1 to go by FORCE_COLOR, NO_COLOR and the output. */
gboolean buffer_wants_color(int choice, gboolean is_terminal);

/* A buffer for stdout, or for a file. The caller frees its text. */
TextBuffer buffer_for_stdout(const Tree *tree, const ReportOptions *options);
TextBuffer buffer_for_file(const Tree *tree, const ReportOptions *options);

/* The width of the terminal at fd, or 0 when it is none or cannot move its cursor. */
int terminal_columns(int fd);
