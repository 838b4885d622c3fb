/* A program's baseline on disk, so that a later start knows what its tests read. A record names the
 * project's files from its root, and so serves another checkout too. */
#pragma once

#include "program/program.h"

/* Call it after a complete run. It writes only what has changed. */
void program_save(Program *program, const char *cache_dir);

/* Takes the recorded inputs and baseline, if there are any. program_compare then tells whether they
 * still hold. It looks only once, and not for a program that has a baseline. */
void program_restore(Program *program, const char *cache_dir);
