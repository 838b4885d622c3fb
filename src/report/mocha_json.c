#include "report/mocha_json.h"

#include <math.h>

enum {
    MS_PER_S = 1000,
    US_PER_MS = 1000,
};

static void add_moment(cJSON *object, const char *key, gint64 ms)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(ms / MS_PER_S);
    g_autofree char *seconds = g_date_time_format(moment, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *text = g_strdup_printf("%s.%03dZ", seconds, (int)(ms % MS_PER_S));
    json_add_string(object, key, text);
}

cJSON *mocha_json_stats(const ResultList *list)
{
    gint64 now_ms = g_get_real_time() / US_PER_MS, duration_ms = llround(list->duration_ms);
    cJSON *stats = cJSON_CreateObject();
    cJSON_AddNumberToObject(stats, "suites", list->suites);
    cJSON_AddNumberToObject(stats, "tests",
                            list->passed + list->pending + list->failed - list->errors);
    cJSON_AddNumberToObject(stats, "passes", list->passed);
    cJSON_AddNumberToObject(stats, "pending", list->pending);
    cJSON_AddNumberToObject(stats, "failures", list->failed);
    add_moment(stats, "start", now_ms - duration_ms);
    add_moment(stats, "end", now_ms);
    cJSON_AddNumberToObject(stats, "duration", (double)duration_ms);
    return stats;
}

static void add_attempts(cJSON *test, const ResultRow *row)
{
    cJSON *attempts = cJSON_AddArrayToObject(test, "failedAttempts");
    for (guint i = 0; i < row_failure_count(row); i++) {
        cJSON *attempt = cJSON_CreateObject();
        json_add_string(attempt, "message", row_failure(row, i)->message);
        json_add_string(attempt, "stack", row_failure(row, i)->stack);
        cJSON_AddItemToArray(attempts, attempt);
    }
}

cJSON *mocha_json_test(const TextBuffer *buffer, const ResultRow *row)
{
    static const char *const speeds[] = {
        [SPEED_FAST] = "fast", [SPEED_MEDIUM] = "medium", [SPEED_SLOW] = "slow"};
    const Result *result = row->result;
    cJSON *test = cJSON_CreateObject();
    json_add_string(test, "title", row->title);
    json_add_string(test, "fullTitle", row->full_title);
    json_add_string(test, "file", row->node ? row->path : NULL);
    if (row_has_passed(row) || row_has_failed(row))
        cJSON_AddNumberToObject(test, "duration", round(result->duration_ms));
    cJSON_AddNumberToObject(test, "currentRetry", MAX(result->attempts, 1) - 1);
    if (row_has_passed(row))
        json_add_string(test, "speed", speeds[buffer_speed(buffer, result->duration_ms)]);
    if (row_has_passed(row) && row_failure_count(row) > 0)
        add_attempts(test, row);
    if (result->cached)
        cJSON_AddTrueToObject(test, "cached");
    return test;
}
