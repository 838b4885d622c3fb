#include "loop/inquiries.h"

#include <string.h>

#include "base/path.h"
#include "loop/environment.h"
#include "loop/untested.h"
#include "select/named.h"
#include "tree/scope.h"

enum {
    /* A build may outdate tests, and they others. Past this, the answer is that they are stale. */
    MOST_ROUNDS = 4
};

typedef struct {
    const Inquiry *inquiry;
    GStrv differing; /* the entries in which its environment is not ours */
    gboolean has_begun;
    guint rounds;       /* since the last save */
    guint explanations; /* that it has asked for */
} Open;

struct Inquiries {
    InquiriesParts parts;
    GPtrArray *open;
};

static void open_free(gpointer data)
{
    Open *open = data;
    g_strfreev(open->differing);
    g_free(open);
}

Inquiries *inquiries_new(const InquiriesParts *parts)
{
    const Inquiries inquiries = {*parts, g_ptr_array_new_with_free_func(open_free)};
    return g_memdup2(&inquiries, sizeof inquiries);
}

void inquiries_free(Inquiries *inquiries)
{
    g_ptr_array_unref(inquiries->open);
    g_free(inquiries);
}

void inquiries_add(Inquiries *inquiries, const Inquiry *inquiry)
{
    g_auto(GStrv) env = g_get_environ();
    const Open open = {inquiry, environment_compare(env, inquiry->env ? inquiry->env : env)};
    g_ptr_array_add(inquiries->open, g_memdup2(&open, sizeof open));
}

void inquiries_withdraw(Inquiries *inquiries, const Inquiry *inquiry)
{
    for (guint i = inquiries->open->len; i-- > 0;) {
        const Open *open = inquiries->open->pdata[i];
        if (open->inquiry != inquiry)
            continue;
        if (open->explanations > 0)
            explainer_cancel(inquiries->parts.explainer);
        g_ptr_array_remove_index(inquiries->open, i);
    }
}

gboolean inquiries_are_open(const Inquiries *inquiries)
{
    return inquiries->open->len > 0;
}

void inquiries_note_save(Inquiries *inquiries)
{
    for (guint i = 0; i < inquiries->open->len; i++)
        ((Open *)inquiries->open->pdata[i])->rounds = 0;
}

/* An inquiry's scope while it stands in the tree. */
typedef struct {
    Tree *tree;
    GArray *displaced;
    GPtrArray *files; /* TrackedFile: those that it reaches */
    char *shortfall;  /* may be NULL */
} View;

static void view_close(View *view)
{
    scope_set(view->tree, (const TestId *)(void *)view->displaced->data, view->displaced->len);
    g_array_unref(view->displaced);
    g_ptr_array_unref(view->files);
    g_free(view->shortfall);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_close)

/* Leaves ids empty, for everything, unless some file runs only on request. */
static void add_usual_files(const GPtrArray *files, GArray *ids)
{
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (!file->on_request && !file->node->file->in_every_scope)
            g_array_append_val(ids, file->node->id);
    }
    gboolean leaves_out = FALSE;
    for (guint i = 0; i < files->len; i++)
        leaves_out |= ((const TrackedFile *)files->pdata[i])->on_request;
    if (!leaves_out)
        g_array_set_size(ids, 0);
    else if (ids->len == 0)
        g_array_append_vals(ids, &(TestId){G_MAXUINT64}, 1);
}

static View view_open(const Inquiries *inquiries, const Inquiry *inquiry)
{
    Tree *tree = inquiries->parts.tree;
    guint count = 0;
    const TestId *shown = scope_ids(tree, &count);
    View view = {tree, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TestId)), shown, count),
                 files_list_unordered(inquiries->parts.files)};
    g_autoptr(GArray) ids = g_array_copy(inquiry->ids);
    for (char **pattern = inquiry->patterns; *pattern; pattern++) {
        if (!named_find(tree, *pattern, inquiry->cwd, ids) && !view.shortfall)
            view.shortfall = g_strdup_printf("No test file matches \"%.200s\".", *pattern);
    }
    if (!*inquiry->patterns && ids->len == 0)
        add_usual_files(view.files, ids);
    else if (ids->len == 0)
        g_array_append_vals(ids, &(TestId){G_MAXUINT64}, 1);
    scope_set(tree, (const TestId *)(void *)ids->data, ids->len);
    for (guint i = view.files->len; i-- > 0;) {
        if (!scope_reaches(tree, ((const TrackedFile *)view.files->pdata[i])->node))
            g_ptr_array_remove_index_fast(view.files, i);
    }
    return view;
}

/* Why the results in view would not be the caller's, or NULL. */
static char *find_difference(const Inquiries *inquiries, const Open *open, const View *view)
{
    const char *theirs = open->inquiry->node;
    g_autofree char *ours = path_real(rescan_current(inquiries->parts.rescan)->state->node->path);
    if (theirs && !g_str_equal(theirs, ours))
        return g_strdup_printf("it uses another Node, %s", ours);
    for (char **entry = open->differing; *entry; entry++) {
        gboolean counts = environment_counts(*entry, (char *[]){NULL});
        for (guint i = 0; i < view->files->len && !counts; i++) {
            const TrackedFile *file = view->files->pdata[i];
            counts = file->variables && environment_counts(*entry, file->variables);
        }
        if (counts)
            return g_strdup_printf("it has another value of %.*s, which the tests may read",
                                   (int)strcspn(*entry, "="), *entry);
    }
    return NULL;
}

