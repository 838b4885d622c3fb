#include "schedule/scheduler.h"

#include <string.h>

enum {
    MOST_FAILED_ALONE = 3, /* in one numbered run, after which failures are taken as they come */
};

/* From a file's first job until its results are final. */
typedef struct {
    Request request;
    guint batch;          /* that asked for it */
    guint worker_id;      /* of its present job */
    gboolean had_company; /* another test file ran beside it */
    gboolean has_stalled; /* its last job finished none of the tests that were left */
} Attempt;

typedef struct {
    Stage stage;
    guint unfinished; /* files */
} StageCount;

struct Scheduled {
    Scheduler *scheduler;
    gpointer owner;
    FileTraits traits; /* it owns what they point to */

    FileState state;
    GSequenceIter *place; /* in the queue, or NULL */
    Request requests[PURPOSE_COUNT];
    Attempt attempt;
    Hold hold;
    StageCount *counted; /* that counts it as unfinished, or NULL */

    guint batch, distance;
    int lead;
    History history;
    gboolean has_failed;   /* at some time */
    gboolean is_retry;     /* its next run, or its present one, tries a failure alone */
    gboolean passed_alone; /* after failing beside others */
    guint restarted_at;    /* the count of changes when its run last started over, or 0 */
};

struct Scheduler {
    GHashTable *files;  /* the set of Scheduled */
    GSequence *queue;   /* Scheduled, the most urgent first */
    GPtrArray *working; /* those that have a job */
    GPtrArray *stages;  /* StageCount, of those that have unfinished files */
    guint jobs;
    gboolean is_suspended;

    guint changes; /* from 1 */
    guint batch;
    guint started_in_batch;

    /* Of the numbered run. */
    gboolean has_new_requests, bails;
    guint failed_alone;
};

/* The order */

static double rank_check(const Scheduled *file)
{
    return file->traits.is_check;
}

static double rank_continuing(const Scheduled *file)
{
    return file->state == FILE_CONTINUING;
}

static double rank_first_try(const Scheduled *file)
{
    return !file->is_retry;
}

static double rank_batch(const Scheduled *file)
{
    return file->batch;
}

static double rank_given(const Scheduled *file)
{
    return file->traits.given_place;
}

static double rank_failing(const Scheduled *file)
{
    return file->history.is_failing;
}

static double rank_likely(const Scheduled *file)
{
    return file->lead;
}

static double rank_near(const Scheduled *file)
{
    return -(double)file->distance;
}

static double rank_failed_earlier(const Scheduled *file)
{
    return file->has_failed;
}

static double rank_slow(const Scheduled *file)
{
    return file->history.duration_ms;
}

/* The first row whose rank differs between two files puts the higher one first. */
static const struct {
    const char *text;
    double (*rank)(const Scheduled *file);
} reasons[REASON_COUNT] = {
    [REASON_NONE] = {"nothing is left to do"},
    [REASON_CHECK] = {"it runs beside the tests", rank_check},
    [REASON_CONTINUES] = {"it has tests left after a crash", rank_continuing},
    [REASON_FIRST_TRY] = {"retries come last", rank_first_try},
    [REASON_LATEST_BATCH] = {"a later save or key asked for it", rank_batch},
    [REASON_GIVEN_ORDER] = {"the order is given", rank_given},
    [REASON_FAILING] = {"it is failing", rank_failing},
    [REASON_LIKELIEST] = {"it is the likeliest to notice the change", rank_likely},
    [REASON_NEAREST] = {"it is nearest to the change", rank_near},
    [REASON_FAILED_EARLIER] = {"it has failed before", rank_failed_earlier},
    [REASON_SLOWEST] = {"it is the slowest", rank_slow},
    [REASON_NAME] = {"its name comes first"},
    [REASON_LAST] = {"it is the last in the queue"},
    [REASON_SUSPENDED] = {"perch is suspended"},
    [REASON_NOTHING_QUEUED] = {"the last files are running"},
    [REASON_JOBS_TAKEN] = {"every job is taken"},
    [REASON_EXCLUSIVE] = {"a file has to run alone"},
    [REASON_LIMIT] = {"its group or its runner is at its limit"},
    [REASON_OLD_JOB] = {"its last process has yet to end"},
    [REASON_STAGE] = {"the test script has something else first"},
    [REASON_FAILURES_ARE_REAL] = {"other files have failed alone too"},
    [REASON_BAIL] = {"a file has failed under --bail"},
};

