#include "report/coverage_formats.h"

#include "base/ask.h"
#include "base/error.h"

static const char *const formats[] = {"text", "text-summary", "lcov",      "html",
                                      "json", "json-summary", "cobertura", NULL};

gboolean coverage_check_reporters(char *const *names, GError **error)
{
    for (; *names; names++) {
        if (g_strv_contains(formats, *names))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)formats);
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "There is no coverage reporter \"%.80s\".\nUse one of %s.", *names,
                          known);
    }
    return TRUE;
}

gboolean coverage_has_files(const CoverageFormat *format)
{
    for (char **name = format->reporters; *name; name++) {
        if (!g_str_has_prefix(*name, "text"))
            return TRUE;
    }
    return FALSE;
}

char *coverage_write(const GPtrArray *coverage, const CoverageFormat *format, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_strv(request, "reporters",
                  *format->reporters ? format->reporters : (char *[]){"text", NULL});
    json_add_string(request, "root", format->root);
    json_add_string(request, "dir", format->dir);
    cJSON_AddBoolToObject(request, "color", format->color);
    cJSON_AddNumberToObject(request, "columns", format->columns);
    cJSON_AddItemToObject(request, "files", coverage_describe(coverage, NULL));

    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) answer = ask_bundle("node", "coverage-report.cjs", request,
                                         "the coverage report to be written", &cause);
    if (json_string(answer, "text"))
        return g_strdup(json_string(answer, "text"));
    perch_fail(error, PERCH_ERROR_TOOL,
               "The coverage report cannot be written: %s\nCheck %s, or choose another folder with "
               "--coverage-dir.",
               cause ? cause->message : "no answer", format->dir);
    return NULL;
}