gboolean inquiries_request(Inquiries *inquiries, gboolean is_idle)
{
    gboolean has_asked = FALSE;
    for (guint i = 0; i < inquiries->open->len; i++) {
        Open *open = inquiries->open->pdata[i];
        const Inquiry *inquiry = open->inquiry;
        if (open->has_begun && (!is_idle || open->rounds >= MOST_ROUNDS))
            continue;
        g_auto(View) view = view_open(inquiries, inquiry);
        g_autofree char *difference = find_difference(inquiries, open, &view);
        gboolean is_blocked = open->rounds > 0 && scope_tally(view.tree).steps_failed > 0;
        gboolean is_forced = inquiry->effort == EFFORT_RERUN && !open->has_begun;
        if (inquiry->effort != EFFORT_LOOK && !difference && !is_blocked && !view.shortfall)
            has_asked |=
                rerun_for_client(inquiries->parts.rerun, view.files, is_forced, open->rounds == 0);
        open->has_begun = TRUE;
        open->rounds++;
    }
    return has_asked;
}

/* Whether what is still running concerns only others. */
static gboolean is_settled(const Inquiries *inquiries, const View *view, const Verdict *verdict)
{
    guint in_run = 0;
    for (guint i = 0; i < view->files->len; i++) {
        const TrackedFile *file = view->files->pdata[i];
        in_run += scheduled_state(file->scheduled) != FILE_IDLE &&
                  file->node->file->standing != STANDING_OPTIONAL;
    }
    return in_run + verdict->tally.stale + verdict->tally.steps_due == 0 &&
           rerun_is_busy_without_doubt(inquiries->parts.rerun);
}

typedef struct {
    const Tree *tree;
    const Node *failed, *flaky, *last;
    guint count;
} Choice;

static gboolean consider(Node *node, gpointer data)
{
    Choice *choice = data;
    Tally own = node_own_tally(node);
    if (own.passed + own.failed == 0 || !scope_holds(choice->tree, node))
        return TRUE;
    if (own.failed && (!choice->failed || node_is_within(node, choice->failed)))
        choice->failed = node;
    choice->flaky = own.flaky && !choice->flaky ? node : choice->flaky;
    choice->last = node;
    choice->count++;
    return TRUE;
}

/* The first failure in the scope, else the first flaky test, else its only test, else NULL. */
static const Node *choose_subject(const Tree *tree)
{
    Choice choice = {tree};
    node_walk(tree_root(tree), consider, &choice);
    if (choice.failed || choice.flaky)
        return choice.failed ? choice.failed : choice.flaky;
    return choice.count == 1 ? choice.last : NULL;
}

/* Returns FALSE while it has to wait. An explanation that a save has cut short is begun again. */
static gboolean add_explanation(const Inquiries *inquiries, Open *open, cJSON *fields)
{
    Explainer *explainer = inquiries->parts.explainer;
    if (explainer_is_busy(explainer))
        return FALSE;
    const Node *test = choose_subject(inquiries->parts.tree);
    const cJSON *found = test && open->explanations > 0 ? explainer_find(explainer, test) : NULL;
    g_autoptr(GError) error = NULL;
    if (found)
        cJSON_AddItemReferenceToObject(fields, "explanation", (cJSON *)found);
    else if (!test)
        json_add_string(fields, "unexplained", "No test fails.");
    else if (open->explanations++ == MOST_ROUNDS)
        json_add_string(fields, "unexplained", "Files kept changing while perch was explaining.");
    else if (!explainer_ask(explainer, test, &error))
        json_add_string(fields, "unexplained", error->message);
    return fields->child != NULL;
}

static void add_untested(const Inquiries *inquiries, const Inquiry *inquiry, cJSON *fields)
{
    const InquiriesParts *parts = &inquiries->parts;
    const UntestedSources sources = {parts->files, parts->impact, parts->git,
                                     watching_uncommitted(parts->watching)};
    if (inquiry->effort != EFFORT_LOOK && !*inquiry->patterns && inquiry->ids->len == 0)
        cJSON_AddItemToObject(fields, "untested", untested_list(&sources));
}

void inquiries_answer(Inquiries *inquiries, const Expectation *expectation, gboolean is_idle)
{
    for (guint i = inquiries->open->len; i-- > 0;) {
        Open *open = inquiries->open->pdata[i];
        const Inquiry *inquiry = open->inquiry;
        g_auto(View) view = view_open(inquiries, inquiry);
        g_autofree char *difference = find_difference(inquiries, open, &view);
        Expectation own = *expectation;
        own.shortfall = view.shortfall ? view.shortfall : own.shortfall;
        own.may_be_empty &= !view.shortfall;
        own.uncovered = NULL;
        const Verdict verdict = verdict_of(view.tree, &own);
        gboolean has_failure =
            inquiry->bails && inquiry->effort != EFFORT_RERUN && verdict.tally.failed > 0;
        if (!is_idle && !difference && !has_failure && inquiry->effort != EFFORT_LOOK &&
            !is_settled(inquiries, &view, &verdict))
            continue;
        g_autoptr(cJSON) fields = cJSON_CreateObject();
        if (!difference && inquiry->explains && !add_explanation(inquiries, open, fields))
            continue;
        if (verdict.exit_code == EXIT_GREEN)
            add_untested(inquiries, inquiry, fields);
        g_ptr_array_remove_index(inquiries->open, i);
        inquiry->answer(&(Answer){difference ? NULL : &verdict, difference, fields}, inquiry->data);
    }
}
