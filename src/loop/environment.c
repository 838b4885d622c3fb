#include "loop/environment.h"

#include <string.h>

#include "config/values.h"

/* These act on Node itself, which reads them unseen. */
static const char *const ambient_prefixes[] = {"TZ=", "LANG=", "LANGUAGE=", "LC_",
                                               "CI=", "NODE_", NULL};

static const char *const launcher_prefixes[] = {
    "_=",       "PWD=",      "OLDPWD=", "SHLVL=", "TERM=",   "TERM_", "COLORTERM=",
    "COLUMNS=", "LINES=",    "TMUX",    "STY=",   "WINDOW",  "SSH_",  "GPG_TTY=",
    "npm_",     "INIT_CWD=", "NODE=",   "COLOR=", "EDITOR=", NULL};

/* What a runner sends for a listing of the whole environment. */
static const char every_variable[] = "*";

static gboolean has_prefix(const char *entry, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(entry, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

gboolean environment_counts(const char *entry, char *const *names)
{
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    return has_prefix(entry, ambient_prefixes) ||
           g_strv_contains((const char *const *)names, name) ||
           g_strv_contains((const char *const *)names, every_variable);
}

gboolean environment_can_be_told(const TrackedFile *file)
{
    return tracked_file_has_tests(file) && runner_has(file->settings, RUNNER_TELLS_INPUTS) &&
           !file->settings->shared;
}

void environment_take(TrackedFile *file, const Job *job, gboolean is_complete)
{
    if (!tracked_file_has_tests(file))
        return;
    g_auto(GStrv) names =
        environment_can_be_told(file) ? job_variables(job) : g_strsplit(every_variable, " ", 1);
    for (char **old = file->variables; old && *old && !is_complete; old++) {
        if (!g_strv_contains((const char *const *)names, *old))
            strv_take(&names, g_strdup(*old));
    }
    g_strfreev(file->variables);
    file->variables = g_steal_pointer(&names);
}

/* npx and npm add folders to PATH, which tests get in any case. */
static char *without_packages(const char *entry)
{
    if (!g_str_has_prefix(entry, "PATH="))
        return g_strdup(entry);
    g_auto(GStrv) folders = g_strsplit(entry + strlen("PATH="), ":", -1);
    GString *path = g_string_new("PATH=");
    for (char **folder = folders; *folder; folder++) {
        if (!strstr(*folder, "node_modules"))
            g_string_append_printf(path, "%s:", *folder);
    }
    return g_string_free(path, FALSE);
}

static GHashTable *set_of(char *const *env)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *env; env++) {
        if (!has_prefix(*env, launcher_prefixes))
            g_hash_table_add(set, without_packages(*env));
    }
    return set;
}

GStrv environment_compare(char *const *ours, char *const *theirs)
{
    g_autoptr(GHashTable) own = set_of(ours), other = set_of(theirs);
    g_autoptr(GStrvBuilder) differing = g_strv_builder_new();
    GHashTable *const sets[] = {own, other};
    for (gsize i = 0; i < G_N_ELEMENTS(sets); i++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, sets[i]);
        for (gpointer entry; g_hash_table_iter_next(&each, &entry, NULL);) {
            if (!g_hash_table_contains(sets[1 - i], entry))
                g_strv_builder_add(differing, entry);
        }
    }
    return g_strv_builder_end(differing);
}
