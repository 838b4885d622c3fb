/* All that is slow to find out about a project: its settings, its test files, its tools and what is
 * installed. The loop takes a survey in a thread, at the start and whenever any of that changes. */
#pragma once

#include "exec/pool.h"
#include "program/program.h"
#include "project/coverage_sources.h"
#include "project/project.h"

/* The part that stays while only test files come and go. Counted. */
typedef struct {
    Config *config;
    Project *project;
    NodeJs *node;
    Hash installed;      /* the Node version, the lock files and the installers' records */
    GHashTable *sources; /* the set of paths whose change calls for a new Setting */
} Setting;

/* Takes *config if it succeeds. git must outlive the result. */
Setting *setting_new(Config **config, Git *git, GError **error);
Setting *setting_ref(Setting *setting);
void setting_unref(Setting *setting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setting, setting_unref)

/* Those of a graph's options that come from the settings. It borrows from them. */
GraphOptions setting_graph_options(const Setting *setting);

typedef struct {
    Setting *setting;
    GPtrArray *files; /* TestFile, sorted by path */
    GPtrArray
        *triggered;      /* for each of the config's triggers, the GStrv of files that it matches */
    GStrv named_folders; /* that patterns lead into, though they would be skipped */
    GStrv warnings;
    Hash whole;               /* of the files of all shards */
    CoverageSources *covered; /* NULL without --coverage */
    gboolean lacks_list;      /* a runner could not start, so any change may be the cure */
    GPtrArray *inquiries;     /* one for each kept runner */
    char *missing_tool;       /* what to install; may be NULL */
    char *shortfall; /* that no file was found, or none for one of the patterns; may be NULL */
} Survey;

/* A survey is made in three steps: new, ask, find. */
Survey *survey_new(Setting *setting);

/* Configures pool for the setting, and asks each kept runner for its files. done is called once,
 * maybe before this returns, and never after pool is freed. */
typedef void (*AskedFunc)(gpointer data);
void survey_ask_runners(Survey *survey, Pool *pool, gboolean watching, AskedFunc done,
                        gpointer data);

/* Walks the disk. It may run in a thread. */
void survey_find_files(Survey *survey);

/* Ends the kept runners that none of the files found has a use for. */
void survey_dismiss_runners(const Survey *survey, Pool *pool);

void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Makes the file's program, or gives it the survey's settings if *program is not NULL. */
void survey_apply(const Survey *survey, const TestFile *file, Graph *graph, Program **program,
                  gpointer owner);
