/* For tests that open a Project in the folder of config_support.h. */
#pragma once

#include "config_support.h"

#include "base/path.h"
#include "project/project.h"

typedef struct {
    Config *config;
    Git *git;
    Project *project; /* NULL if it did not open */
    GError *error;
    GPtrArray *files;
} Opened;

static inline Opened open_project(const char *line)
{
    Opened opened = {load(line)};
    opened.git = repo_new(opened.config->root);
    opened.project = project_open(opened.config, NULL, opened.git, &opened.error);
    opened.files = opened.project ? project_find_tests(opened.project) : g_ptr_array_new();
    return opened;
}

static inline void opened_clear(Opened *opened)
{
    g_ptr_array_unref(opened->files);
    g_clear_error(&opened->error);
    project_free(opened->project);
    repo_free(opened->git);
    config_free(opened->config);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)

/* Makes an empty file of each name between the spaces. */
static inline void touch(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++)
        put(*name, "");
}

static inline void assert_finds(const char *line, const char *expected)
{
    g_auto(Opened) opened = open_project(line);
    if (opened.error)
        fail_msg("%s", opened.error->message);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < opened.files->len; i++) {
        const TestFile *file = opened.files->pdata[i];
        assert_true(project_may_be_test(opened.project, file->path));
        g_ptr_array_add(names, path_relative(file->path, dir));
    }
    assert_list((char **)names->pdata, expected);
}

static inline const RunnerSettings *settings_of(const Opened *opened, const char *name)
{
    for (guint i = 0; i < opened->files->len; i++) {
        const TestFile *file = opened->files->pdata[i];
        if (g_str_equal(file->path, scratch_path(dir, name)))
            return file->settings;
    }
    fail_msg("%s was not found: %s", name, opened->error ? opened->error->message : "");
    return NULL;
}

/* Those that every script gets from npm are left out. */
static inline void assert_variables(const RunnerSettings *settings, const char *expected)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (char **entry = settings->env; *entry; entry++) {
        if (!g_regex_match_simple("^(npm_\\w+|NODE|INIT_CWD)=", *entry, 0, 0))
            g_ptr_array_add(own, *entry);
    }
    assert_list((char **)own->pdata, expected);
}
