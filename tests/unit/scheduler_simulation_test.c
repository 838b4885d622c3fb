/* Drives the scheduler as the engine does, with saves, keys, cancels, crashes and slow teardowns in
 * any order. It keeps its own view of the jobs, and holds the scheduler to the limits, to losing no
 * request, and to coming to rest. PERCH_TEST_STEPS sets the length, and PERCH_TEST_SEED the
 * choices.
 */

#include "support.h"

#include <stdlib.h>

#include "schedule/scheduler.h"

enum {
    FILE_COUNT = 12,
    STEPS = 500000,
    STEPS_PER_PROJECT = 2000,
    TESTS_PER_FILE = 3,
    GROUP = 1,
    GROUP_JOBS = 2,
    SERIAL_RUNNER = 2,

    /* A file that is left alone ends its run within this many jobs, for each of its requests. */
    MOST_JOBS_PER_FILE = 12 * (TESTS_PER_FILE + 1) * PURPOSE_COUNT,
};

typedef struct {
    Scheduled *scheduled;
    FileTraits traits;
    Limit limits[2];
    char name[4];
    gboolean is_removed, has_job, is_cancelled, is_alone;
    guint worker_id, tests_left;
    Purpose purpose;              /* of its run */
    gboolean owed[PURPOSE_COUNT]; /* asked for, and neither started nor called off since */
} File;

typedef struct {
    GRand *random;
    Scheduler *scheduler;
    GPtrArray *files; /* File, with the removed ones until their jobs end */
    guint jobs;
    gboolean is_suspended;
    guint started;
} World;

static guint below(const World *world, guint limit)
{
    return (guint)g_rand_int_range(world->random, 0, (gint32)limit);
}

static gboolean one_in(const World *world, guint count)
{
    return below(world, count) == 0;
}

static void add_file(World *world)
{
    File *file = g_new0(File, 1);
    g_snprintf(file->name, sizeof file->name, "%u", below(world, 100));
    FileTraits *traits = &file->traits;
    *traits = (FileTraits){file->name, .is_check = one_in(world, 12), .limits = file->limits};
    if (!traits->is_check && one_in(world, 6)) {
        traits->shared_process = 1 + below(world, 2);
    } else if (!traits->is_check) {
        traits->exclusive = one_in(world, 20);
        traits->retry_alone = one_in(world, 2);
        traits->continues = !one_in(world, 4);
        traits->bails = one_in(world, 30);
        if (one_in(world, 3))
            file->limits[traits->limit_count++] = (Limit){GROUP, GROUP_JOBS};
        if (one_in(world, 3))
            file->limits[traits->limit_count++] =
                (Limit){SERIAL_RUNNER, one_in(world, 2) ? 1 : G_MAXUINT};
    }
    file->scheduled = scheduler_add(world->scheduler, traits, file);
    g_ptr_array_add(world->files, file);
}

static void request(const World *world, File *file, const Request *what)
{
    scheduled_request(file->scheduled, what, (History){one_in(world, 4), below(world, 3)});
    file->owed[what->purpose] = TRUE;
}

static void cancel(File *file)
{
    if (!scheduled_is_in_run(file->scheduled))
        return;
    scheduled_cancel(file->scheduled);
    file->is_cancelled = file->has_job;
    file->is_alone = FALSE;
}

static void cancel_all(const World *world)
{
    for (guint i = 0; i < world->files->len; i++) {
        File *file = world->files->pdata[i];
        cancel(file);
        for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
            file->owed[purpose] = FALSE;
    }
    scheduler_drop_requests(world->scheduler);
}

static gboolean takes_a_job(const File *file)
{
    return file->has_job && !file->traits.is_check && !file->traits.shared_process;
}

static const Limit *limit_of(const File *file, GQuark name)
{
    for (guint i = 0; i < file->traits.limit_count; i++) {
        if (file->limits[i].name == name)
            return &file->limits[i];
    }
    return NULL;
}

