#include "base/path.h"
#include "tree/tree_private.h"

static Node *new_node(Tree *tree, TestId id, NodeKind kind, const char *title)
{
    Node *node = g_new0(Node, 1);
    node->id = id;
    node->kind = kind;
    node->title = g_utf8_make_valid(title, -1);
    if (!node_has_result(node))
        node->children = g_ptr_array_new();
    if (id)
        g_hash_table_insert(tree->nodes, &node->id, node);
    tree->shape_version++;
    return node;
}

Tree *tree_new(const char *root, const char *cwd)
{
    Tree *tree = g_new0(Tree, 1);
    tree->root_dir = g_strdup(root);
    tree->cwd = g_strdup(cwd);
    tree->nodes = g_hash_table_new(g_int64_hash, g_int64_equal);
    tree->scope = g_array_new(FALSE, FALSE, sizeof(TestId));
    tree->scoped = g_hash_table_new(g_int64_hash, g_int64_equal);
    tree->root = new_node(tree, 0, NODE_ROOT, "");
    return tree;
}

Node *tree_insert(Tree *tree, Node *parent, guint index, TestId id, NodeKind kind,
                  const char *title)
{
    Node *node = new_node(tree, id, kind, title);
    node->parent = parent;
    if (!parent->children)
        parent->children = g_ptr_array_new();
    g_ptr_array_insert(parent->children, (int)index, node);
    return node;
}

void tree_discard(Tree *tree, Node *node)
{
    for (guint i = 0; i < node_child_count(node); i++)
        tree_discard(tree, node_child(node, i));
    g_hash_table_remove(tree->nodes, &node->id);
    tree->shape_version++;
    if (node->file) {
        g_free(node->file->path);
        g_free(node->file->project);
        g_free(node->file->runner);
        g_free(node->file->reason);
        g_free(node->file->lead);
        g_free(node->file);
    }
    if (node->output)
        g_string_free(node->output, TRUE);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    result_clear(&node->result);
    g_free(node->title);
    g_free(node);
}

void tree_free(Tree *tree)
{
    tree_discard(tree, tree->root);
    g_hash_table_unref(tree->nodes);
    g_hash_table_unref(tree->scoped);
    g_array_unref(tree->scope);
    g_free(tree->scope_notice);
    g_free(tree->root_dir);
    g_free(tree->cwd);
    g_free(tree);
}

const char *tree_cwd(const Tree *tree)
{
    return tree->cwd;
}

char *tree_path_text(const Tree *tree, const char *path)
{
    g_autofree char *relative = path_relative(path, tree->cwd);
    return g_utf8_make_valid(relative, -1);
}

char *tree_place_text(const Tree *tree, Place place)
{
    g_autofree char *path = path_relative(place.file, tree->cwd);
    if (place.line && place.column)
        return g_strdup_printf("%s:%u:%u", path, place.line, place.column);
    return place.line ? g_strdup_printf("%s:%u", path, place.line) : g_steal_pointer(&path);
}

Node *tree_root(const Tree *tree)
{
    return tree->root;
}

Node *tree_find(const Tree *tree, TestId id)
{
    return g_hash_table_lookup(tree->nodes, &id);
}

guint64 tree_shape_version(const Tree *tree)
{
    return tree->shape_version;
}

static gboolean collect_files(Node *node, gpointer files)
{
    if (node->file)
        g_ptr_array_add(files, node);
    return node->kind < NODE_FILE;
}

GPtrArray *tree_list_files(const Tree *tree)
{
    GPtrArray *files = g_ptr_array_new();
    node_walk(tree->root, collect_files, files);
    return files;
}

char *tree_pattern_word(const Tree *tree, const Node *node)
{
    guint line = node->kind == NODE_ERROR ? 0 : node->line;
    g_autofree char *path = tree_path_text(tree, node_file(node)->file->path);
    g_autofree char *word =
        g_strdup_printf(line ? "%s%s:%u" : "%s%s", *path == '-' ? "./" : "", path, line);
    gboolean is_plain = g_regex_match_simple("^[\\w./:@+-]+$", word, 0, 0);
    return is_plain ? g_steal_pointer(&word) : g_shell_quote(word);
}

gboolean tree_is_shuffled(const Tree *tree)
{
    return tree->is_shuffled;
}

static int compare_as_run(gconstpointer first, gconstpointer second, gpointer tree)
{
    const Node *a = *(Node *const *)first, *b = *(Node *const *)second;
    if (!tree_is_shuffled(tree))
        return node_has_result(b) - node_has_result(a);
    /* An error has no order, and wraps round to the end. */
    return (a->order - 1 > b->order - 1) - (a->order - 1 < b->order - 1);
}

GPtrArray *tree_list_as_run(const Tree *tree, const Node *parent)
{
    GPtrArray *children = g_ptr_array_new();
    if (parent->children)
        g_ptr_array_extend(children, parent->children, NULL, NULL);
    g_ptr_array_sort_with_data(children, compare_as_run, (gpointer)tree);
    return children;
}
