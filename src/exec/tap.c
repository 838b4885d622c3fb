#include "exec/tap.h"

#include "base/text.h"

#include <string.h>

enum {
    INDENT = 4,
    MOST_DEPTH = 32,
    MOST_LINE_BYTES = 64 * 1024,
    MOST_DETAILS_BYTES = 256 * 1024
};

struct Tap {
    TapHooks hooks;
    gpointer data;
    GString *line;
    GPtrArray *levels[MOST_DEPTH + 1]; /* the points that wait for their parent's line */
    TapPoint *last;                    /* to which details belong */
    gsize yaml_indent;                 /* 0 outside a YAML block */
    guint64 planned, seen;
    gboolean has_plan;
    char *bail_out;
};

static void point_free(gpointer data)
{
    TapPoint *point = data;
    g_free(point->title);
    g_free(point->note);
    g_string_free(point->details, TRUE);
    g_ptr_array_unref(point->subtests);
    g_free(point);
}

Tap *tap_new(const TapHooks *hooks, gpointer data)
{
    Tap *tap = g_new0(Tap, 1);
    *tap = (Tap){*hooks, data, g_string_new(NULL)};
    for (gsize i = 0; i < G_N_ELEMENTS(tap->levels); i++)
        tap->levels[i] = g_ptr_array_new_with_free_func(point_free);
    return tap;
}

void tap_free(Tap *tap)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tap->levels); i++)
        g_ptr_array_unref(tap->levels[i]);
    g_string_free(tap->line, TRUE);
    g_free(tap->bail_out);
    g_free(tap);
}

static void deliver(Tap *tap, gsize depth)
{
    GPtrArray *points = tap->levels[depth];
    for (guint i = 0; i < points->len; i++)
        tap->hooks.point(points->pdata[i], tap->data);
    g_ptr_array_set_size(points, 0);
    tap->last = NULL;
}

static gboolean take_word(const char **text, const char *word)
{
    gsize length = strlen(word);
    if (strncmp(*text, word, length) != 0 || g_ascii_isalnum((*text)[length]))
        return FALSE;
    *text += length + strspn(*text + length, " \t");
    return TRUE;
}

static gboolean read_directive(TapPoint *point, const char *text)
{
    text += strspn(text, " \t");
    gboolean is_todo = g_ascii_strncasecmp(text, "todo", 4) == 0 && !g_ascii_isalnum(text[4]);
    if (!is_todo && g_ascii_strncasecmp(text, "skip", 4) != 0)
        return FALSE;
    point->status = is_todo ? STATUS_TODO : STATUS_SKIPPED;
    char *note = g_strstrip(g_strdup(text + strcspn(text, " \t")));
    point->note = *note ? note : (g_free(note), NULL);
    return TRUE;
}

/* text follows "ok" or "not ok". */
static void read_description(TapPoint *point, const char *text, guint64 number)
{
    gsize digits = strspn(text, "0123456789");
    if (!g_ascii_isgraph(text[digits]))
        text += digits + strspn(text + digits, " \t");
    take_word(&text, "-");

    GString *title = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (*at == '#' && (at == text || g_ascii_isspace(at[-1])) && read_directive(point, at + 1))
            break;
        at += *at == '\\' && (at[1] == '#' || at[1] == '\\');
        g_string_append_c(title, *at);
    }
    if (!*g_strstrip(title->str))
        g_string_printf(title, "test %" G_GUINT64_FORMAT, number);
    point->title = g_string_free(title, FALSE);
}

static gboolean read_point(Tap *tap, const char *text, gsize depth)
{
    gboolean failed = take_word(&text, "not ok");
    if (!failed && !take_word(&text, "ok"))
        return FALSE;
    deliver(tap, 0);
    TapPoint *point = tap->last = g_new0(TapPoint, 1);
    point->status = failed ? STATUS_FAILED : STATUS_PASSED;
    point->details = g_string_new(NULL);
    point->subtests = tap->levels[depth + 1];
    tap->levels[depth + 1] = g_ptr_array_new_with_free_func(point_free);
    g_ptr_array_add(tap->levels[depth], point);
    read_description(point, text, depth == 0 ? ++tap->seen : tap->levels[depth]->len);
    return TRUE;
}

static void add_detail(Tap *tap, const char *text)
{
    if (tap->last && tap->last->details->len < MOST_DETAILS_BYTES)
        g_string_append_printf(tap->last->details, "%s\n", text);
}

static gboolean read_yaml(Tap *tap, const char *line, gsize indent)
{
    if (tap->yaml_indent == 0) {
        tap->yaml_indent = tap->last && strcmp(line + indent, "---") == 0 ? indent : 0;
        return tap->yaml_indent > 0;
    }
    gboolean is_inside = indent >= tap->yaml_indent || !line[indent];
    if (!is_inside || strcmp(line + MIN(indent, tap->yaml_indent), "...") == 0)
        tap->yaml_indent = 0;
    else
        add_detail(tap, line + MIN(indent, tap->yaml_indent));
    return is_inside;
}

static void read_comment(Tap *tap, const char *line, const char *text)
{
    text += strspn(text, "# ");
    if (g_str_has_prefix(text, "Subtest"))
        deliver(tap, 0);
    else if (tap->last && tap->last->status == STATUS_FAILED)
        add_detail(tap, text);
    else
        tap->hooks.stray(line, tap->data);
}

static void read_line(Tap *tap, const char *line)
{
    gsize indent = strspn(line, " "), depth = indent / INDENT;
    const char *text = line + indent;
    if (read_yaml(tap, line, indent) ||
        (indent % INDENT == 0 && depth < MOST_DEPTH && read_point(tap, text, depth)))
        return;
    if (*text == '#') {
        read_comment(tap, line, text);
    } else if (g_str_has_prefix(text, "1..") && g_ascii_isdigit(text[3])) {
        /* A program with several groups, such as cmocka's, prints a plan for each. */
        tap->planned += indent == 0 ? g_ascii_strtoull(text + 3, NULL, 10) : 0;
        tap->has_plan |= indent == 0;
        tap->last = NULL;
    } else if (g_ascii_strncasecmp(text, "Bail out!", strlen("Bail out!")) == 0) {
        tap->bail_out = tap->bail_out ? tap->bail_out : g_strdup(text);
    } else if (*text && !g_str_has_prefix(text, "TAP version")) {
        tap->hooks.stray(line, tap->data);
    }
}

static void end_line(Tap *tap)
{
    g_autofree char *valid = g_utf8_make_valid(tap->line->str, (gssize)tap->line->len);
    g_string_truncate(tap->line, 0);
    read_line(tap, g_strchomp(valid + text_mark_length(valid)));
}

void tap_feed(Tap *tap, const char *bytes, gsize length)
{
    for (const char *end = bytes + length; bytes < end; bytes++) {
        if (*bytes == '\n')
            end_line(tap);
        else if (tap->line->len < MOST_LINE_BYTES)
            g_string_append_c(tap->line, *bytes);
    }
}

char *tap_finish(Tap *tap)
{
    end_line(tap);
    for (gsize depth = 0; depth < G_N_ELEMENTS(tap->levels); depth++)
        deliver(tap, depth); /* subtests whose parent never reported may hold failures */
    if (tap->bail_out)
        return g_steal_pointer(&tap->bail_out);
    if (!tap->has_plan)
        return g_strdup("The command printed no TAP plan, such as 1..3.");
    if (tap->planned == tap->seen)
        return NULL;
    return g_strdup_printf("The command planned %" G_GUINT64_FORMAT
                           " tests, and reported %" G_GUINT64_FORMAT ".",
                           tap->planned, tap->seen);
}
