#include "loop/trial.h"

#include "exec/job.h"
#include "program/inputs.h"

enum {
    GRACE_MS = 500
};

typedef struct {
    Trial *trial;
    Program *program; /* its own, since a shared run does not see all that each file reads */
    Job *job;         /* NULL once it has ended */
    Tally apart, together;
} Member;

struct Trial {
    TrialParts parts;
    GPtrArray *members;
    guint running;
    gboolean is_cancelled;
};

static void member_free(gpointer data)
{
    Member *member = data;
    g_clear_pointer(&member->job, job_free);
    program_free(member->program);
    g_free(member);
}

void trial_free(Trial *trial)
{
    g_ptr_array_unref(trial->members);
    g_free(trial);
}

static gboolean on_declared(const DeclaredNode *node, gpointer data)
{
    return TRUE;
}

static void on_finished(guint n, Result *result, gpointer data)
{
    Tally *tally = &((Member *)data)->together;
    tally->passed += result->status == STATUS_PASSED;
    tally->failed += result->status == STATUS_FAILED;
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer member)
{
    ((Member *)member)->together.failed++;
    failure_free(failure);
}

static void ignore_output(guint n, const char *text, gpointer data)
{
}

static void ignore_log(const char *text, gboolean is_warning, gpointer data)
{
}

static void on_wrote(const GPtrArray *paths, gpointer member)
{
    changes_take_writes(((Member *)member)->trial->parts.changes, paths, BY_TESTS);
}

static void on_ended(JobEnd end, gpointer data)
{
    Member *member = data;
    Trial *trial = member->trial;
    g_clear_pointer(&member->job, job_free);
    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    program_list_writes(member->program, writes);
    if (writes->len > 0)
        on_wrote(writes, member);
    if (program_reach_of_run(member->program) & REACH_GAP)
        changes_note_unseen_writes(trial->parts.changes);
    trial->is_cancelled |= end == JOB_DISTURBED;
    trial->running--;
    wakeup_now(trial->parts.wakeup);
}

static void start_job(Member *member, const TrackedFile *file, const RunnerSettings *settings,
                      const Config *config)
{
    static const JobHooks hooks = {.declared = on_declared,
                                   .finished = on_finished,
                                   .failed = on_failed,
                                   .printed = ignore_output,
                                   .log = ignore_log,
                                   .wrote = on_wrote,
                                   .ended = on_ended};
    program_begin_run(member->program);
    const JobSpec spec = {file->node->file->path, settings,
                          member->program,        .worker_id = 1,
                          .place = file->place,   .file_timeout_ms = config->file_timeout_ms,
                          .ci = config->ci,       .harm = file->harm};
    member->job = job_start(member->trial->parts.pool, &spec, &hooks, member);
    member->trial->running++;
}

Trial *trial_start(const TrialParts *parts, const GPtrArray *files)
{
    Trial *trial =
        g_memdup2(&(Trial){*parts, g_ptr_array_new_with_free_func(member_free)}, sizeof *trial);
    gboolean are_loaded = TRUE;
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        Member *member = g_memdup2(&(Member){trial, .apart = file->node->tally}, sizeof *member);
        g_ptr_array_add(trial->members, member);
        scan_apply(parts->scan, &(TestFile){file->node->file->path, file->settings}, parts->graph,
                   &member->program, NULL);
        are_loaded &= program_load(member->program);
    }
    if (!are_loaded) {
        trial_free(trial);
        return NULL;
    }

    /* Mocha's global fixtures are up already, in a process of their own. */
    g_autoptr(RunnerSettings) settings =
        runner_settings_copy(((const TrackedFile *)files->pdata[0])->settings);
    settings->shared = TRUE;
    cJSON_AddFalseToObject(settings->extra, "fixtures");
    for (guint i = 0; i < files->len; i++)
        start_job(trial->members->pdata[i], files->pdata[i], settings, parts->scan->state->config);
    pool_go(parts->pool);
    return trial;
}

static Member *member_at(const Trial *trial, guint index)
{
    return trial->members->pdata[index];
}

void trial_cancel(Trial *trial)
{
    for (guint i = 0; !trial->is_cancelled && i < trial->members->len; i++) {
        if (member_at(trial, i)->job)
            job_cancel(member_at(trial, i)->job, GRACE_MS);
    }
    trial->is_cancelled |= trial->running > 0;
}

TrialState trial_state(const Trial *trial)
{
    if (trial->running > 0 || trial->is_cancelled)
        return trial->running > 0 ? TRIAL_RUNNING : TRIAL_CANCELLED;
    for (guint i = 0; i < trial->members->len; i++) {
        const Member *member = member_at(trial, i);
        if (member->apart.passed != member->together.passed ||
            member->apart.failed != member->together.failed)
            return TRIAL_DIFFERS;
    }
    return TRIAL_AGREES;
}

gboolean trial_wrote(const Trial *trial, const char *path)
{
    for (guint i = 0; i < trial->members->len; i++) {
        const Member *member = member_at(trial, i);
        if (member->job)
            job_flush(member->job);
        if (member->job && program_altered(member->program, path))
            return TRUE;
    }
    return FALSE;
}

void trial_resume_imports(const Trial *trial)
{
    for (guint i = 0; i < trial->members->len; i++) {
        if (member_at(trial, i)->job)
            job_resume_import(member_at(trial, i)->job);
    }
}
