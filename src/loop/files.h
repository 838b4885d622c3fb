/* The test files that the loop looks after. Each joins a row of the tree, a program and a place in
 * the scheduler; what else a part knows of a file, it keeps itself. */
#pragma once

#include "loop/targets.h"
#include "scan/scan.h"
#include "schedule/scheduler.h"
#include "store/store.h"

typedef struct Files Files;

/* A test file, as one runner's project sees it. Counted, since its job may outlast it. It is the
 * owner of its program, and of its place in the scheduler. */
typedef struct {
    Node *node;           /* NULL once it has been removed */
    Scheduled *scheduled; /* void then too, unless it still has a job */
    RunnerSettings *settings;
    Program *program;
    GArray *lines;           /* guint, from `file:line`; may be NULL */
    guint place;             /* among the files that share its process */
    gboolean has_root_hooks; /* as its last run found */
    gboolean on_request;     /* by its group */
    guint waived_hooks;      /* that failed in its last run, under --no-fail-on-hook */
    char *harm;              /* why it is not traced, following "it "; may be NULL */
    GStrv variables;         /* the names that its runs have read, or "*"; NULL before the first */
    gboolean resumes;        /* it is a wrapper, whose next job goes on from its calls */
} TrackedFile;

TrackedFile *tracked_file_ref(TrackedFile *file);
void tracked_file_unref(TrackedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackedFile, tracked_file_unref)

gboolean tracked_file_is_type_check(const TrackedFile *file);
gboolean tracked_file_is_step(const TrackedFile *file);

/* Neither of those. */
gboolean tracked_file_has_tests(const TrackedFile *file);

/* Its place in the test script. */
guint tracked_file_rank(const TrackedFile *file);

History tracked_file_history(const TrackedFile *file);

/* With only_lists there are no steps. */
Files *files_new(gboolean only_lists, Tree *tree, Graph *graph, Scheduler *scheduler, Store *store);
void files_free(Files *files);

/* Lists of TrackedFile. */
typedef struct {
    GPtrArray *added;
    GPtrArray *reconfigured;
    GPtrArray *gone; /* for the caller to cancel and then remove */
} FileChanges;

void file_changes_clear(FileChanges *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileChanges, file_changes_clear)

/* Brings the files and the tree in step with a scan, or with another target. */
FileChanges files_take_scan(Files *files, const Scan *scan, Targets *targets);

/* It is in no run. */
void files_remove(Files *files, TrackedFile *file);

/* The same, and no later scan brings it back. */
void files_decline(Files *files, TrackedFile *file);

/* Removes the rows that are only remembered. A scan leaves them while a wrapper may yet name them.
 */
void files_drop_remembered(Files *files);

/* NULL when there is none. */
TrackedFile *files_find(const Files *files, TestId id);

/* Every TrackedFile, in the tree's order or, which is quicker, in none. The caller frees the array.
 */
GPtrArray *files_list(const Files *files);
GPtrArray *files_list_unordered(const Files *files);

/* The paths that the tests read without importing them, sorted, each once. The caller frees the
 * array, which borrows them. */
GPtrArray *files_list_reads(const Files *files);

/* Asks the scheduler to run the file. */
void files_request(const Files *files, TrackedFile *file, const Request *request);

/* Marks its rows as queued or not. Call it when its requests have changed in any other way. */
void files_show_queued(const Files *files, const TrackedFile *file);

/* The store is behind the tree, until the next files_save. */
void files_note_results(Files *files, TrackedFile *file);
void files_save(Files *files);
