/* What has been found out about a project's scripts by running things, and outlasts one reading of
 * them. Use each from one thread at a time. */
#pragma once

#include "script/report.h"

typedef struct Knowledge Knowledge;

Knowledge *knowledge_new(void);
Knowledge *knowledge_copy(const Knowledge *knowledge);
void knowledge_free(Knowledge *knowledge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Knowledge, knowledge_free)

/* The Report of each runner that the wrapper of this name has called, in the package at dir. NULL
 * until it has run. The list is copied when it is set. */
const GPtrArray *knowledge_calls(const Knowledge *knowledge, const char *dir, const char *wrapper);
void knowledge_set_calls(Knowledge *knowledge, const char *dir, const char *wrapper,
                         const GPtrArray *calls);

/* Whether the files of that call of Mocha have been seen to need one process. knowledge may be
 * NULL. */
gboolean knowledge_is_coupled(const Knowledge *knowledge, const char *dir, guint call);
void knowledge_set_coupled(Knowledge *knowledge, const char *dir, guint call, gboolean is_coupled);

/* As inquiry_list_scripts, but borrowed, and asked only once. */
const GPtrArray *knowledge_list_scripts(Knowledge *knowledge, char *const *words, const char *dir,
                                        char *const *changes);

/* Replaces those answers with another's, or with none if that is NULL. */
void knowledge_take_answers(Knowledge *knowledge, const Knowledge *other);
