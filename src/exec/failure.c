#include "exec/failure.h"

#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "event/failure_json.h"

enum {
    MOST_FRAMES = 50,
    CONTEXT_LINES = 2,
    MOST_LINE_BYTES = 1000, /* of a line in a code frame or a stack */
};

/* Cuts ":number" off the end of text. */
static guint pop_number(char *text)
{
    char *colon = strrchr(text, ':');
    guint64 number = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &number, NULL))
        return 0;
    *colon = '\0';
    return (guint)number;
}

static char *users_file(const char *name, gboolean with_own)
{
    g_autofree char *own = path_of_libexec("");
    g_autofree char *path =
        g_str_has_prefix(name, "file:///")
            ? g_uri_unescape_segment(name + strlen("file://"), name + strcspn(name, "?#"), NULL)
            : g_strdup(name);
    if (!path || *path != '/' || path_is_installed(path) ||
        (!with_own && path_is_within(path, own)))
        return NULL;
    return g_steal_pointer(&path);
}

/* V8 writes "at name (place)" or "at place". A path may hold brackets too, but never starts with
 * anything but a slash or a scheme. */
static void add_frame(GArray *frames, char *line, gboolean with_own)
{
    line = g_strstrip(line);
    if (!g_str_has_prefix(line, "at "))
        return;
    char *place = line + strlen(g_str_has_prefix(line, "at async ") ? "at async " : "at ");
    const char *function = NULL;
    char *bracket = strstr(place, " (");
    if (bracket && g_str_has_suffix(place, ")")) {
        place[strlen(place) - 1] = '\0';
        *bracket = '\0';
        function = place;
        place = bracket + strlen(" (");
    }
    guint column = pop_number(place), row = pop_number(place);
    char *file = row ? users_file(place, with_own) : NULL;
    if (file)
        g_array_append_vals(frames, &(Frame){g_strdup(function), {file, row, column}}, 1);
}

void failure_read_frames(Failure *failure, gboolean with_own)
{
    g_array_set_size(failure->frames, 0);
    if (!failure->stack)
        return;
    /* The message, which begins in the first line, may quote another stack. */
    gsize length = strlen(failure->message);
    gsize reach = strnlen(failure->stack, strcspn(failure->stack, "\n") + length);
    const char *header = memmem(failure->stack, reach, failure->message, length);
    g_autofree char *copy = g_strdup(header ? header + length : failure->stack);
    for (char *rest = copy; rest && failure->frames->len < MOST_FRAMES;)
        add_frame(failure->frames, strsep(&rest, "\n"), with_own);
}

static void read_excerpt(Failure *failure)
{
    const Place *place = &failure->place;
    FILE *file = g_file_test(place->file, G_FILE_TEST_IS_REGULAR) ? fopen(place->file, "re") : NULL;
    if (!file)
        return;
    failure->excerpt_line = place->line > CONTEXT_LINES ? place->line - CONTEXT_LINES : 1;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autofree char *line = NULL;
    size_t size = 0;
    guint number = 0;
    while (number < place->line + CONTEXT_LINES && getline(&line, &size, file) > 0) {
        if (++number < failure->excerpt_line)
            continue;
        const char *text = number == 1 ? line + text_mark_length(line) : line;
        g_autofree char *valid =
            g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\r\n"), MOST_LINE_BYTES));
        g_strv_builder_add(lines, valid);
    }
    (void)fclose(file);
    if (number >= place->line)
        failure->excerpt = g_strv_builder_end(lines);
}

void failure_set_place(Failure *failure, const char *file, guint line, guint column)
{
    g_free(failure->place.file);
    g_clear_pointer(&failure->excerpt, g_strfreev);
    failure->place = (Place){g_strdup(file), line, column};
    if (line > 0)
        read_excerpt(failure);
}

Failure *failure_from_runner(const cJSON *error)
{
    Failure *failure = failure_from_json(error, NULL);
    failure_read_frames(failure, FALSE);
    if (failure->place.line > 0) {
        read_excerpt(failure);
    } else if (!failure->place.file && failure->frames->len > 0) {
        const Place *top = &g_array_index(failure->frames, Frame, 0).place;
        failure_set_place(failure, top->file, top->line, top->column);
    }
    return failure;
}
