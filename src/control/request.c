#include "control/request.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"

enum {
    MOST_PATTERNS = 1000,
    MOST_PATTERN_BYTES = 4096,
};

static const struct {
    const char *name;
    Effort effort;
} methods[] = {
    [METHOD_STATUS] = {"status", EFFORT_UPDATE},
    [METHOD_RUN] = {"run", EFFORT_RERUN},
    [METHOD_EXPLAIN] = {"explain", EFFORT_UPDATE},
    [METHOD_LIST] = {"list"},
    [METHOD_WHY] = {"why"},
    [METHOD_FOLLOW] = {"follow"},
    [METHOD_STOP] = {"stop"},
    [METHOD_SUCCEED] = {"succeed"},
};

void control_request_free(ControlRequest *request)
{
    g_strfreev(request->inquiry.patterns);
    g_array_unref(request->inquiry.ids);
    g_free(request->inquiry.cwd);
    g_strfreev(request->inquiry.env);
    g_free(request->inquiry.node);
    g_free(request->place);
    g_free(request->settings);
    g_free(request);
}

static gboolean read_texts(const cJSON *message, const char *key, GStrv *texts, GError **error)
{
    const cJSON *list = json_get(message, key);
    gboolean is_sound = !list || cJSON_IsArray(list);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    JSON_EACH (item, list) {
        is_sound &= cJSON_IsString(item) != 0;
        if (is_sound)
            g_strv_builder_add(builder, item->valuestring);
    }
    *texts = g_strv_builder_end(builder);
    return is_sound || perch_fail(error, PERCH_ERROR_USAGE, "`%s` must be a list of strings.", key);
}

static gboolean read_selection(const cJSON *message, Inquiry *inquiry, GError **error)
{
    g_auto(GStrv) ids = NULL;
    if (!read_texts(message, "patterns", &inquiry->patterns, error) ||
        !read_texts(message, "ids", &ids, error))
        return FALSE;
    if (g_strv_length(inquiry->patterns) + g_strv_length(ids) > MOST_PATTERNS)
        return perch_fail(error, PERCH_ERROR_USAGE, "A request may have %d patterns and ids.",
                          MOST_PATTERNS);
    for (char **pattern = inquiry->patterns; *pattern; pattern++) {
        if (strlen(*pattern) > MOST_PATTERN_BYTES)
            return perch_fail(error, PERCH_ERROR_USAGE, "A pattern may have %d bytes.",
                              MOST_PATTERN_BYTES);
    }
    for (char **text = ids; *text; text++) {
        TestId id = test_id_parse(*text);
        if (!id)
            return perch_fail(error, PERCH_ERROR_USAGE, "\"%.40s\" is no id.", *text);
        g_array_append_val(inquiry->ids, id);
    }
    return !json_get(message, "env") || read_texts(message, "env", &inquiry->env, error);
}

static gboolean read_request(ControlRequest *request, const cJSON *message, const char *cwd,
                             GError **error)
{
    if (!cJSON_IsObject(message))
        return perch_fail(error, PERCH_ERROR_USAGE, "A request is a JSON object on one line.");
    if (json_number(message, "version", 0) != CONTROL_VERSION)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "This perch takes requests with \"version\": %d.", CONTROL_VERSION);
    gsize index = 0;
    while (index < G_N_ELEMENTS(methods) &&
           g_strcmp0(methods[index].name, json_string(message, "method")) != 0)
        index++;
    if (index == G_N_ELEMENTS(methods))
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "`method` must be status, run, explain, list, why, follow or stop.");
    request->method = (Method)index;
    request->wants_all = json_bool(message, "all") || index == METHOD_LIST;
    request->place = g_strdup(json_string(message, "place"));
    request->settings = g_strdup(json_string(message, "settings"));
    if (index == METHOD_WHY && !request->place)
        return perch_fail(error, PERCH_ERROR_USAGE, "`why` needs a `place`, as FILE:LINE.");

    Inquiry *inquiry = &request->inquiry;
    const char *given = json_string(message, "cwd");
    inquiry->effort = methods[index].effort;
    inquiry->explains = index == METHOD_EXPLAIN;
    inquiry->bails = json_bool(message, "bail");
    inquiry->cwd = g_canonicalize_filename(given ? given : cwd, cwd);
    inquiry->node = g_strdup(json_string(message, "node"));
    return read_selection(message, inquiry, error);
}

ControlRequest *control_request_parse(const char *bytes, gsize length, const char *cwd,
                                      GError **error)
{
    g_autoptr(cJSON) message = cJSON_ParseWithLength(bytes, length);
    g_autoptr(ControlRequest) request = g_new0(ControlRequest, 1);
    request->inquiry.ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    return read_request(request, message, cwd, error) ? g_steal_pointer(&request) : NULL;
}

char *control_folder(const char *cwd, const char *root)
{
    char *folder = g_strdup(cwd);
    while (!g_str_equal(folder, root)) {
        g_autofree char *manifest = g_build_filename(folder, "package.json", NULL);
        if (g_file_test(manifest, G_FILE_TEST_EXISTS) || !path_climb(folder))
            break;
    }
    return folder;
}

char *control_address(const char *cwd, const char *root)
{
    g_autofree char *folder = control_folder(cwd, root);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    return g_strdup_printf("perch-%u-%s", (guint)getuid(), sum);
}
