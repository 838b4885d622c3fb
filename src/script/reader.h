/* Follows a package script, and those that it runs, and says what each command is. */
#pragma once

#include "base/json.h"
#include "script/knowledge.h"
#include "script/part.h"

typedef struct {
    const char *root;
    Knowledge *knowledge; /* NULL to run nothing at all, not even the shell */
    gboolean guesses;     /* no wrapper will run, so its calls are taken from its words */
    GStrv *sources;       /* gains each file that is read or looked for */

    /* What the readings so far have found. */
    guint rank;
    GHashTable *followed;  /* the set of the names of the scripts that were read */
    gboolean follows_disk; /* the shell has expanded a glob or a command among a runner's words */
} ScriptReader;

/* The parts of the named script in the package at dir, with its `pre` and `post` scripts, in their
 * order. There are none if it has no such script. */
GPtrArray *script_read(ScriptReader *reader, const char *dir, const cJSON *manifest,
                       const char *name);

/* The names of the package's other scripts that call a runner. The caller frees them. */
GStrv script_list_others(const cJSON *manifest);