const char *reason_text(Reason reason)
{
    return reasons[reason].text;
}

static Reason first_difference(const Scheduled *a, const Scheduled *b)
{
    Reason reason = REASON_CHECK;
    while (reasons[reason].rank && reasons[reason].rank(a) == reasons[reason].rank(b))
        reason++;
    return reason;
}

static int compare_urgency(gconstpointer first, gconstpointer second, gpointer unused)
{
    const Scheduled *a = first, *b = second;
    Reason reason = first_difference(a, b);
    if (reason == REASON_NAME)
        return strcmp(a->traits.name, b->traits.name);
    return reasons[reason].rank(a) > reasons[reason].rank(b) ? -1 : 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): place is a declarator */
#define EACH_PLACE(place, scheduler)                                           \
    for (GSequenceIter *place = g_sequence_get_begin_iter((scheduler)->queue); \
         !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place))
/* NOLINTEND(bugprone-macro-parentheses) */

/* States */

#define BIT(state) (1U << (state))

static const guint legal_moves[] = {
    [FILE_IDLE] = BIT(FILE_QUEUED),
    [FILE_QUEUED] = BIT(FILE_IDLE) | BIT(FILE_RUNNING),
    [FILE_RUNNING] = BIT(FILE_IDLE) | BIT(FILE_QUEUED) | BIT(FILE_CONTINUING) | BIT(FILE_RETRYING) |
                     BIT(FILE_CANCELLING),
    [FILE_CONTINUING] = BIT(FILE_RUNNING) | BIT(FILE_IDLE) | BIT(FILE_QUEUED),
    [FILE_RETRYING] = BIT(FILE_RUNNING) | BIT(FILE_IDLE) | BIT(FILE_QUEUED),
    [FILE_CANCELLING] = BIT(FILE_IDLE) | BIT(FILE_QUEUED) | BIT(FILE_REMOVED),
    [FILE_REMOVED] = 0,
};

static gboolean has_job(FileState state)
{
    return state == FILE_RUNNING || state == FILE_CANCELLING || state == FILE_REMOVED;
}

static gboolean is_between_jobs(const Scheduled *file)
{
    return file->state == FILE_CONTINUING || file->state == FILE_RETRYING;
}

gboolean scheduled_is_in_run(const Scheduled *file)
{
    return file->state == FILE_RUNNING || is_between_jobs(file);
}

const Request *scheduled_next_request(const Scheduled *file)
{
    for (int purpose = PURPOSE_COUNT - 1; purpose >= 0; purpose--) {
        if (!request_is_empty(&file->requests[purpose]))
            return &file->requests[purpose];
    }
    return NULL;
}

/* One that waits for its old job has its place already, so that later work does not take it. */
static gboolean belongs_in_queue(const Scheduled *file)
{
    return file->state == FILE_QUEUED || is_between_jobs(file) ||
           (file->state == FILE_CANCELLING && scheduled_next_request(file));
}

static void leave_stage(Scheduled *file)
{
    StageCount *count = g_steal_pointer(&file->counted);
    if (count && --count->unfinished == 0)
        g_ptr_array_remove_fast(file->scheduler->stages, count);
}

static gboolean counts_stage(gconstpointer count, gconstpointer stage)
{
    const Stage *a = &((const StageCount *)count)->stage, *b = stage;
    return a->rank == b->rank && a->kind == b->kind && a->folder == b->folder;
}

static void join_stage(Scheduled *file)
{
    GPtrArray *stages = file->scheduler->stages;
    guint index = stages->len;
    if (!g_ptr_array_find_with_equal_func(stages, &file->traits.stage, counts_stage, &index))
        g_ptr_array_add(stages, g_memdup2(&(StageCount){file->traits.stage}, sizeof(StageCount)));
    file->counted = stages->pdata[index];
    file->counted->unfinished++;
}

