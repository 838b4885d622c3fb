#include "loop/forecast.h"

#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "tree/edit.h"

enum {
    HEAD_START_MS = 1500
};

typedef struct {
    TrackedFile *file;
    Guess guess;
    gboolean is_namesake;
    gboolean has_most_tests; /* of those that run the function */
} Candidate;

struct Forecast {
    const Tree *tree;
    Files *files;
    Impact *impact;
    Publisher *publisher;
    GArray *noted;     /* Candidate */
    GHashTable *leads; /* the set of the TrackedFile that run the edited code */
    guint behind;      /* how many other files the change has outdated */
    gint64 settled_us;
    char *notice; /* for the run that begins next, or NULL */
};

static void clear_candidate(gpointer candidate)
{
    tracked_file_unref(((Candidate *)candidate)->file);
}

Forecast *forecast_new(const Tree *tree, Files *files, Impact *impact, Publisher *publisher)
{
    const Forecast forecast = {
        tree,
        files,
        impact,
        publisher,
        g_array_new(FALSE, FALSE, sizeof(Candidate)),
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)tracked_file_unref, NULL)};
    g_array_set_clear_func(forecast.noted, clear_candidate);
    return g_memdup2(&forecast, sizeof forecast);
}

void forecast_free(Forecast *forecast)
{
    g_array_unref(forecast->noted);
    g_hash_table_unref(forecast->leads);
    g_free(forecast->notice);
    g_free(forecast);
}

TestKey tracked_file_key(const TrackedFile *file)
{
    return (TestKey){file->node->file->path, file->settings->project};
}

gboolean is_named_after(const char *test, const char *source)
{
    g_autofree char *name = g_path_get_basename(test), *stem = g_path_get_basename(source);
    gsize length = strcspn(stem, ".");
    return length > 0 && g_ascii_strncasecmp(name, stem, length) == 0 &&
           !g_ascii_isalnum(name[length]);
}

/* The order */

static void add_candidate(Forecast *forecast, TrackedFile *file, Guess guess, gboolean is_namesake)
{
    const Candidate candidate = {tracked_file_ref(file), guess, is_namesake};
    g_array_append_val(forecast->noted, candidate);
}

void forecast_note(Forecast *forecast, TrackedFile *file, const char *path)
{
    if (!tracked_file_has_tests(file) || file->settings->shared)
        return;
    const char *own = file->node->file->path;
    Guess guess = impact_guess(forecast->impact, tracked_file_key(file));
    if (guess.odds == ODDS_MISSES && g_strcmp0(guess.path, path) != 0)
        guess.odds = ODDS_UNKNOWN; /* something besides its functions has changed */
    guess.path = guess.path ? g_intern_string(guess.path) : NULL;
    add_candidate(forecast, file, guess, path && is_named_after(own, path));
}

static double cost_of(const Candidate *candidate)
{
    return candidate->file->node->result.duration_ms;
}

static guint size_of(const Candidate *candidate)
{
    return tally_total(&candidate->file->node->tally);
}

static int compare_candidates(gconstpointer first, gconstpointer second)
{
    const Candidate *a = first, *b = second;
    const int differences[] = {
        (int)b->guess.odds - (int)a->guess.odds,
        b->is_namesake - a->is_namesake,
        b->has_most_tests - a->has_most_tests,
        (cost_of(a) > cost_of(b)) - (cost_of(a) < cost_of(b)),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(differences); i++) {
        if (differences[i])
            return differences[i];
    }
    return 0;
}

static Candidate *candidate_at(const Forecast *forecast, guint index)
{
    return &g_array_index(forecast->noted, Candidate, index);
}

static void sort_candidates(const Forecast *forecast)
{
    Candidate *largest = NULL;
    for (guint i = 0; i < forecast->noted->len; i++) {
        Candidate *each = candidate_at(forecast, i);
        if (each->guess.odds == ODDS_RUNS && (!largest || size_of(each) > size_of(largest)))
            largest = each;
    }
    if (largest)
        largest->has_most_tests = TRUE;
    g_array_sort(forecast->noted, compare_candidates);
}

/* "`total` in src/cart.ts". The caller frees it. */
static char *describe_word(const Forecast *forecast, Guess guess)
{
    g_autofree char *name = tree_path_text(forecast->tree, guess.path);
    return *guess.word ? g_strdup_printf("`%s` in %s", guess.word, name)
                       : g_strdup_printf("the edited function in %s", name);
}

static void explain(const Forecast *forecast, const Candidate *candidate)
{
    static const char *const verbs[] = {[ODDS_NAMES] = "it names ",
                                        [ODDS_RUNS] = "it runs ",
                                        [ODDS_HOLDS] = "it holds the edited text "};
    const char *verb = verbs[candidate->guess.odds];
    g_autofree char *word = verb ? describe_word(forecast, candidate->guess) : NULL;
    g_autofree char *lead = verb ? g_strconcat(verb, word, NULL) : NULL;
    file_set_lead(candidate->file->node, lead);
}

static gboolean are_all_on_record(const Forecast *forecast)
{
    g_autoptr(GPtrArray) files = files_list_unordered(forecast->files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (tracked_file_has_tests(file) ? !program_has_baseline(file->program)
                                         : file->settings->kind == PART_RUNNER)
            return FALSE;
    }
    return TRUE;
}

