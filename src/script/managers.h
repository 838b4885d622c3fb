/* Commands that run package scripts: the package managers, run-s and their kin. */
#pragma once

#include "base/json.h"

typedef enum {
    CALLS_NOTHING,
    CALLS_PROGRAM, /* it only starts the program at `words`, as `pnpm exec` does */
    CALLS_SCRIPTS, /* of this package, by their names */
    CALLS_UNKNOWN, /* some scripts, and nothing else. Run `words` to find out which */
    CALLS_MEMBERS, /* the tests of the workspace's members, and it cannot be asked which */
} Calls;

typedef struct {
    Calls calls;
    GStrv names;
    GStrv words;        /* with CALLS_SCRIPTS, the script's arguments */
    gboolean has_hooks; /* the scripts named preNAME and postNAME run too */
} ScriptCall;

void script_call_clear(ScriptCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScriptCall, script_call_clear)

/* words start with a program, and have no quotes. manifest is that of the package at hand. */
ScriptCall script_call_read(char *const *words, const cJSON *manifest, const char *root);
