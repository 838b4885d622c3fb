#include "loop/trial.h"

#include "program/inputs.h"
#include "tree/edit.h"
#include "tree/roster.h"

enum {
    GRACE_MS = 500,
    MOST_THROWN = 500,
};

typedef struct {
    Trial *trial;
    Program *program; /* its own, since a shared run does not see all that each file reads */
    Job *job;         /* NULL once it has ended */
    Roster *roster;
    GPtrArray *nodes; /* by the job's numbers */
} Member;

struct Trial {
    TrialParts parts;
    TrialSpec spec;
    GPtrArray *members;
    Tree *tree;
    cJSON *thrown;
    guint running;
    gboolean is_cancelled;
};

static void member_free(gpointer data)
{
    Member *member = data;
    g_clear_pointer(&member->job, job_free);
    program_free(member->program);
    roster_free(member->roster);
    g_ptr_array_unref(member->nodes);
    g_free(member);
}

void trial_free(Trial *trial)
{
    g_ptr_array_unref(trial->members);
    tree_free(trial->tree);
    cJSON_Delete(trial->thrown);
    g_free(trial);
}

static gboolean on_declared(const DeclaredNode *declared, gpointer data)
{
    const Member *member = data;
    const TrialSpec *spec = &member->trial->spec;
    Node *node = roster_declare(member->roster, member->nodes->pdata[declared->parent],
                                declared->is_test ? NODE_TEST : NODE_SUITE, declared->title);
    g_ptr_array_add(member->nodes, node);
    return declared->is_test && !declared->left_out &&
           (!spec->selects || spec->selects(node, spec->data));
}

static void on_finished(guint n, Result *result, gpointer member)
{
    node_set_result(((Member *)member)->nodes->pdata[n], result, 1);
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer data)
{
    const Member *member = data;
    Result result = {STATUS_FAILED, .attempts = 1};
    result_add_failure(&result, failure);
    node_set_result(roster_declare(member->roster, member->nodes->pdata[0], NODE_ERROR, title),
                    &result, 1);
}

static void on_threw(const cJSON *message, gpointer member)
{
    cJSON *thrown = ((Member *)member)->trial->thrown;
    if (cJSON_GetArraySize(thrown) < MOST_THROWN)
        cJSON_AddItemToArray(thrown, cJSON_Duplicate(message, TRUE));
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

static void start_job(Member *member, const TrackedFile *file, const Config *config)
{
    static const JobHooks hooks = {.declared = on_declared,
                                   .finished = on_finished,
                                   .failed = on_failed,
                                   .printed = ignore_output,
                                   .log = ignore_log,
                                   .wrote = on_wrote,
                                   .ended = on_ended,
                                   .threw = on_threw};
    Trial *trial = member->trial;
    program_begin_run(member->program);
    const JobSpec spec = {.path = file->node->file->path,
                          .settings = trial->spec.settings,
                          .program = member->program,
                          .worker_id = 1,
                          .place = file->place,
                          .file_timeout_ms = config->file_timeout_ms,
                          .ask = trial->spec.selects != NULL,
                          .ci = config->ci,
                          .harm = file->harm,
                          .experiment = trial->spec.experiment};
    member->job = job_start(trial->parts.pool, &spec, &hooks, member);
    trial->running++;
}

/* Returns whether its program is loaded. */
static gboolean add_member(Trial *trial, const TrackedFile *file)
{
    const FileInfo *info = file->node->file;
    Node *node = tree_add_file(trial->tree, &(FileSpec){info->path, info->project, info->runner});
    Member *member = g_new(Member, 1);
    *member = (Member){trial, .roster = roster_new(trial->tree, node), g_ptr_array_new()};
    g_ptr_array_add(member->nodes, node);
    g_ptr_array_add(trial->members, member);
    scan_apply(trial->parts.scan, &(TestFile){info->path, file->settings}, trial->parts.graph,
               &member->program, NULL);
    return program_load(member->program);
}

Trial *trial_start(const TrialParts *parts, const TrialSpec *spec)
{
    const Config *config = parts->scan->state->config;
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){*parts, *spec, g_ptr_array_new_with_free_func(member_free),
                     tree_new(config->root, config->cwd), cJSON_CreateArray()};
    gboolean are_loaded = TRUE;
    for (guint i = 0; i < spec->files->len; i++)
        are_loaded &= add_member(trial, spec->files->pdata[i]);
    if (!are_loaded) {
        trial_free(trial);
        return NULL;
    }
    for (guint i = 0; i < spec->files->len; i++)
        start_job(trial->members->pdata[i], spec->files->pdata[i], config);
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
    if (trial->running > 0)
        return TRIAL_RUNNING;
    return trial->is_cancelled ? TRIAL_CANCELLED : TRIAL_ENDED;
}

const Tree *trial_tree(const Trial *trial)
{
    return trial->tree;
}

const cJSON *trial_thrown(const Trial *trial)
{
    return trial->thrown;
}

gboolean trial_starts_processes(const Trial *trial)
{
    for (guint i = 0; i < trial->members->len; i++) {
        if (program_reach_of_run(member_at(trial, i)->program) & (REACH_TRACED | REACH_GAP))
            return TRUE;
    }
    return FALSE;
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
