/* Global setups: --global-setup, and Mocha's global fixtures. Each runs once, in a process that
 * stays until its teardown, and no file that it serves starts before it is ready. */
#pragma once

#include "loop/changes.h"

typedef struct GlobalSetups GlobalSetups;

typedef struct {
    const Tree *tree;
    Graph *graph;
    Pool *pool;
    Changes *changes;
    Publisher *publisher;
    Wakeup *wakeup; /* woken when one is ready, or its process has ended */
} GlobalSetupParts;

GlobalSetups *global_setups_new(const GlobalSetupParts *parts);

/* They have been torn down. */
void global_setups_free(GlobalSetups *setups);

/* Lends a file's program what the setups that serve its settings have used. */
void global_setups_lend(const GlobalSetups *setups, const RunnerSettings *settings,
                        Program *program);

/* Starts those that files with these settings need. When there is nothing to wait for, it sets
 * *failure, borrowed, if one has failed. */
Wait global_setups_prepare(GlobalSetups *setups, const Config *config,
                           const RunnerSettings *settings, const char **failure);

/* Call it when the project's settings have been read again. */
void global_setups_take_settings(GlobalSetups *setups, const Scan *scan);

gboolean global_setups_exist(const GlobalSetups *setups);

/* Call it when the graph has compiled something. */
void global_setups_resume_imports(const GlobalSetups *setups);

/* When there is nothing to wait for, *have_changed says whether the user has changed the code or
 * the settings of any since it was set up. */
Wait global_setups_compare(GlobalSetups *setups, gboolean *have_changed);

/* Those that have failed get another try. */
void global_setups_forget_failures(GlobalSetups *setups);

/* Tears them down one after the other. Call it until it has nothing to wait for. It then sets
 * *failure, which the caller frees, to the first failure of a teardown, or to NULL. */
Wait global_setups_tear_down(GlobalSetups *setups, char **failure);
