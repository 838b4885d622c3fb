/* All that is slow to find out about a project: its settings and its test files. */
#pragma once

#include "coverage/sources.h"
#include "event/publisher.h"
#include "exec/pool.h"
#include "program/program.h"
#include "scan/project_state.h"
#include "tree/tree.h"

typedef struct {
    ProjectState *state;
    GPtrArray *files;     /* TestFile, sorted by path */
    GPtrArray *steps;     /* TestFile, in the order of the script */
    GPtrArray *triggered; /* for each trigger, the GStrv of the files that it matches */
    GStrv named_folders;  /* that patterns lead into, though they would be skipped */
    GStrv warnings;
    Hash all_shards;          /* of their files */
    CoverageSources *covered; /* NULL without --coverage */
    gboolean lacks_list;      /* a runner could not start, so any change may be the cure */
    gboolean may_be_empty;  /* the runners pass if they find no test, and the user has named none */
    GPtrArray *listings;    /* one for each kept runner */
    GPtrArray *setup_files; /* the paths of those that they load around the tests */
    char *missing_tool;     /* what to install; may be NULL */
    char *shortfall; /* that no file was found, or none for one of the patterns; may be NULL */
} Scan;

/* A scan is made in three steps: new, ask, find. */
Scan *scan_new(ProjectState *state);

/* Configures pool for the state, and asks each kept runner for its files. done is called once,
 * maybe before this returns, and never after pool is freed. */
typedef void (*AskedFunc)(gpointer data);
void scan_ask_runners(Scan *scan, Pool *pool, gboolean watching, AskedFunc done, gpointer data);

/* Walks the disk. It may run in a thread. */
void scan_find_files(Scan *scan);

/* Whether a wrapper has yet to say what it calls. */
gboolean scan_awaits_calls(const Scan *scan);

/* Ends the kept runners that none of the files found has a use for. */
void scan_dismiss_runners(const Scan *scan, Pool *pool);

void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* Whether it may give a file other inputs than an earlier scan of the same state did. */
gboolean scan_has_triggers(const Scan *scan);

/* Makes the file's program, or gives it the scan's settings if *program is not NULL. */
void scan_apply(const Scan *scan, const TestFile *file, Graph *graph, Program **program,
                gpointer owner);

/* Whether a change to path may make the test files others. was_file says that it was known to be a
 * file before. Not to be called while another scan of the same state is under way. */
gboolean scan_is_outdated_by(const Scan *scan, const char *path, gboolean was_file);

/* Tells the user of its warnings and files, as far as old, which may be NULL, did not have them. */
void scan_publish_news(const Scan *scan, const Scan *old, const Tree *tree, Publisher *publisher);
