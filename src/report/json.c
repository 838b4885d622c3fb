/* One JSON object, as Mocha writes it. */
#include "report/mocha_json.h"
#include "report/reporter.h"

static cJSON *test_of(const TextBuffer *buffer, const ResultRow *row)
{
    cJSON *test = mocha_json_test(buffer, row);
    cJSON *error = cJSON_AddObjectToObject(test, "err");
    if (!row_has_failed(row))
        return test;
    const Failure *last = row_failure(row, row_failure_count(row) - 1);
    g_autofree char *stacks = row_stacks(row);
    g_autofree char *messages = row_messages(row);
    json_add_string(error, "stack", stacks);
    json_add_string(error, "message", messages);
    json_add_string(error, "name", last->name);
    json_add_string(error, "actual", last->actual);
    json_add_string(error, "expected", last->expected);
    return test;
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    g_autoptr(cJSON) all = cJSON_CreateObject();
    cJSON_AddItemToObject(all, "stats", mocha_json_stats(list));
    cJSON *tests = cJSON_AddArrayToObject(all, "tests");
    cJSON *pending = cJSON_AddArrayToObject(all, "pending");
    cJSON *failures = cJSON_AddArrayToObject(all, "failures");
    cJSON *passes = cJSON_AddArrayToObject(all, "passes");
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (!row->result)
            continue;
        cJSON *test = test_of(buffer, row);
        cJSON *unless_failed = row_has_passed(row) ? passes : pending;
        if (row_is_test(row))
            cJSON_AddItemToArray(tests, cJSON_Duplicate(test, TRUE));
        cJSON_AddItemToArray(row_has_failed(row) ? failures : unless_failed, test);
    }

    /* cJSON lays out with tabs, and escapes those within strings. */
    char *text = cJSON_Print(all);
    for (const char *at = text; *at; at++) {
        if (*at == '\t')
            g_string_append(buffer->text, at[-1] == ':' ? " " : "  ");
        else
            g_string_append_c(buffer->text, *at);
    }
    cJSON_free(text);
    buffer_end_line(buffer);
}

static const char *const settings[] = {"output", NULL};
const Reporter json_reporter = {"json", .settings = settings, .print = print};