/* Follows any change to its state, or to what belongs_in_queue or a rank reads. */
static void take_place(Scheduled *file)
{
    leave_stage(file);
    if (file->state != FILE_IDLE && file->traits.stage.rank > 0)
        join_stage(file);
    g_clear_pointer(&file->place, g_sequence_remove);
    if (belongs_in_queue(file))
        file->place = g_sequence_insert_sorted(file->scheduler->queue, file, compare_urgency, NULL);
}

static void move(Scheduled *file, FileState state)
{
    g_assert(legal_moves[file->state] & BIT(state));
    if (has_job(state) && !has_job(file->state))
        g_ptr_array_add(file->scheduler->working, file);
    else if (has_job(file->state) && !has_job(state))
        g_ptr_array_remove(file->scheduler->working, file);
    file->state = state;
    take_place(file);
}

/* For a file that is in no run and has no job, or is about to be so. */
static void settle(Scheduled *file)
{
    FileState state = scheduled_next_request(file) ? FILE_QUEUED : FILE_IDLE;
    file->is_retry &= state == FILE_QUEUED;
    if (state == file->state)
        take_place(file);
    else
        move(file, state);
}

/* The requests that came during the run are news only now. */
static void end_run(Scheduled *file)
{
    request_clear(&file->attempt.request);
    file->is_retry = FALSE;
    file->scheduler->has_new_requests |= scheduled_next_request(file) != NULL;
}

/* Files */

static void clear_traits(FileTraits *traits)
{
    g_free((char *)traits->name);
    g_free((Limit *)traits->limits);
}

static void clear_requests(Scheduled *file)
{
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        request_clear(&file->requests[purpose]);
}

static void scheduled_free(gpointer data)
{
    Scheduled *file = data;
    leave_stage(file);
    g_clear_pointer(&file->place, g_sequence_remove);
    g_ptr_array_remove(file->scheduler->working, file);
    clear_requests(file);
    request_clear(&file->attempt.request);
    clear_traits(&file->traits);
    g_free(file);
}

Scheduler *scheduler_new(void)
{
    const Scheduler scheduler = {g_hash_table_new_full(NULL, NULL, scheduled_free, NULL),
                                 g_sequence_new(NULL),
                                 g_ptr_array_new(),
                                 g_ptr_array_new_with_free_func(g_free),
                                 .jobs = 1,
                                 .changes = 1};
    return g_memdup2(&scheduler, sizeof scheduler);
}

void scheduler_free(Scheduler *scheduler)
{
    g_hash_table_unref(scheduler->files);
    g_sequence_free(scheduler->queue);
    g_ptr_array_unref(scheduler->working);
    g_ptr_array_unref(scheduler->stages);
    g_free(scheduler);
}

void scheduler_set_jobs(Scheduler *scheduler, guint jobs)
{
    g_assert(jobs > 0);
    scheduler->jobs = jobs;
}

void scheduler_suspend(Scheduler *scheduler, gboolean suspended)
{
    scheduler->is_suspended = suspended;
    scheduler->changes++;
}

Scheduled *scheduler_add(Scheduler *scheduler, const FileTraits *traits, gpointer owner)
{
    Scheduled *file = g_memdup2(&(Scheduled){scheduler, owner}, sizeof *file);
    g_hash_table_add(scheduler->files, file);
    scheduled_configure(file, traits);
    return file;
}

void scheduled_configure(Scheduled *file, const FileTraits *traits)
{
    clear_traits(&file->traits);
    file->traits = *traits;
    file->traits.name = g_strdup(traits->name);
    file->traits.limits = g_memdup2(traits->limits, traits->limit_count * sizeof(Limit));
    take_place(file);
}

void scheduled_set_rank(Scheduled *file, guint rank)
{
    file->traits.stage.rank = rank;
    take_place(file);
}

void scheduled_remove(Scheduled *file)
{
    g_assert(!scheduled_is_in_run(file));
    clear_requests(file);
    if (has_job(file->state))
        move(file, FILE_REMOVED);
    else
        g_hash_table_remove(file->scheduler->files, file);
}

FileState scheduled_state(const Scheduled *file)
{
    return file->state;
}

Hold scheduled_hold(const Scheduled *file)
{
    return file->hold;
}

