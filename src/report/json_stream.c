/* A JSON array a line, as Mocha writes them. The first has the number of tests, which is known only
 * once every file has been loaded. */
#include "report/mocha_json.h"
#include "report/reporter.h"

/* Takes value. */
static void print_line(TextBuffer *buffer, const char *kind, cJSON *value)
{
    g_autofree char *text = json_print(value);
    g_string_append_printf(buffer->text, "[\"%s\",%s]\n", kind, text);
    cJSON_Delete(value);
}

static void print_failure(TextBuffer *buffer, const ResultRow *row)
{
    g_autofree char *messages = row_messages(row);
    g_autofree char *stacks = row_stacks(row);
    cJSON *test = mocha_json_test(buffer, row);
    json_add_string(test, "err", messages);
    json_add_string(test, "stack", stacks);
    print_line(buffer, "fail", test);
}

static void print(const ResultList *list, TextBuffer *buffer)
{
    cJSON *stats = mocha_json_stats(list);
    buffer_line(buffer, INK_PLAIN, "[\"start\",{\"total\":%u}]", json_uint(stats, "tests"));
    for (guint i = 0; i < list->rows->len; i++) {
        const ResultRow *row = list->rows->pdata[i];
        if (row_has_passed(row))
            print_line(buffer, "pass", mocha_json_test(buffer, row));
        else if (row_has_failed(row))
            print_failure(buffer, row);
    }
    print_line(buffer, "end", stats);
}

const Reporter json_stream_reporter = {"json-stream", .print = print};
