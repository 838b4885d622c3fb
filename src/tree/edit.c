#include "tree/edit.h"

#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "tree/tree_private.h"

/* The head and at least this much of the tail of a node's output are kept. */
enum {
    OUTPUT_END_BYTES = 64 * 1024
};
static const char output_gap[] = "\n[perch cut the middle of this output]\n";

static void add_upwards(Node *node, const Tally *part, int sign)
{
    for (; node; node = node->parent)
        tally_add(&node->tally, part, sign);
}

static void count_own(Node *node, int sign)
{
    Tally own = node_own_tally(node);
    add_upwards(node, &own, sign);
}

static void update_step(Node *step, Standing standing)
{
    FileInfo *info = step->file;
    count_own(step, -1);
    info->standing = standing;
    info->step_status = step->tally.failed > 0 ? STATUS_FAILED
                        : info->listing == FRESHNESS_CURRENT && step->tally.failing == 0
                            ? STATUS_PASSED
                            : STATUS_NOT_RUN;
    count_own(step, 1);
}

static void update_stand_in(Node *file)
{
    if (!file)
        return;
    if (node_is_step(file)) {
        update_step(file, file->file->standing);
        return;
    }
    FileInfo *info = file->file;
    gboolean wanted = info->listing != FRESHNESS_CURRENT &&
                      tally_total(&file->tally) == (info->stands_in ? 1 : 0);
    if (wanted == info->stands_in)
        return;
    count_own(file, -1);
    info->stands_in = wanted;
    count_own(file, 1);
    /* A file with no test to show is shown only while it stands in. */
    info->tree->shape_version++;
}

/* This and node_end_change go around any change to what node_own_tally reads. */
static void node_begin_change(Node *node)
{
    count_own(node, -1);
}

void node_end_change(Node *node)
{
    count_own(node, 1);
    update_stand_in(node_file(node));
}

/* All that can happen to a result, or to a file's list of tests. */
typedef enum {
    MOVE_FOUND,   /* a run has just found it */
    MOVE_CHANGED, /* an input has changed */
    MOVE_UNDONE,  /* that input is as it was */
    MOVE_EXPIRED,
} FreshnessMove;

/* The file already says whether it is outdated. Nothing expired comes back but by a run. */
static void move_freshness(Freshness *freshness, FreshnessMove move, const FileInfo *file)
{
    if (move == MOVE_EXPIRED)
        *freshness = FRESHNESS_EXPIRED;
    if (move == MOVE_EXPIRED || (*freshness == FRESHNESS_EXPIRED && move != MOVE_FOUND))
        return;
    g_assert(move != MOVE_CHANGED || (*freshness == FRESHNESS_CURRENT && file->is_outdated));
    g_assert(move != MOVE_UNDONE || (*freshness == FRESHNESS_OUTDATED && !file->is_outdated));
    *freshness = file->is_outdated ? FRESHNESS_OUTDATED : FRESHNESS_CURRENT;
}

static gboolean move_result(Node *node, gpointer move)
{
    node_begin_change(node);
    move_freshness(&node->freshness, *(const FreshnessMove *)move, node_file(node)->file);
    node_end_change(node);
    return TRUE;
}

static void move_listing(Node *file, FreshnessMove move)
{
    move_freshness(&file->file->listing, move, file->file);
    update_stand_in(file);
}