void scheduled_set_hold(Scheduled *file, Hold hold)
{
    file->hold = hold;
}

/* What comes in */

void scheduler_begin_batch(Scheduler *scheduler)
{
    scheduler->batch++;
    scheduler->started_in_batch = 0;
    scheduler->changes++;
}

void scheduler_note_change(Scheduler *scheduler)
{
    scheduler->changes++;
}

void scheduled_promote(Scheduled *file, guint distance)
{
    file->batch = file->scheduler->batch;
    file->distance = distance;
    file->lead = 0;
    file->is_retry &= scheduled_is_in_run(file);
    take_place(file);
}

void scheduled_set_lead(Scheduled *file, int lead)
{
    file->lead = lead;
    take_place(file);
}

gboolean scheduled_request(Scheduled *file, const Request *request, History history)
{
    g_assert(file->state != FILE_REMOVED && !request_is_empty(request));
    if (!file->place)
        file->batch = file->scheduler->batch;
    file->hold = HOLD_NONE;
    file->history = history;
    gboolean grew = request_widen(&file->requests[request->purpose], request);
    file->scheduler->has_new_requests |= grew && !scheduled_is_in_run(file);
    if (file->state == FILE_IDLE)
        move(file, FILE_QUEUED);
    else
        take_place(file);
    return grew;
}

static void follow_requests(Scheduled *file)
{
    if (file->state == FILE_QUEUED)
        settle(file);
    else
        take_place(file);
}

void scheduled_withdraw(Scheduled *file)
{
    g_assert(!scheduled_is_in_run(file) && scheduled_next_request(file));
    request_clear(&file->requests[scheduled_next_request(file)->purpose]);
    follow_requests(file);
}

void scheduled_cancel(Scheduled *file)
{
    g_assert(scheduled_is_in_run(file));
    end_run(file);
    if (file->state == FILE_RUNNING)
        move(file, FILE_CANCELLING);
    else
        settle(file);
}

void scheduler_drop_requests(Scheduler *scheduler)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->files);
    for (Scheduled *file; g_hash_table_iter_next(&each, (gpointer *)&file, NULL);) {
        clear_requests(file);
        follow_requests(file);
    }
    scheduler->has_new_requests = scheduler->bails = FALSE;
}

gboolean scheduler_has_new_requests(const Scheduler *scheduler)
{
    return scheduler->has_new_requests;
}

void scheduler_begin_run(Scheduler *scheduler)
{
    scheduler->has_new_requests = scheduler->bails = FALSE;
    scheduler->failed_alone = 0;
}

/* Limits */

static gboolean runs_alone(const Scheduled *file)
{
    return file->traits.exclusive || file->passed_alone || file->is_retry;
}

/* Why neither the file nor any behind it may start, if that is so. A save or a key never waits
 * behind a long run, unless the user asked for one job at a time. */
static Reason lack_of_room(const Scheduled *file)
{
    const Scheduler *scheduler = file->scheduler;
    guint running = 0;
    gboolean is_urgent = scheduler->jobs > 1;
    for (guint i = 0; i < scheduler->working->len; i++) {
        const Scheduled *other = scheduler->working->pdata[i];
        if (other->traits.is_check)
            continue;
        if (runs_alone(file) || runs_alone(other))
            return REASON_EXCLUSIVE;
        running++;
        is_urgent &= other->attempt.batch < file->batch;
    }
    return running < (is_urgent ? 2 : 1) * scheduler->jobs ? REASON_NONE : REASON_JOBS_TAKEN;
}

static gboolean is_at_limit(const Scheduler *scheduler, Limit limit)
{
    guint users = 0;
    for (guint i = 0; i < scheduler->working->len; i++) {
        const FileTraits *other = &((const Scheduled *)scheduler->working->pdata[i])->traits;
        for (guint j = 0; j < other->limit_count; j++) {
            if (other->limits[j].name == limit.name) {
                users++;
                limit.most = MIN(limit.most, other->limits[j].most);
            }
        }
    }
    return users >= limit.most;
}

static gboolean shares_process(const Scheduled *a, const Scheduled *b)
{
    return a->traits.shared_process && a->traits.shared_process == b->traits.shared_process;
}

