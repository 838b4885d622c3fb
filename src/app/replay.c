#include "app/replay.h"

typedef struct {
    Report *report;
    guint run;
} Replay;

static gboolean list_file(Node *node, gpointer files)
{
    if (node->kind == NODE_FILE && !node_is_step(node))
        g_array_append_val(files, node->id);
    return node->kind != NODE_FILE;
}

static gboolean replay_test(Node *node, gpointer data)
{
    const Replay *replay = data;
    if (node->kind == NODE_TEST && node->run == replay->run)
        report_handle(replay->report, &(Event){EVENT_TEST, replay->run, node->id}, NULL);
    return TRUE;
}

static gboolean replay_file(Node *node, gpointer data)
{
    const Replay *replay = data;
    if (node->kind == NODE_FILE && node->run == replay->run) {
        node_walk(node, replay_test, data);
        report_handle(replay->report,
                      &(Event){node_is_step(node) ? EVENT_STEP : EVENT_FILE, replay->run, node->id},
                      NULL);
    }
    return node->kind != NODE_FILE;
}

void replay_files(Report *report, const Tree *tree, guint run, RunStart start)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(TestId));
    node_walk(tree_root(tree), list_file, files);
    start.files = (const TestId *)(void *)files->data;
    start.file_count = files->len;
    report_handle(report, &(Event){EVENT_RUN_START, run, .run_start = start}, NULL);
    node_walk(tree_root(tree), replay_file, &(Replay){report, run});
}

static gboolean add_duration(Node *node, gpointer total_ms)
{
    *(double *)total_ms += node->result.duration_ms;
    return node->kind != NODE_TEST;
}

void replay_end(Report *report, const Tree *tree, guint run, RunEnd end)
{
    node_walk(tree_root(tree), add_duration, &end.test_ms);
    end.total_ms = end.test_ms;
    report_handle(report, &(Event){EVENT_RUN_END, run, .run_end = end}, NULL);
}
