#include "tree/roster.h"

#include <string.h>

#include "base/hash.h"
#include "tree/edit.h"
#include "tree/tree_private.h"

struct Roster {
    Tree *tree;
    Node *file;
    GHashTable *twins;  /* the first Node of a title to how many of that title were declared */
    GHashTable *placed; /* a parent Node to how many of its children are in their place */
    guint run;
};

Roster *roster_new(Tree *tree, Node *file)
{
    Roster *roster = g_new0(Roster, 1);
    roster->tree = tree;
    roster->file = file;
    roster->twins = g_hash_table_new(NULL, NULL);
    roster->placed = g_hash_table_new(NULL, NULL);
    file->epoch = ++file->file->epoch;
    return roster;
}

void roster_free(Roster *roster)
{
    g_hash_table_unref(roster->twins);
    g_hash_table_unref(roster->placed);
    g_free(roster);
}

/* Returns the count for key, and adds one to it. */
static guint take_number(GHashTable *counts, gpointer key)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(number + 1));
    return number;
}

static TestId child_id(const Node *parent, NodeKind kind, const char *title, guint occurrence)
{
    Hash place = {.low = parent->id, .high = (guint64)kind << 32 | occurrence};
    return (parent->id & ID_FILE_MASK) | (hash_join_text(place, title).low & ~ID_FILE_MASK);
}

static gboolean is_free_twin(const Node *node, const Node *parent, const char *title, guint epoch)
{
    return node->parent == parent && node->epoch != epoch && strcmp(node->title, title) == 0;
}

/* The id for the next twin. One that another node has by chance is passed over. */
static TestId next_id(Roster *roster, const Node *parent, NodeKind kind, const char *title)
{
    TestId id = child_id(parent, kind, title, 0);
    Node *first = tree_find(roster->tree, id);
    for (const Node *node = first; node && !is_free_twin(node, parent, title, roster->file->epoch);
         node = tree_find(roster->tree, id))
        id = child_id(parent, kind, title, take_number(roster->twins, first) + 1);
    return id;
}

static void move_child(Tree *tree, Node *node, guint index)
{
    GPtrArray *siblings = node->parent->children;
    if (g_ptr_array_index(siblings, index) == node)
        return;
    guint from = index;
    while (g_ptr_array_index(siblings, from) != node)
        from++;
    /* A swap keeps a run linear. The nodes that it disorders are yet to be placed, or will go. */
    siblings->pdata[from] = siblings->pdata[index];
    siblings->pdata[index] = node;
    tree->shape_version++;
}

Node *roster_declare(Roster *roster, Node *parent, NodeKind kind, const char *title)
{
    g_autofree char *valid = g_utf8_make_valid(title, -1);
    TestId id = next_id(roster, parent, kind, valid);
    guint index = take_number(roster->placed, parent);
    Node *node = tree_find(roster->tree, id);
    if (node) {
        move_child(roster->tree, node, index);
    } else {
        node = tree_insert(roster->tree, parent, index, id, kind, valid);
        node_end_change(node);
    }
    node->epoch = roster->file->epoch;
    return node;
}

static gboolean keep(Node *node, gpointer roster)
{
    node->epoch = ((const Roster *)roster)->file->epoch;
    return TRUE;
}

void roster_keep(Roster *roster, Node *test)
{
    node_walk(test, keep, roster);
}

static gboolean prune(Node *node, gpointer data)
{
    Roster *roster = data;
    if (node->kind == NODE_TEST && node->run != roster->run)
        return FALSE;
    tree_remove_undeclared(roster->tree, node);
    return TRUE;
}

void roster_complete(Roster *roster, guint run)
{
    roster->run = run;
    node_walk(roster->file, prune, roster);
    file_take_listing(roster->file);
}

static gboolean set_aside(Node *node, gpointer data)
{
    Roster *roster = data;
    for (guint i = node_child_count(node); i > 0; i--) {
        Node *child = node_child(node, i - 1);
        if (child->kind == NODE_ERROR && child->epoch != roster->file->epoch)
            tree_remove(roster->tree, child);
    }
    if (node->kind == NODE_TEST && node->epoch != roster->file->epoch)
        tree_set_left_out(roster->tree, node, LEFT_OUT_BY_ERROR);
    return TRUE;
}

void roster_fail(Roster *roster)
{
    node_walk(roster->file, set_aside, roster);
    file_take_listing(roster->file);
}
