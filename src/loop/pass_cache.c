#include "loop/pass_cache.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "base/path.h"
#include "loop/environment.h"
#include "program/compare.h"
#include "program/inputs.h"

/* The project's own variables are in its identity already. Paths count as seen from the root. */
static Hash hash_variables(const Config *config, char *const *names)
{
    struct utsname system;
    uname(&system);
    Hash hash = hash_join_text(hash_text(system.sysname), system.machine);
    hash = hash_join_text(hash, PERCH_VERSION);
    g_auto(GStrv) env = g_get_environ();
    qsort(env, g_strv_length(env), sizeof *env, path_compare);
    for (char **entry = env; *entry; entry++) {
        if (!environment_counts(*entry, names))
            continue;
        g_auto(GStrv) pieces = g_strsplit(*entry, config->root, -1);
        hash = hash_join_strv(hash, pieces);
    }
    return hash;
}

/* A pass has no coverage to give. */
gboolean pass_cache_applies(const Config *config, const TrackedFile *file)
{
    if (tracked_file_is_type_check(file))
        return config->emit_cache;
    if (tracked_file_is_step(file))
        return config->emit_cache && file->settings->kind == PART_PREPARATION;
    return config->cached && runner_has(file->settings, RUNNER_TELLS_INPUTS) &&
           !file->settings->shared && !config->coverage && !config->update && !config->inspect_brk;
}

static gboolean is_trusted(const Config *config, const TrackedFile *file)
{
    const GPtrArray *patterns = config->cached_anyway;
    for (guint i = 0; i < patterns->len; i++) {
        const Pattern *pattern = patterns->pdata[i];
        g_autoptr(Glob) glob = glob_new(pattern->text, pattern->base, NULL);
        if (glob_matches(glob, program_path(file->program)))
            return TRUE;
    }
    return FALSE;
}

/* A pass that was taken on trust ends with that trust. */
static Hash hash_conditions(const Config *config, const TrackedFile *file, char *const *names)
{
    return hash_join_int(hash_variables(config, names), is_trusted(config, file));
}

static gboolean is_spotless(const Config *config, const TrackedFile *file, const Job *job)
{
    const Tally *tally = &file->node->tally;
    return tally->failed + tally->stale + tally->flaky + tally->only + file->waived_hooks == 0 &&
           !file->node->file->has_only && (job_is_sealed(job) || is_trusted(config, file)) &&
           !job_has_warned(job) &&
           (tracked_file_is_step(file) || !program_wrote_input(file->program));
}

void pass_cache_record(const Config *config, const TrackedFile *file, const Job *job)
{
    if (!pass_cache_applies(config, file) || !is_spotless(config, file, job) ||
        !program_load(file->program))
        return;
    g_auto(ProgramChange) change = program_compare(file->program);
    if (change.state != PROGRAM_SAME)
        return;
    g_auto(GStrv) names = job_variables(job);
    pass_record(config->cache_dir, program_identity(file->program), file->node, names,
                hash_conditions(config, file, names));
}

Pass *pass_cache_find(const Config *config, const TrackedFile *file)
{
    g_autoptr(Pass) pass = pass_find(config->cache_dir, program_identity(file->program));
    return pass && hash_equal(pass->values, hash_conditions(config, file, pass->variables))
               ? g_steal_pointer(&pass)
               : NULL;
}
