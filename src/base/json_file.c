#include "base/json_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_BYTES ((gsize)JSON_MAX_MIB << 20)

/* One pass that turns lenient text into strict JSON of the same length, by blanking, so that
 * cJSON's offsets still point into what the user wrote. */
typedef struct {
    const char *name;
    char *at;
    guint line, depth;
    char last;     /* the first byte of the last token */
    char *comma;   /* the last token, if it is a comma that follows a value */
    GArray *lines; /* guint: where each value starts, parents first */
} Scan;

guint json_line(const cJSON *value)
{
    return (guint)value->valueint;
}

void json_set_line(cJSON *value, guint line)
{
    value->valueint = (int)line;
}

static gboolean refuse_size(const char *name, GError **error)
{
    return perch_fail(error, PERCH_ERROR_CONFIG,
                      "%s:1: the file is larger than %d MiB\nMove data out of it.", name,
                      JSON_MAX_MIB);
}

static void blank_until(Scan *scan, const char *end)
{
    for (; scan->at < end; scan->at++) {
        if (*scan->at == '\n')
            scan->line++;
        else
            *scan->at = ' ';
    }
}

static gboolean blank_block_comment(Scan *scan, GError **error)
{
    const char *end = strstr(scan->at + 2, "*/");
    if (!end)
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s:%u: this comment never ends\nClose it with */.", scan->name,
                          scan->line);
    blank_until(scan, end + 2);
    return TRUE;
}

static gboolean pass_string(Scan *scan, GError **error)
{
    for (scan->at++; *scan->at && *scan->at != '\n'; scan->at++) {
        if (*scan->at == '"')
            return TRUE;
        if (g_str_has_prefix(scan->at, "\\\"") || g_str_has_prefix(scan->at, "\\\\"))
            scan->at++;
    }
    return perch_fail(error, PERCH_ERROR_CONFIG,
                      "%s:%u: this string never ends\nClose it with \" on the same line.",
                      scan->name, scan->line);
}

static gboolean pass_token(Scan *scan, GError **error)
{
    char token = *scan->at;
    gboolean closes = token == '}' || token == ']';
    gboolean wants_value = !scan->last || strchr("{[,", scan->last);

    if (closes && scan->comma)
        *scan->comma = ' ';
    if (!closes && wants_value)
        g_array_append_val(scan->lines, scan->line);
    scan->comma = token == ',' && !wants_value ? scan->at : NULL;
    scan->last = token;

    if (closes && scan->depth > 0)
        scan->depth--;
    if ((token == '{' || token == '[') && ++scan->depth > JSON_MAX_DEPTH)
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s:%u: values are nested more than %d deep\nFlatten them.", scan->name,
                          scan->line, JSON_MAX_DEPTH);
    if (token == '"' && !pass_string(scan, error))
        return FALSE;
    scan->at++;
    return TRUE;
}

static gboolean make_strict(Scan *scan, GError **error)
{
    blank_until(scan, scan->at + text_mark_length(scan->at));
    gboolean ok = TRUE;
    while (ok && *scan->at) {
        if ((guchar)*scan->at <= ' ')
            blank_until(scan, scan->at + 1);
        else if (scan->at[0] == '/' && scan->at[1] == '/')
            blank_until(scan, scan->at + strcspn(scan->at, "\n"));
        else if (scan->at[0] == '/' && scan->at[1] == '*')
            ok = blank_block_comment(scan, error);
        else
            ok = pass_token(scan, error);
    }
    return ok;
}

static void drop_repeated_keys(cJSON *object)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *member = object->child; member; member = member->next) {
        cJSON *earlier = g_hash_table_lookup(seen, member->string);
        g_hash_table_replace(seen, member->string, member);
        if (earlier)
            cJSON_Delete(cJSON_DetachItemViaPointer(object, earlier));
    }
}

static void finish_value(cJSON *value, const GArray *lines, guint *next)
{
    json_set_line(value, *next < lines->len ? g_array_index(lines, guint, (*next)++) : 0);
    for (cJSON *child = value->child; child; child = child->next)
        finish_value(child, lines, next);
    if (cJSON_IsObject(value))
        drop_repeated_keys(value);
}

static void report_syntax(const char *text, const char *stop, const char *name, GError **error)
{
    guint line = 1;
    for (const char *at = text; at < stop; at++)
        line += *at == '\n';
    perch_fail(error, PERCH_ERROR_CONFIG, "%s:%u: %s", name, line,
               *stop ? "this is not valid JSON\n"
                       "Look for a missing comma, colon or double quote here or just before."
                     : "the JSON ends too early\nClose each { and [.");
}

cJSON *json_parse_lenient(const char *text, gsize length, const char *name, GError **error)
{
    if (length > MAX_BYTES) {
        refuse_size(name, error);
        return NULL;
    }
    g_autofree char *strict = g_strndup(text ? text : "", length);
    if (strlen(strict) != length) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s:1: this is not UTF-8 text\nSave it as UTF-8.",
                   name);
        return NULL;
    }

    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
    Scan scan = {.name = name, .at = strict, .line = 1, .lines = lines};
    if (!make_strict(&scan, error))
        return NULL;
    if (!scan.last)
        return cJSON_CreateObject();

    const char *stop = strict;
    cJSON *value = cJSON_ParseWithOpts(g_strchomp(strict), &stop, TRUE);
    if (!value) {
        report_syntax(strict, stop, name, error);
        return NULL;
    }
    guint next = 0;
    finish_value(value, lines, &next);
    return value;
}

char *json_read_text(const char *path, gsize *length, GError **error)
{
    struct stat info;
    int problem = stat(path, &info) != 0 ? errno : 0;
    if (!problem && !S_ISREG(info.st_mode))
        problem = S_ISDIR(info.st_mode) ? EISDIR : EINVAL;
    if (problem) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(problem),
                    "cannot read %s: %s\nCheck that it is a file that you may read.", path,
                    g_strerror(problem));
        return NULL;
    }
    if ((gsize)info.st_size > MAX_BYTES) {
        refuse_size(path, error);
        return NULL;
    }
    char *text = NULL;
    g_file_get_contents(path, &text, length, error);
    return text;
}

cJSON *json_read_file(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = json_read_text(path, &length, error);
    return text ? json_parse_lenient(text, length, path, error) : NULL;
}
