/* Slow work in a thread, with its end reported on the main loop. GIO has this too, but would add a
 * library to every start. */
#pragma once

#include <glib.h>

typedef struct Task Task;
typedef void (*TaskFunc)(gpointer data);

/* Calls work in a new thread, and then done on the main loop. done may free the task. When the
 * system has no thread to spare, the work is done before this returns. */
Task *task_start(TaskFunc work, TaskFunc done, gpointer data);

/* Waits for the work. done is not called afterwards. */
void task_free(Task *task);

/* Whether the caller is the work of a task. */
gboolean task_is_calling(void);
