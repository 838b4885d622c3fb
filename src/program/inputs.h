/* What a program's runs read, load and write. At most one run of it is under way at a time. The
 * program is loaded, unless it says otherwise. */
#pragma once

#include "program/program.h"

/* Starts recording what a run does, from a new baseline. The next four need no load. */
void program_begin_run(Program *program);

/* stamp is as in docs/protocol.md. */
void program_note_input(Program *program, const char *path, Aspect aspect, const char *stamp);
void program_note_write(Program *program, const char *path);

/* Whether the run under way, or the last one, wrote path. */
gboolean program_wrote(const Program *program, const char *path);

/* Whether that run wrote to something that it had read. */
gboolean program_wrote_input(const Program *program);

/* Adds what the last run wrote to paths, borrowed until the next run. */
void program_list_writes(const Program *program, GPtrArray *paths);

/* The run loads a module that no import named. Returns it and all that it reaches, which the caller
 * frees, or NULL while some are compiling. */
GPtrArray *program_note_module(Program *program, Module *module);

/* Only a complete run drops the inputs that it did not use. Needs no load. */
void program_end_run(Program *program, gboolean complete);

/* Adds to a set the paths that its runs read without importing them, borrowed. */
void program_list_reads(const Program *program, GHashTable *paths);
