#include "tree/scope.h"

#include "tree/tree_private.h"

static TestId id_at(const Tree *tree, guint index)
{
    return g_array_index(tree->scope, TestId, index);
}

static gboolean is_or_is_under_scoped(const Tree *tree, const Node *node)
{
    while (node && !g_hash_table_contains(tree->scoped, &node->id))
        node = node->parent;
    return node != NULL;
}

static gboolean is_nested(const Tree *tree, TestId id)
{
    const Node *node = tree_find(tree, id);
    return node && is_or_is_under_scoped(tree, node->parent);
}

/* Takes ids. */
static void replace_scope(Tree *tree, GArray *ids)
{
    g_hash_table_remove_all(tree->scoped);
    g_array_unref(tree->scope);
    tree->scope = ids;
    for (guint i = 0; i < ids->len; i++)
        g_hash_table_add(tree->scoped, &g_array_index(ids, TestId, i));
}

const TestId *scope_ids(const Tree *tree, guint *count)
{
    *count = tree->scope->len;
    return (const TestId *)(void *)tree->scope->data;
}

void scope_set(Tree *tree, const TestId *ids, guint count)
{
    replace_scope(tree, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TestId)), ids, count));

    const TestId root = 0;
    gboolean is_everything = g_hash_table_contains(tree->scoped, &root);
    GArray *outermost = g_array_new(FALSE, FALSE, sizeof(TestId));
    for (guint i = 0; i < count && !is_everything; i++) {
        const TestId *id = &g_array_index(tree->scope, TestId, i);
        if (g_hash_table_lookup(tree->scoped, id) == id && !is_nested(tree, *id))
            g_array_append_val(outermost, *id);
    }
    replace_scope(tree, outermost);
}

static gboolean may_hold(const Node *node, TestId id)
{
    return node->file && (node->id & ID_FILE_MASK) == (id & ID_FILE_MASK);
}

static gboolean has_scoped_beneath(const Tree *tree, const Node *node)
{
    for (guint i = 0; i < tree->scope->len; i++) {
        const Node *scoped = tree_find(tree, id_at(tree, i));
        if (scoped ? node_is_within(scoped, node) : may_hold(node, id_at(tree, i)))
            return TRUE;
    }
    return FALSE;
}

gboolean scope_holds(const Tree *tree, const Node *node)
{
    const Node *file = node_file(node);
    return tree->scope->len == 0 || (file && file->file->in_every_scope) ||
           is_or_is_under_scoped(tree, node) ||
           (node->kind == NODE_ERROR && has_scoped_beneath(tree, node->parent));
}

gboolean scope_reaches(const Tree *tree, const Node *node)
{
    return scope_holds(tree, node) || has_scoped_beneath(tree, node);
}

typedef struct {
    TestId id;
    GPtrArray *files;
} Holders;

static gboolean collect_holders(Node *node, gpointer data)
{
    Holders *holders = data;
    if (may_hold(node, holders->id))
        g_ptr_array_add(holders->files, node);
    return node->kind < NODE_FILE;
}

/* The files in which an id that is not in the tree could turn up. */
static GPtrArray *possible_holders(const Tree *tree, TestId id)
{
    Holders holders = {id, g_ptr_array_new()};
    node_walk(tree->root, collect_holders, &holders);
    return holders.files;
}

gboolean scope_is_unmatched(const Tree *tree, TestId id)
{
    if (tree_find(tree, id))
        return FALSE;
    g_autoptr(GPtrArray) files = possible_holders(tree, id);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = g_ptr_array_index(files, i);
        if (file->file->listing != FRESHNESS_CURRENT || file->tally.errors > 0)
            return FALSE;
    }
    return TRUE;
}

const Node *scope_find_holder(const Tree *tree, TestId id)
{
    g_autoptr(GPtrArray) files = possible_holders(tree, id);
    return files->len == 1 ? files->pdata[0] : NULL;
}

/* Adds the errors of node and of the suites and file around it, once each. */
static void add_errors_upwards(Tally *tally, const Tree *tree, const Node *node, GHashTable *seen)
{
    for (; node && node->kind >= NODE_FILE; node = node->parent) {
        if (!g_hash_table_add(seen, (gpointer)node) || node->tally.failing == 0)
            continue;
        for (guint i = 0; i < node_child_count(node); i++) {
            const Node *child = node_child(node, i);
            if (child->kind == NODE_ERROR && !is_or_is_under_scoped(tree, child))
                tally_add(tally, &child->tally, 1);
        }
    }
}

static void add_unknown(Tally *tally, const Tree *tree, TestId id, GHashTable *seen)
{
    g_autoptr(GPtrArray) files = possible_holders(tree, id);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = g_ptr_array_index(files, i);
        if (file->file->listing != FRESHNESS_CURRENT && !g_hash_table_contains(seen, file))
            tally->stale++;
        add_errors_upwards(tally, tree, file, seen);
    }
}

static gboolean is_counted_already(const Node *node)
{
    return node->kind > NODE_FILE && node_file(node)->file->in_every_scope;
}

static void add_ever_present(Tally *tally, const Tree *tree, const Node *node, GHashTable *seen)
{
    if (node->file && node->file->in_every_scope && !is_or_is_under_scoped(tree, node)) {
        tally_add(tally, &node->tally, 1);
        g_hash_table_add(seen, (gpointer)node);
    }
    for (guint i = 0; node->kind < NODE_FILE && i < node_child_count(node); i++)
        add_ever_present(tally, tree, node_child(node, i), seen);
}

Tally scope_tally(const Tree *tree)
{
    if (tree->scope->len == 0)
        return tree->root->tally;
    Tally tally = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_ever_present(&tally, tree, tree->root, seen);
    for (guint i = 0; i < tree->scope->len; i++) {
        const Node *node = tree_find(tree, id_at(tree, i));
        if (!node) {
            add_unknown(&tally, tree, id_at(tree, i), seen);
        } else if (!is_nested(tree, node->id) && !is_counted_already(node)) {
            tally_add(&tally, &node->tally, 1);
            add_errors_upwards(&tally, tree, node->parent, seen);
        }
    }
    return tally;
}

char *scope_argument(const Tree *tree)
{
    if (tree->scope->len == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < tree->scope->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "," : "", test_id_text(id_at(tree, i)).text);
    return g_string_free(text, FALSE);
}

void scope_evacuate(Tree *tree, const Node *node)
{
    g_autoptr(GArray) ids = g_array_copy(tree->scope);
    const Node *lost = NULL;
    for (guint i = 0; i < ids->len; i++) {
        const Node *scoped = tree_find(tree, id_at(tree, i));
        if (node_is_within(scoped, node)) {
            lost = scoped;
            g_array_index(ids, TestId, i) = node->parent->id;
        }
    }
    if (!lost)
        return;
    g_autofree char *gone = node_full_title(lost, " > ");
    g_autofree char *parent = node_full_title(node->parent, " > ");
    g_free(tree->scope_notice);
    tree->scope_notice = g_strdup_printf("\"%s\" is gone, so the scope is now %s", gone,
                                         *parent ? parent : "all tests");
    scope_set(tree, (const TestId *)(void *)ids->data, ids->len);
}

char *scope_take_notice(Tree *tree)
{
    return g_steal_pointer(&tree->scope_notice);
}