static void note_if_untested(Forecast *forecast)
{
    Guess best = candidate_at(forecast, 0)->guess;
    if (best.odds != ODDS_MISSES || !are_all_on_record(forecast))
        return;
    for (guint i = 1; !*best.word && i < forecast->noted->len; i++)
        best = candidate_at(forecast, i)->guess;
    g_autofree char *word = describe_word(forecast, best);
    forecast->notice = g_strdup_printf("No test runs %s.", word);
}

void forecast_settle(Forecast *forecast)
{
    GArray *noted = forecast->noted;
    for (guint i = noted->len; i-- > 0;) {
        if (!candidate_at(forecast, i)->file->node)
            g_array_remove_index_fast(noted, i);
    }
    if (noted->len == 0)
        return;
    forecast_end(forecast);
    sort_candidates(forecast);
    for (guint i = 0; i < noted->len; i++) {
        const Candidate *candidate = candidate_at(forecast, i);
        Odds odds = candidate->guess.odds;
        int lead = odds > ODDS_UNKNOWN ? (int)(noted->len - i) : (int)odds - ODDS_UNKNOWN;
        scheduled_set_lead(candidate->file->scheduled, lead);
        if (noted->len > 1)
            explain(forecast, candidate);
        if (odds >= ODDS_RUNS)
            g_hash_table_add(forecast->leads, tracked_file_ref(candidate->file));
        else
            forecast->behind++;
    }
    note_if_untested(forecast);
    forecast->settled_us = g_get_monotonic_time();
    g_array_set_size(noted, 0);
}

/* A record may be from after the change, and then tells only who uses the module. */
void forecast_take_start(Forecast *forecast, char *const *paths)
{
    g_autoptr(GPtrArray) files = files_list_unordered(forecast->files);
    for (guint i = 0; *paths && i < files->len; i++) {
        TrackedFile *file = files->pdata[i];
        if (!tracked_file_has_tests(file) || scheduled_hold(file->scheduled) != HOLD_NONE)
            continue;
        Guess guess = impact_guess(forecast->impact, tracked_file_key(file));
        gboolean is_namesake = FALSE;
        for (char *const *path = paths; *path; path++) {
            is_namesake |= is_named_after(file->node->file->path, *path);
            Guess use = impact_guess_line(forecast->impact, tracked_file_key(file), *path, 0);
            guess = !guess.path && use.odds == ODDS_RUNS ? use : guess;
        }
        guess.odds = MAX(guess.odds, ODDS_UNKNOWN);
        scheduled_promote(file->scheduled, !is_namesake);
        add_candidate(forecast, file, guess, is_namesake);
    }
    forecast_settle(forecast);
    forecast_end(forecast);
}

void forecast_announce(Forecast *forecast)
{
    g_autofree char *notice = g_steal_pointer(&forecast->notice);
    if (notice)
        publish_log(forecast->publisher, LOG_NOTICE, "%s", notice);
}

void forecast_end(Forecast *forecast)
{
    g_hash_table_remove_all(forecast->leads);
    g_clear_pointer(&forecast->notice, g_free);
    forecast->behind = 0;
}

/* While they run */

gboolean forecast_is_behind(const Forecast *forecast, const TrackedFile *file)
{
    return g_hash_table_size(forecast->leads) > 0 && tracked_file_has_tests(file) &&
           file->node->tally.failing == 0 && !g_hash_table_contains(forecast->leads, file);
}

static gboolean is_running(gpointer key, gpointer value, gpointer unused)
{
    const TrackedFile *file = key;
    return file->node && scheduled_state(file->scheduled) == FILE_RUNNING;
}

guint forecast_head_start_ms(const Forecast *forecast)
{
    gint64 left_ms = HEAD_START_MS - (g_get_monotonic_time() - forecast->settled_us) / 1000;
    return left_ms > 0 && g_hash_table_find(forecast->leads, is_running, NULL) ? (guint)left_ms : 0;
}

static gboolean has_not_passed(gpointer key, gpointer value, gpointer unused)
{
    const TrackedFile *file = key;
    return !file->node || scheduled_state(file->scheduled) != FILE_IDLE ||
           file->node->tally.failed + file->node->tally.stale > 0;
}

guint forecast_early_passes(const Forecast *forecast)
{
    return forecast->behind == 0 || g_hash_table_find(forecast->leads, has_not_passed, NULL)
               ? 0
               : g_hash_table_size(forecast->leads);
}

GArray *forecast_list_callers(Forecast *forecast, const char *place, GError **error)
{
    guint line = 0;
    g_autofree char *name = path_split_line(place, &line);
    g_autofree char *named = g_canonicalize_filename(name, tree_cwd(forecast->tree));
    g_autofree char *path = path_real(named);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    g_autoptr(GPtrArray) files = files_list(forecast->files);
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (tracked_file_has_tests(file) &&
            impact_guess_line(forecast->impact, tracked_file_key(file), path, line).odds ==
                ODDS_RUNS)
            g_array_append_val(ids, file->node->id);
    }
    if (ids->len > 0)
        return g_steal_pointer(&ids);
    perch_fail(error, PERCH_ERROR_USAGE, "No test file is known to run a function at %s.", place);
    return NULL;
}