static void check_limits(const World *world, const File *started)
{
    guint running = 0, in_group = 0;
    for (guint i = 0; i < world->files->len; i++) {
        const File *file = world->files->pdata[i];
        running += takes_a_job(file);
        in_group += file->has_job && limit_of(file, GROUP);
        if (file == started || !file->has_job || file->traits.is_check || started->traits.is_check)
            continue;
        assert_int_not_equal(file->worker_id, started->worker_id);
        if (!takes_a_job(started))
            continue;
        assert_false(started->traits.exclusive || started->is_alone);
        assert_false(file->traits.exclusive || file->is_alone);
        const Limit *own = limit_of(started, SERIAL_RUNNER), *other = limit_of(file, SERIAL_RUNNER);
        assert_false(own && other && MIN(own->most, other->most) == 1);
    }
    assert_true(in_group <= GROUP_JOBS);
    assert_true(running <= (world->jobs == 1 ? 1 : 2 * world->jobs));
}

static void start(World *world, File *file)
{
    assert_false(file->has_job || file->is_removed || world->is_suspended);
    JobPlan plan = scheduled_start(file->scheduled);
    file->has_job = TRUE;
    file->worker_id = plan.worker_id;
    file->purpose = plan.request->purpose;
    file->is_alone |= plan.from == FILE_RETRYING;
    if (plan.from != FILE_CONTINUING)
        file->tests_left = TESTS_PER_FILE;
    if (plan.from == FILE_QUEUED)
        file->owed[file->purpose] = FALSE;
    world->started++;
    check_limits(world, file);
}

static void open_run(const World *world)
{
    g_autoptr(GPtrArray) left_out = scheduler_list_left_out(world->scheduler);
    for (guint i = 0; i < left_out->len; i++) {
        cancel(left_out->pdata[i]);
        request(world, left_out->pdata[i], &(Request){WANT_ALL});
    }
    scheduler_begin_run(world->scheduler);
}

/* Carries out at most that many of the scheduler's answers, since a real turn may have to wait for
 * the compiler at any point. Returns the last. */
static Action take_turn(World *world, guint most)
{
    Next next = {ACTION_WAIT};
    for (; most > 0; most--) {
        if (scheduler_has_new_requests(world->scheduler))
            open_run(world);
        next = scheduler_next(world->scheduler);
        File *file = next.owner;
        assert_true((next.action == ACTION_REST) == (next.reason == REASON_NONE));
        if (next.action == ACTION_REST || next.action == ACTION_WAIT)
            break;
        if (next.action == ACTION_BAIL) {
            cancel_all(world);
        } else if (next.action == ACTION_CONCLUDE) {
            scheduled_conclude(file->scheduled);
        } else if (!scheduled_is_in_run(file->scheduled) && one_in(world, 10)) {
            file->owed[scheduled_next_request(file->scheduled)->purpose] =
                FALSE; /* a reused pass */
            scheduled_withdraw(file->scheduled);
        } else {
            g_autoptr(GPtrArray) together = scheduled_list_together(file->scheduled);
            for (guint i = 0; i < together->len; i++)
                start(world, together->pdata[i]);
        }
        scheduler_check(world->scheduler);
    }
    return next.action;
}

static void end_job(World *world, File *file)
{
    file->has_job = FALSE;
    if (file->is_cancelled) {
        file->is_cancelled = FALSE;
        scheduled_end_cancelled_job(file->scheduled);
        if (file->is_removed)
            g_ptr_array_remove(world->files, file);
        return;
    }
    guint fate = below(world, 8);
    gboolean advances = one_in(world, 2);
    file->tests_left -= advances;
    if (fate == 0 && file->tests_left > 0 && scheduled_continue(file->scheduled, advances))
        return;
    file->is_alone = FALSE;
    /* A shared process is never taken away from one of its files. */
    if (fate == 1 && !file->traits.shared_process && scheduled_restart(file->scheduled)) {
        file->owed[file->purpose] = TRUE;
        return;
    }
    if (scheduled_end_job(file->scheduled, fate < 4, (History){fate < 4}) == SEQUEL_RETRY_LATER)
        file->owed[PURPOSE_TEST] = TRUE;
}

