#include "event/explanation.h"

#include "base/path.h"
#include "base/text.h"

typedef struct {
    const char *cwd;
    LineFunc write;
    gpointer data;
} Writer;

G_GNUC_PRINTF(3, 4) static void put(const Writer *writer, LineKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *plain = text_line(text);
    writer->write(kind, plain, writer->data);
}

static const char *text_at(const cJSON *object, const char *key)
{
    return json_string(object, key) ? json_string(object, key) : "";
}

static void put_place(const Writer *writer, const cJSON *place)
{
    g_autofree char *path = g_canonicalize_filename(text_at(place, "file"), writer->cwd);
    g_autofree char *name = path_relative(path, writer->cwd);
    const char *function = text_at(place, "function");
    put(writer, LINE_PLACE, "%s:%u%s%s", name, json_uint(place, "line"), *function ? ", in " : "",
        function);
}

static void put_edits(const Writer *writer, const cJSON *explanation)
{
    const cJSON *edits = json_get(explanation, "edits");
    int count = cJSON_GetArraySize(edits);
    if (count > 0 && json_bool(explanation, "guilty"))
        put(writer, LINE_HEADING, "%s",
            count > 1 ? "The edits that break it together" : "The edit that broke it");
    else if (count > 0)
        put(writer, LINE_HEADING, "Changed since %s",
            g_str_equal(text_at(explanation, "since"), "pass") ? "it passed" : "HEAD");
    JSON_EACH (edit, edits) {
        put_place(writer, edit);
        g_auto(GStrv) lines = g_strsplit(text_at(edit, "diff"), "\n", -1);
        for (char **line = lines; *line; line++) {
            LineKind kind = **line == '+' ? LINE_ADDED : LINE_REMARK;
            put(writer, **line == '-' ? LINE_REMOVED : kind, "%s", *line);
        }
    }
    if (json_uint(explanation, "moreEdits") > 0)
        put(writer, LINE_REMARK, "and %u more", json_uint(explanation, "moreEdits"));
}

static void put_notes(const Writer *writer, const cJSON *explanation)
{
    JSON_EACH (note, json_get(explanation, "notes"))
        put(writer, LINE_REMARK, "%s", cJSON_IsString(note) ? note->valuestring : "");
}

static void put_values(const Writer *writer, const cJSON *frames)
{
    gboolean has_heading = FALSE;
    JSON_EACH (frame, frames) {
        const cJSON *values = json_get(frame, "values");
        if (cJSON_GetArraySize(values) == 0)
            continue;
        if (!has_heading)
            put(writer, LINE_HEADING, "The values when it failed");
        has_heading = TRUE;
        put_place(writer, frame);
        put(writer, LINE_REMARK, "  %s", text_at(frame, "code"));
        JSON_EACH (value, values)
            put(writer, LINE_TEXT, "  %s = %s", text_at(value, "name"), text_at(value, "text"));
    }
}

void explanation_lay_out(const cJSON *explanation, Section sections, const char *cwd,
                         LineFunc write, gpointer data)
{
    const Writer writer = {cwd, write, data};
    const char *finding = json_string(explanation, "finding");
    if (finding && (sections & SECTION_FINDING)) {
        put(&writer, LINE_FINDING, "%s", finding);
        if (json_bool(explanation, "guilty"))
            put_edits(&writer, explanation);
        put_notes(&writer, explanation);
        if (json_string(explanation, "command"))
            put(&writer, LINE_REMARK, "To see it: %s", json_string(explanation, "command"));
    }
    if (sections & SECTION_VALUES)
        put_values(&writer, json_get(explanation, "frames"));
    if (!json_bool(explanation, "guilty") && (sections & SECTION_CHANGES))
        put_edits(&writer, explanation);
    if (!finding && (sections & SECTION_CHANGES))
        put_notes(&writer, explanation);
}

static void append_line(LineKind kind, const char *text, gpointer all)
{
    g_string_append_printf(all, "%s%s\n", kind <= LINE_HEADING ? "\n" : "", text);
}

char *explanation_text(const cJSON *explanation, const char *cwd)
{
    GString *all = g_string_new(NULL);
    explanation_lay_out(explanation, SECTION_FINDING | SECTION_VALUES | SECTION_CHANGES, cwd,
                        append_line, all);
    return g_string_free(all, FALSE);
}