/* Why the file may not start, though another may, if that is so. */
static Reason obstacle_to(const Scheduled *file)
{
    const GPtrArray *working = file->scheduler->working;
    for (guint i = 0; i < working->len; i++) {
        if (working->pdata[i] == file || shares_process(file, working->pdata[i]))
            return REASON_OLD_JOB;
    }
    for (guint i = 0; i < file->traits.limit_count && !file->traits.shared_process; i++) {
        if (is_at_limit(file->scheduler, file->traits.limits[i]))
            return REASON_LIMIT;
    }
    return REASON_NONE;
}

static gboolean precedes(const Stage *first, const Stage *second)
{
    if (first->rank >= second->rank)
        return FALSE;
    if (first->kind == STAGE_CHECK)
        return second->kind == STAGE_CLOSING;
    gboolean is_step = second->kind == STAGE_STEP || second->kind == STAGE_CLOSING;
    return first->kind != STAGE_TESTS || is_step || first->folder == second->folder;
}

gboolean scheduled_awaits_stage(const Scheduled *file)
{
    const GPtrArray *stages = file->scheduler->stages;
    for (guint i = 0; i < stages->len; i++) {
        if (precedes(&((const StageCount *)stages->pdata[i])->stage, &file->traits.stage))
            return TRUE;
    }
    return FALSE;
}

/* What next */

static const Scheduled *find_needless_retry(const Scheduler *scheduler)
{
    GSequenceIter *place = g_sequence_get_end_iter(scheduler->queue);
    while (scheduler->failed_alone >= MOST_FAILED_ALONE && !g_sequence_iter_is_begin(place)) {
        place = g_sequence_iter_prev(place);
        const Scheduled *file = g_sequence_get(place);
        if (file->state == FILE_RETRYING)
            return file;
        if (!file->is_retry) /* they are the last in the queue */
            break;
    }
    return NULL;
}

static Reason reason_for_place(GSequenceIter *place)
{
    GSequenceIter *behind = g_sequence_iter_next(place);
    return g_sequence_iter_is_end(behind)
               ? REASON_LAST
               : first_difference(g_sequence_get(place), g_sequence_get(behind));
}

Next scheduler_next(const Scheduler *scheduler)
{
    const Scheduled *needless = find_needless_retry(scheduler);
    if (needless)
        return (Next){ACTION_CONCLUDE, REASON_FAILURES_ARE_REAL, needless->owner};
    if (scheduler->bails && !scheduler->has_new_requests)
        return (Next){ACTION_BAIL, REASON_BAIL};
    if (g_sequence_is_empty(scheduler->queue)) {
        return scheduler->working->len > 0 ? (Next){ACTION_WAIT, REASON_NOTHING_QUEUED}
                                           : (Next){ACTION_REST};
    }
    if (scheduler->is_suspended)
        return (Next){ACTION_WAIT, REASON_SUSPENDED};

    Next first_waiting = {ACTION_WAIT, REASON_STAGE};
    EACH_PLACE (place, scheduler) {
        const Scheduled *file = g_sequence_get(place);
        if (scheduled_awaits_stage(file))
            continue;
        gboolean needs_room = !file->traits.is_check && !file->traits.shared_process;
        Reason no_room = needs_room ? lack_of_room(file) : REASON_NONE;
        Reason obstacle = no_room ? no_room : obstacle_to(file);
        if (!obstacle)
            return (Next){ACTION_START, reason_for_place(place), file->owner};
        if (first_waiting.reason == REASON_STAGE)
            first_waiting = (Next){ACTION_WAIT, obstacle, file->owner};
        if (no_room)
            break;
    }
    return first_waiting;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Scheduled *const *)a)->traits.name, (*(Scheduled *const *)b)->traits.name);
}

/* Sorts files by name, and puts each one's owner in its place. */
static GPtrArray *owners_by_name(GPtrArray *files)
{
    g_ptr_array_sort(files, compare_names);
    for (guint i = 0; i < files->len; i++)
        files->pdata[i] = ((const Scheduled *)files->pdata[i])->owner;
    return files;
}

