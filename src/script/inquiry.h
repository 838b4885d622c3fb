/* What perch asks other programs about a script, rather than guess. The calls block. */
#pragma once

#include "script/report.h"

/* What the shell makes of a command's words, in dir and with these changes to the variables. NULL
 * if it fails. The caller frees them. */
GStrv inquiry_expand(char *const *words, const char *dir, char *const *changes);

/* Runs a command that does nothing but run package scripts, with the helper as their shell. Returns
 * a Report for each script in its order, whose one word is its text; or NULL if that fails. */
GPtrArray *inquiry_list_scripts(char *const *words, const char *dir, char *const *changes);