/* Returns whether there was one. */
static gboolean end_some_job(World *world)
{
    guint count = world->files->len, first = below(world, count);
    for (guint i = 0; i < count; i++) {
        File *file = world->files->pdata[(first + i) % count];
        if (file->has_job) {
            end_job(world, file);
            return TRUE;
        }
    }
    return FALSE;
}

static void save(World *world)
{
    scheduler_begin_batch(world->scheduler);
    guint share = 1 + below(world, 6);
    gboolean reruns = !one_in(world, 8);
    for (guint i = 0; i < world->files->len; i++) {
        File *file = world->files->pdata[i];
        if (file->is_removed || !one_in(world, share))
            continue;
        scheduled_promote(file->scheduled, below(world, 3));
        if (reruns) {
            cancel(file);
            request(world, file, &(Request){WANT_ALL_IF_STALE});
        }
    }
}

static void press_key(World *world, File *file)
{
    scheduler_begin_batch(world->scheduler);
    if (one_in(world, 2))
        cancel(file);
    TestId id = 1 + below(world, 4);
    const Request of_scope = {1 << below(world, 4)};
    const Request of_row = {0, below(world, PURPOSE_COUNT), &id, 1};
    request(world, file, one_in(world, 2) ? &of_scope : &of_row);
}

static void replace_file(World *world, File *file)
{
    cancel(file);
    scheduled_remove(file->scheduled);
    file->is_removed = TRUE;
    if (!file->has_job)
        g_ptr_array_remove(world->files, file);
    add_file(world);
}

static void set_suspended(World *world, gboolean suspended)
{
    scheduler_suspend(world->scheduler, suspended);
    world->is_suspended = suspended;
}

static void come_to_rest(World *world)
{
    set_suspended(world, FALSE);
    world->started = 0;
    while (take_turn(world, G_MAXUINT) != ACTION_REST) {
        assert_true(end_some_job(world)); /* or it waits for nothing */
        assert_true(world->started < FILE_COUNT * MOST_JOBS_PER_FILE);
    }
    assert_int_equal(world->files->len, FILE_COUNT);
    for (guint i = 0; i < world->files->len; i++) {
        const File *file = world->files->pdata[i];
        assert_int_equal(scheduled_state(file->scheduled), FILE_IDLE);
        assert_false(file->has_job);
        for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
            assert_false(file->owed[purpose]);
    }
}

static void take_step(World *world)
{
    File *file = world->files->pdata[below(world, world->files->len)];
    guint choice = below(world, 100);
    if (choice < 45)
        end_some_job(world);
    else if (choice < 80)
        take_turn(world, 1 + below(world, 6));
    else if (choice < 85)
        save(world);
    else if (choice < 86)
        cancel_all(world);
    else if (choice < 89)
        set_suspended(world, one_in(world, 3));
    else if (choice < 90)
        come_to_rest(world);
    else if (choice < 91)
        scheduler_note_change(world->scheduler);
    else if (file->is_removed)
        return;
    else if (choice < 94)
        replace_file(world, file);
    else if (choice < 95)
        scheduled_configure(file->scheduled, &file->traits);
    else
        press_key(world, file);
    scheduler_check(world->scheduler);
}

static guint setting(const char *variable, guint fallback)
{
    const char *text = g_getenv(variable);
    return text ? (guint)strtoul(text, NULL, 10) : fallback;
}

static void it_keeps_its_limits_and_comes_to_rest_whatever_happens(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(setting("PERCH_TEST_SEED", 1));
    for (guint step = 0; step < setting("PERCH_TEST_STEPS", STEPS);) {
        g_autoptr(Scheduler) scheduler = scheduler_new();
        g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
        World world = {random, scheduler, files};
        world.jobs = 1 + below(&world, 4);
        scheduler_set_jobs(scheduler, world.jobs);
        for (guint i = 0; i < FILE_COUNT; i++)
            add_file(&world);
        for (guint end = step + STEPS_PER_PROJECT; step < end; step++)
            take_step(&world);
        come_to_rest(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_limits_and_comes_to_rest_whatever_happens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
