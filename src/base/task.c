#include "base/task.h"

struct Task {
    TaskFunc work, done;
    gpointer data;
    GThread *thread;
    GSource *arrival;
};

static GPrivate calling;

static gpointer run(gpointer data)
{
    Task *task = data;
    g_private_set(&calling, task);
    task->work(task->data);
    g_private_set(&calling, NULL);
    g_source_attach(task->arrival, NULL);
    return NULL;
}

static gboolean on_arrival(gpointer data)
{
    const Task *task = data;
    task->done(task->data);
    return G_SOURCE_REMOVE;
}

Task *task_start(TaskFunc work, TaskFunc done, gpointer data)
{
    Task *task = g_new0(Task, 1);
    *task = (Task){work, done, data, .arrival = g_idle_source_new()};
    g_source_set_priority(task->arrival, G_PRIORITY_DEFAULT);
    g_source_set_callback(task->arrival, on_arrival, task, NULL);
    task->thread = g_thread_try_new("perch", run, task, NULL);
    if (!task->thread)
        run(task);
    return task;
}

void task_free(Task *task)
{
    if (task->thread)
        g_thread_join(task->thread);
    g_source_destroy(task->arrival);
    g_source_unref(task->arrival);
    g_free(task);
}

gboolean task_is_calling(void)
{
    return g_private_get(&calling) != NULL;
}
