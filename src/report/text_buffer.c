#include "report/text_buffer.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

/* Both are Mocha's. */
enum {
    USUAL_COLUMNS = 75,
    USUAL_SLOW_MS = 75,
};

static void paint(TextBuffer *buffer, Ink ink, const char *plain)
{
    if (buffer->color && ink != INK_PLAIN && *plain)
        g_string_append_printf(buffer->text, "\033[%dm%s\033[0m", ink, plain);
    else
        g_string_append(buffer->text, plain);
}

G_GNUC_PRINTF(3, 0)
static void add_formatted(TextBuffer *buffer, Ink ink, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_autofree char *plain = text_line(text);
    paint(buffer, ink, plain);
}

void buffer_add(TextBuffer *buffer, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(buffer, ink, format, args);
    va_end(args);
}

void buffer_line(TextBuffer *buffer, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(buffer, ink, format, args);
    va_end(args);
    buffer_end_line(buffer);
}

void buffer_end_line(TextBuffer *buffer)
{
    g_string_append_c(buffer->text, '\n');
}

void buffer_block(TextBuffer *buffer, Ink ink, int indent, const char *text)
{
    g_autofree char *plain = text_plain(text);
    g_auto(GStrv) lines = g_strsplit_set(plain, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_string_append_printf(buffer->text, "%*s", **line ? indent : 0, "");
        paint(buffer, ink, *line);
        buffer_end_line(buffer);
    }
}

void buffer_repeat(TextBuffer *buffer, Ink ink, const char *text, int count)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append(all, text);
    buffer_add(buffer, ink, "%s", all->str);
}

void buffer_markup(TextBuffer *buffer, const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autofree char *printable = text_plain(text);
    g_string_append(plain, printable);
    /* XML forbids these two, even as references. */
    g_string_replace(plain, "\uFFFE", "\uFFFD", 0);
    g_string_replace(plain, "\uFFFF", "\uFFFD", 0);
    g_autofree char *escaped = g_markup_escape_text(plain->str, -1);
    g_string_append(buffer->text, escaped);
}

Speed buffer_speed(const TextBuffer *buffer, double duration_ms)
{
    double slow_ms = buffer->options->slow_ms ? buffer->options->slow_ms : USUAL_SLOW_MS;
    if (duration_ms > slow_ms)
        return SPEED_SLOW;
    return duration_ms > slow_ms / 2 ? SPEED_MEDIUM : SPEED_FAST;
}

int terminal_columns(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static gboolean is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value;
}

gboolean buffer_wants_color(int choice, gboolean is_terminal)
{
    if (choice >= 0)
        return choice;
    if (is_set("FORCE_COLOR"))
        return !g_str_equal(g_getenv("FORCE_COLOR"), "0");
    return !is_set("NO_COLOR") && is_terminal;
}

TextBuffer buffer_for_file(const Tree *tree, const ReportOptions *options)
{
    return (TextBuffer){g_string_new(NULL), FALSE, tree, options, FALSE, USUAL_COLUMNS};
}

TextBuffer buffer_for_stdout(const Tree *tree, const ReportOptions *options)
{
    TextBuffer buffer = buffer_for_file(tree, options);
    int columns = terminal_columns(STDOUT_FILENO);
    buffer.is_terminal = columns > 0;
    buffer.columns = columns > 0 ? columns : buffer.columns;
    buffer.color = buffer_wants_color(options->color, buffer.is_terminal);
    return buffer;
}
