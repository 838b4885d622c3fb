/* Which packages and test files exist, and how each is run. When one of the files that say so
 * changes, the project is opened again. Use it from one thread at a time. */
#pragma once

#include "config/config.h"
#include "config/runner_settings.h"
#include "git/repo.h"
#include "project/use.h"

typedef struct Project Project;

typedef struct {
    char *path;
    RunnerSettings *settings; /* a reference, shared by the files that run alike */
    GArray *lines; /* guint, from FILE:LINE patterns: only the tests there run. NULL for all */
    guint place;   /* among the files that share its process; see setup_place */
} TestFile;

void test_file_free(TestFile *file);

/* Reads the workspaces, and each package's scripts and settings. config and git must outlive it.
 * use is NULL if nothing will be run. */
Project *project_open(const Config *config, const ProjectUse *use, Git *git, GError **error);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* RunnerSettings, one for each Vitest or Jest that must be asked which test files it has. */
const GPtrArray *project_foreign(Project *project);

/* The folders of the packages whose settings have `allows_commonjs`. */
char *const *project_commonjs_folders(const Project *project);

/* RunnerSettings, one for each step that is to run, and how many --no-steps has left out. */
const GPtrArray *project_steps(const Project *project);
guint project_steps_left_out(const Project *project);

/* The names of the scripts that call a runner, and that have not been taken in. */
const char *const *project_other_scripts(const Project *project);

/* Whether it has to be opened again when files come or go, since the shell names the tests. */
gboolean project_follows_disk(const Project *project);

/* Hands over the `listed` message of the runner that settings, from project_foreign, stands for.
 * Call it for each of them before project_find_tests. */
void project_take_list(Project *project, const RunnerSettings *settings, const cJSON *listed);

/* Whether the script passes if perch finds no test: each runner does, or it has only steps. */
gboolean project_may_be_empty(const Project *project);

/* Whether it passes if files were found, but they hold no test. */
gboolean project_may_lack_tests(const Project *project);

/* The title of a runner that the root's test script calls, and that fails since it has listed no
 * file; or NULL. */
const char *project_idle_runner(const Project *project);

/* Whether path is a test file whose imports now call for another runner than at the last
 * project_find_tests. It reads the file. */
gboolean project_runner_changed(Project *project, const char *path);

/* Walks the disk for the test files under the working directory that the patterns select. Returns
 * TestFile, sorted by path, one for each runner project that has the file. Settings keep their
 * addresses from one call to the next. It may be slow, so the loop calls it in a thread. */
GPtrArray *project_find_tests(Project *project);

/* Whether project_find_tests could list path, were it a file. It is quick and walks nothing. */
gboolean project_may_be_test(Project *project, const char *path);

/* Every file that opening the project read or looked for: package.json, .mocharc.* and so on. */
const char *const *project_sources(const Project *project);

/* Lock files and the installers' own records, whether they exist or not. */
const char *const *project_install_records(const Project *project);

/* Folders that may hold tests although git ignores them or their name rules them out, because a
 * pattern names them. It is filled by project_find_tests, and valid until the next. */
const char *const *project_named_folders(const Project *project);

/* Where tests were looked for, for the message that there are none. The caller frees it. */
char *project_describe_search(const Project *project);

/* A first test to write, and where, to follow that message. NULL if there is none to suggest. The
 * caller frees it. */
char *project_suggest_test(const Project *project);

/* The first pattern from the command line for which the last project_find_tests found nothing, or
 * NULL. That is a failure even if other patterns found files. */
const char *project_unmatched_pattern(const Project *project);

/* What the user should hear about the packages' settings and the last project_find_tests. Valid
 * until the next one. */
const char *const *project_warnings(const Project *project);