GPtrArray *scheduled_list_together(const Scheduled *file)
{
    GPtrArray *files = g_ptr_array_new();
    if (!file->traits.shared_process) {
        g_ptr_array_add(files, file->owner);
        return files;
    }
    EACH_PLACE (place, file->scheduler) {
        if (shares_process(file, g_sequence_get(place)))
            g_ptr_array_add(files, g_sequence_get(place));
    }
    return owners_by_name(files);
}

GPtrArray *scheduler_list_left_out(const Scheduler *scheduler)
{
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    EACH_PLACE (place, scheduler) {
        GQuark process = ((const Scheduled *)g_sequence_get(place))->traits.shared_process;
        if (process)
            g_hash_table_add(processes, GUINT_TO_POINTER(process));
    }
    GPtrArray *files = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->files);
    for (Scheduled *file; g_hash_table_size(processes) > 0 &&
                          g_hash_table_iter_next(&each, (gpointer *)&file, NULL);) {
        if (g_hash_table_contains(processes, GUINT_TO_POINTER(file->traits.shared_process)) &&
            file->state != FILE_REMOVED && (scheduled_is_in_run(file) || !file->place))
            g_ptr_array_add(files, file);
    }
    return owners_by_name(files);
}

GPtrArray *scheduler_list_queued(const Scheduler *scheduler, guint most)
{
    GPtrArray *owners = g_ptr_array_new();
    EACH_PLACE (place, scheduler) {
        if (owners->len == most)
            break;
        g_ptr_array_add(owners, ((const Scheduled *)g_sequence_get(place))->owner);
    }
    return owners;
}

GPtrArray *scheduler_list_unfinished(const Scheduler *scheduler)
{
    GPtrArray *owners = scheduler_list_queued(scheduler, G_MAXUINT);
    for (guint i = 0; i < scheduler->working->len; i++) {
        const Scheduled *file = scheduler->working->pdata[i];
        if (file->state == FILE_RUNNING)
            g_ptr_array_add(owners, file->owner);
    }
    return owners;
}

guint scheduler_count_queued(const Scheduler *scheduler)
{
    return (guint)g_sequence_get_length(scheduler->queue);
}

guint scheduler_count_jobs(const Scheduler *scheduler)
{
    return scheduler->working->len;
}

/* Jobs */

static guint lowest_free_worker_id(const GPtrArray *working)
{
    g_autofree gboolean *taken = g_new0(gboolean, working->len + 2);
    for (guint i = 0; i < working->len; i++) {
        guint id = ((const Scheduled *)working->pdata[i])->attempt.worker_id;
        if (id <= working->len)
            taken[id] = TRUE;
    }
    guint id = 1;
    while (taken[id])
        id++;
    return id;
}

static gboolean may_retry(const Scheduled *file)
{
    return file->traits.retry_alone && !file->is_retry &&
           file->attempt.request.purpose == PURPOSE_TEST &&
           file->scheduler->failed_alone < MOST_FAILED_ALONE;
}

JobPlan scheduled_start(Scheduled *file)
{
    Scheduler *scheduler = file->scheduler;
    Attempt *attempt = &file->attempt;
    JobPlan plan = {file->state, &attempt->request};
    plan.is_backlog =
        scheduler_count_queued(scheduler) > 1 && scheduler->started_in_batch >= scheduler->jobs;
    if (file->state == FILE_QUEUED) {
        Request *request = &file->requests[scheduled_next_request(file)->purpose];
        *attempt = (Attempt){*request, file->batch};
        *request = (Request){0};
    }
    plan.may_retry = may_retry(file);
    plan.worker_id = attempt->worker_id =
        file->traits.is_check ? 0 : lowest_free_worker_id(scheduler->working);
    for (guint i = 0; i < scheduler->working->len; i++) {
        Scheduled *other = scheduler->working->pdata[i];
        attempt->had_company |= !other->traits.is_check;
        other->attempt.had_company |= !file->traits.is_check;
    }
    scheduler->started_in_batch += !file->traits.is_check;
    move(file, FILE_RUNNING);
    return plan;
}