/* Steps come first, in the order of their script. rank is 0 for anything else. */
static guint sorted_index(const Node *parent, const char *title, guint rank)
{
    guint low = 0, high = node_child_count(parent);
    while (low < high) {
        guint middle = low + (high - low) / 2;
        const Node *other = node_child(parent, middle);
        guint others = other->file ? other->file->rank : 0;
        if (rank || others ? others && (!rank || others <= rank) : strcmp(other->title, title) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Node *add_package(Tree *tree, const char *name)
{
    TestId id = hash_join_text(hash_text("package"), name).low;
    Node *package = tree_find(tree, id);
    if (package)
        return package;
    return tree_insert(tree, tree->root, sorted_index(tree->root, name, 0), id, NODE_PACKAGE, name);
}

static void detach(Node *node)
{
    add_upwards(node->parent, &node->tally, -1);
    g_ptr_array_remove(node->parent->children, node);
    update_stand_in(node_file(node->parent));
}

static void remove_if_empty_package(Tree *tree, Node *node)
{
    if (node->kind != NODE_PACKAGE || node_child_count(node) > 0)
        return;
    scope_evacuate(tree, node);
    detach(node);
    tree_discard(tree, node);
}

static void move_file(Tree *tree, Node *file, Node *parent)
{
    Node *old_parent = file->parent;
    detach(file);
    file->parent = parent;
    g_ptr_array_insert(parent->children, (int)sorted_index(parent, file->title, file->file->rank),
                       file);
    add_upwards(parent, &file->tally, 1);
    tree->shape_version++;
    remove_if_empty_package(tree, old_parent);
}

static TestId file_id(const Tree *tree, const char *path, const char *project)
{
    g_autofree char *relative = path_relative(path, tree->root_dir);
    return hash_join_text(hash_text(project), relative).low;
}

Node *tree_add_file(Tree *tree, const FileSpec *spec)
{
    Node *parent = spec->package ? add_package(tree, spec->package) : tree->root;
    TestId id = file_id(tree, spec->path, spec->project);
    Node *file = tree_find(tree, id);
    if (!file) {
        g_autofree char *title = spec->step_rank ? g_strconcat("$ ", spec->project, NULL)
                                                 : path_relative(spec->path, tree->cwd);
        file = tree_insert(tree, parent, sorted_index(parent, title, spec->step_rank), id,
                           NODE_FILE, title);
        file->file = g_new0(FileInfo, 1);
        file->file->tree = tree;
        file->file->path = g_strdup(spec->path);
        file->file->project = g_strdup(spec->project ? spec->project : "");
        file->file->rank = spec->step_rank;
        file->file->standing = spec->step_rank ? STANDING_NEEDED : STANDING_NO_STEP;
        node_end_change(file);
    } else if (file->parent != parent) {
        move_file(tree, file, parent);
    }
    g_free(file->file->runner);
    file->file->runner = g_strdup(spec->runner);
    file->file->in_every_scope = spec->in_every_scope;
    return file;
}

void tree_remove(Tree *tree, Node *node)
{
    Node *parent = node->parent;
    scope_evacuate(tree, node);
    detach(node);
    tree_discard(tree, node);
    remove_if_empty_package(tree, parent);
}

void tree_remove_undeclared(Tree *tree, Node *node)
{
    Node *file = node_file(node);
    guint kept = 0;
    for (guint i = 0; i < node_child_count(node); i++) {
        Node *child = node_child(node, i);
        if (child->epoch == file->file->epoch) {
            node->children->pdata[kept++] = child;
            continue;
        }
        scope_evacuate(tree, child);
        add_upwards(node, &child->tally, -1);
        tree_discard(tree, child);
    }
    if (node->children)
        g_ptr_array_set_size(node->children, (int)kept);
    update_stand_in(file);
}

void tree_set_left_out(Tree *tree, Node *test, LeftOut left_out)
{
    if (test->left_out == left_out)
        return;
    node_begin_change(test);
    test->left_out = left_out;
    node_end_change(test);
    tree->shape_version++;
}

void node_set_result(Node *node, Result *result, guint run)
{
    node_begin_change(node);
    result_clear(&node->result);
    node->result = *result;
    *result = (Result){STATUS_NOT_RUN};
    node->run = run;
    node->activity = ACTIVITY_IDLE;
    move_freshness(&node->freshness, MOVE_FOUND, node_file(node)->file);
    node_end_change(node);
}

void node_expire(Node *node)
{
    move_result(node, &(FreshnessMove){MOVE_EXPIRED});
}

void node_set_position(Node *node, guint line, guint column)
{
    node->line = line;
    node->column = column;
}

void node_set_run(Node *node, guint run)
{
    node->run = run;
}

void node_set_activity(Node *node, Activity activity)
{
    if (node->activity == activity)
        return;
    node_begin_change(node);
    node->activity = activity;
    node_end_change(node);
}

static gsize character_start(const GString *text, gsize index)
{
    return (gsize)(g_utf8_find_prev_char(text->str, text->str + index + 1) - text->str);
}

void node_add_output(Node *node, const char *text)
{
    GString *output = node->output ? node->output : g_string_sized_new(strlen(text));
    node->output = g_string_append(output, text);
    if (output->len <= (gsize)3 * OUTPUT_END_BYTES)
        return;
    /* An earlier cut may lie up to a character before this one. */
    const char *gap =
        g_strstr_len(output->str + OUTPUT_END_BYTES - 3, 3 + strlen(output_gap), output_gap);
    gsize head = gap ? (gsize)(gap - output->str) : character_start(output, OUTPUT_END_BYTES);
    gsize tail = character_start(output, output->len - OUTPUT_END_BYTES);
    node->output = g_string_new_len(output->str, (gssize)head);
    g_string_append(node->output, output_gap);
    g_string_append(node->output, output->str + tail);
    g_string_free(output, TRUE);
}

void node_clear_output(Node *node)
{
    if (node->output)
        g_string_free(g_steal_pointer(&node->output), TRUE);
}

void file_take_listing(Node *file)
{
    move_listing(file, MOVE_FOUND);
}

void file_expire_listing(Node *file)
{
    move_listing(file, MOVE_EXPIRED);
}

void step_set_standing(Node *step, Standing standing)
{
    update_step(step, standing);
}

void file_set_only(Node *file, gboolean has_only)
{
    file->file->has_only = has_only;
}

void file_set_duration(Node *file, double duration_ms)
{
    file->result.duration_ms = duration_ms;
}

void file_set_phases(Node *file, double start_ms, double import_ms)
{
    file->file->start_ms = start_ms;
    file->file->import_ms = import_ms;
}

void file_set_cached(Node *file, gboolean cached)
{
    file->result.cached = cached;
}

void file_set_reason(Node *file, const char *reason)
{
    g_free(file->file->reason);
    file->file->reason = g_strdup(reason);
    file_set_lead(file, NULL);
}

void file_set_lead(Node *file, const char *lead)
{
    g_free(file->file->lead);
    file->file->lead = g_strdup(lead);
}

void file_outdate(Node *file)
{
    if (file->file->is_outdated)
        return;
    file->file->is_outdated = TRUE;
    node_walk(file, move_result, &(FreshnessMove){MOVE_CHANGED});
    move_listing(file, MOVE_CHANGED);
}

void file_restore(Node *file)
{
    if (!file->file->is_outdated)
        return;
    file->file->is_outdated = FALSE;
    node_walk(file, move_result, &(FreshnessMove){MOVE_UNDONE});
    move_listing(file, MOVE_UNDONE);
}

void file_expire(Node *file)
{
    if (file->file->is_outdated)
        file_expire_listing(file);
    file->file->is_outdated = FALSE;
    node_walk(file, move_result, &(FreshnessMove){MOVE_EXPIRED});
}

static gboolean clear_result(Node *node, gpointer tree)
{
    for (guint i = node_child_count(node); i > 0; i--) {
        if (node_child(node, i - 1)->kind == NODE_ERROR)
            tree_remove(tree, node_child(node, i - 1));
    }
    node_begin_change(node);
    result_clear(&node->result);
    move_freshness(&node->freshness, MOVE_EXPIRED, node_file(node)->file);
    node->run = 0;
    node_end_change(node);
    node_clear_output(node);
    return TRUE;
}

void file_clear_results(Tree *tree, Node *file)
{
    node_walk(file, clear_result, tree);
    file_set_reason(file, NULL);
    file_expire_listing(file);
}

void tree_note_order(Tree *tree, Node *node)
{
    guint64 order = tree->root->order + 1;
    for (; node; node = node->parent)
        node->order = order;
}

void tree_set_shuffled(Tree *tree, gboolean is_shuffled)
{
    tree->is_shuffled = is_shuffled;
}

void node_count_runs(Node *node, guint runs, guint failures)
{
    node_begin_change(node);
    node->result.runs += runs;
    node->result.failed_runs += failures;
    node_end_change(node);
}
