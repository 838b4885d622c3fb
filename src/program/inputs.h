/* What a program's runs read, load and write. At most one run of it is under way at a time. The
 * program is loaded, unless it says otherwise. */
#pragma once

#include "program/program.h"

/* Starts recording what a run does, from a new baseline. */
void program_begin_run(Program *program);

/* The notes need no load. They come from the runner and from the tracer, and so out of order: at_us
 * is the monotonic time of the deed. What a run has written is no input if it is read later. */

enum {
    BEFORE_ANY_WRITE = 1 /* as a time */
};

/* stamp is as in docs/dev/protocol.md. */
void program_note_input(Program *program, const char *path, Aspect aspect, const char *stamp,
                        gint64 at_us);
void program_note_traced_input(Program *program, const char *path, Aspect aspect, Hash fingerprint,
                               gint64 at_us);
void program_note_installed(Program *program, const char *path);
void program_note_write(Program *program, const char *path, gint64 at_us);
void program_note_mode_change(Program *program, const char *path);

void program_note_reach(Program *program, Reach reach);

/* why follows "it ", as in "starts a process that is not traced". The first of a run is kept. */
void program_note_gap(Program *program, const char *why);

/* Of the run under way, or the last one. */
Reach program_reach_of_run(const Program *program);

/* Why its record may be incomplete, or NULL. Only a complete run closes a gap. */
const char *program_gap(const Program *program);

/* What goes before that, for the user. */
#define GAP_SENTENCE "not all of its reads are known: it "

/* The run rests on all that a common program has used so far. */
void program_borrow(Program *program, Program *common);

/* Takes in the installed files that have been noted. The end of a run does so too. */
void program_take_installed(Program *program);

/* Its processes have ended. What they did to its inputs is mostly no reason to run again. */
void program_accept_own_changes(Program *program);

/* For a step, whose run has ended: what tests do to its inputs is no change. With `outputs`, the
 * project's files that it wrote become inputs too, so that it runs again if one is lost. Returns
 * whether there were any. */
gboolean program_end_step(Program *program, gboolean outputs);

/* Tests have changed these paths, a set. Needs no load. */
void program_accept_writes(Program *program, GHashTable *paths);

/* Whether the run under way, or the last one, wrote path. */
gboolean program_wrote(const Program *program, const char *path);

/* The same, or whether it set its mode. */
gboolean program_altered(const Program *program, const char *path);

/* Whether that run wrote to something that it had read. */
gboolean program_wrote_input(const Program *program);

/* Adds what the last run wrote or gave a mode to paths, borrowed until the next run. */
void program_list_writes(const Program *program, GPtrArray *paths);

/* The run loads a module that no import named. Returns it and all that it reaches, which the caller
 * frees, or NULL while some are compiling. */
GPtrArray *program_note_module(Program *program, Module *module);

/* Only a complete run drops the inputs that it did not use. Needs no load. */
void program_end_run(Program *program, gboolean complete);

/* Whether its runs have loaded a module that no import names. */
gboolean program_has_unnamed_modules(const Program *program);

/* Adds to a set the paths that its runs read without importing them, borrowed. */
void program_list_reads(const Program *program, GHashTable *paths);

/* The Entry of each of the project's files whose text it depends on. The caller frees the array. */
GPtrArray *program_list_files(Program *program);
