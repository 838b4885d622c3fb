/* What is known of the programs that test scripts call, by their names. Words have no quotes. */
#pragma once

#include "config/runners.h"

typedef enum {
    PROGRAM_OTHER,
    PROGRAM_SILENT,       /* it does nothing that a verdict could rest on */
    PROGRAM_FORMATTER,    /* of a runner's output, behind a pipe */
    PROGRAM_CHECKER,      /* it only reads, unless it is told to mend */
    PROGRAM_CLEANER,      /* it deletes what a build will make again */
    PROGRAM_BUILDER,      /* it writes what tests may load */
    PROGRAM_CHORE,        /* it runs no tests, whatever its words are */
    PROGRAM_COVERAGE,     /* it measures the command that follows */
    PROGRAM_RUNNER,       /* one that perch cannot drive */
    PROGRAM_TASK_RUNNER,  /* it runs commands that are written elsewhere */
    PROGRAM_ORCHESTRATOR, /* it runs a script in each member of a workspace */
} ProgramKind;

/* The last part of its path. */
const char *program_name(const char *word);

ProgramKind program_kind(const char *word);

/* Whether a checker's words tell it to change files, or to do more than check. */
gboolean checker_writes(char *const *words, const char *dir);

/* Passes over variables, and programs such as npx that only start what follows. */
char *const *skip_launchers(char *const *words);

/* A call of a runner that perch drives. */
typedef struct {
    Tool tool;
    const char *program; /* its name; borrowed */
    GStrv node_args, args;
} RunnerCall;

void runner_call_clear(RunnerCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunnerCall, runner_call_clear)

/* Whether words, which start with a program, are one. */
gboolean runner_call_read(RunnerCall *call, char *const *words);

/* Whether text names such a runner anywhere. */
gboolean text_names_runner(const char *text);

/* The words of any shell text, however it is quoted. The caller frees them. */
GStrv text_split_loosely(const char *text);
