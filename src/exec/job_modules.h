/* Supplies one job with emitted modules, and remembers which, so that its positions are mapped by
 * the code that really ran. See "Emitted modules" in docs/dev/protocol.md. */
#pragma once

#include "base/json.h"
#include "exec/variant.h"
#include "program/program.h"

typedef struct JobModules JobModules;

/* program is loaded. With with_maps each module carries its source map, for a debugger. variant may
 * be NULL. */
JobModules *job_modules_new(Program *program, const Variant *variant, gboolean with_maps);
void job_modules_free(JobModules *given);

/* Adds `modules` to a `run`. The message borrows from given. */
void job_modules_add_to(JobModules *given, cJSON *message);

/* The answer to an `import`, or NULL while something is compiling; ask again after the graph's
 * `compiled`. */
cJSON *job_modules_answer_import(JobModules *given, const cJSON *request);

/* The job has said that it writes the module at path, so that is no part of its program. */
void job_modules_note_output(JobModules *given, const char *path);

/* Whether path still has the bytes that were sent, if it is a module that was. */
gboolean job_modules_is_as_sent(const JobModules *given, const char *path);

cJSON *job_modules_answer_locate(const JobModules *given, const cJSON *request);

Position job_modules_locate(const JobModules *given, const char *path, Position reported);