gboolean scheduled_continue(Scheduled *file, gboolean has_advanced)
{
    g_assert(file->state == FILE_RUNNING);
    if (!file->traits.continues || (!has_advanced && file->attempt.has_stalled))
        return FALSE;
    file->attempt.has_stalled = !has_advanced;
    move(file, FILE_CONTINUING);
    return TRUE;
}

void scheduled_repeat(Scheduled *file)
{
    g_assert(file->state == FILE_RUNNING);
    move(file, FILE_CONTINUING);
}

gboolean scheduled_restart(Scheduled *file)
{
    g_assert(file->state == FILE_RUNNING);
    if (file->restarted_at == file->scheduler->changes)
        return FALSE;
    file->restarted_at = file->scheduler->changes;
    request_widen(&file->requests[file->attempt.request.purpose], &file->attempt.request);
    end_run(file);
    settle(file);
    return TRUE;
}

/* If so, its turn alone may be long in coming. */
static gboolean is_behind_older_work(const Scheduled *file)
{
    const GPtrArray *working = file->scheduler->working;
    for (guint i = 0; i < working->len; i++) {
        const Scheduled *other = working->pdata[i];
        if (other->state == FILE_RUNNING && !other->traits.is_check &&
            other->attempt.batch < file->attempt.batch)
            return TRUE;
    }
    return FALSE;
}

Sequel scheduled_end_job(Scheduled *file, gboolean failed, History history)
{
    g_assert(file->state == FILE_RUNNING);
    Scheduler *scheduler = file->scheduler;
    gboolean retries = failed && file->attempt.had_company && may_retry(file);
    gboolean was_retry = file->is_retry;
    file->history = history;
    if (retries && !is_behind_older_work(file)) {
        file->is_retry = TRUE;
        move(file, FILE_RETRYING);
        return SEQUEL_RETRY;
    }
    if (retries)
        request_widen(&file->requests[PURPOSE_TEST], &(Request){WANT_FAILING | WANT_STALE});
    end_run(file);
    file->is_retry = retries;
    file->has_failed |= failed;
    file->passed_alone |= was_retry && !failed;
    file->distance = 0;
    file->lead = 0;
    settle(file);
    if (retries)
        return SEQUEL_RETRY_LATER;
    scheduler->bails |= failed && file->traits.bails;
    scheduler->failed_alone += was_retry && failed;
    return was_retry && !failed ? SEQUEL_PASSED_ALONE : SEQUEL_FINAL;
}

void scheduled_end_cancelled_job(Scheduled *file)
{
    g_assert(file->state == FILE_CANCELLING || file->state == FILE_REMOVED);
    if (file->state == FILE_REMOVED)
        g_hash_table_remove(file->scheduler->files, file);
    else
        settle(file);
}

void scheduled_conclude(Scheduled *file)
{
    g_assert(file->state == FILE_RETRYING);
    end_run(file);
    file->has_failed = TRUE;
    settle(file);
}

static void check_file(const Scheduled *file)
{
    gboolean has_request = scheduled_next_request(file) != NULL;
    g_assert((file->place != NULL) == belongs_in_queue(file));
    g_assert(g_ptr_array_find(file->scheduler->working, file, NULL) == has_job(file->state));
    g_assert(request_is_empty(&file->attempt.request) != scheduled_is_in_run(file));
    g_assert(file->state != FILE_QUEUED || has_request);
    g_assert((file->state != FILE_IDLE && file->state != FILE_REMOVED) || !has_request);
    g_assert(file->state != FILE_RETRYING || file->is_retry);
    g_assert(!file->is_retry || file->state == FILE_QUEUED || scheduled_is_in_run(file));
}

void scheduler_check(const Scheduler *scheduler)
{
    guint queued = 0, working = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->files);
    for (const Scheduled *file; g_hash_table_iter_next(&each, (gpointer *)&file, NULL);) {
        check_file(file);
        queued += file->place != NULL;
        working += has_job(file->state);
    }
    g_assert(queued == scheduler_count_queued(scheduler) && working == scheduler->working->len);

    const Scheduled *before = NULL;
    EACH_PLACE (place, scheduler) {
        g_assert(!before || compare_urgency(before, g_sequence_get(place), NULL) <= 0);
        before = g_sequence_get(place);
    }
}
