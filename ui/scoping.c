#include "ui/scoping.h"

#include <string.h>

#include "tree/scope.h"
#include "ui/state.h"

enum {
    MAX_HISTORY = 100
};

static GArray *copy_scope(const Tree *tree)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TestId)), ids, count);
}

static const TestId *ids_of(const GArray *array)
{
    return (const TestId *)(void *)array->data;
}

static gboolean scope_equals(const Tree *tree, const GArray *other)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    return count == other->len && (!count || memcmp(ids, other->data, count * sizeof *ids) == 0);
}

static void send_scope(Screen *screen, const TestId *ids, guint count)
{
    screen->hooks.send(&(Command){COMMAND_SET_SCOPE, ids, count}, screen->hooks.data);
}

static void send_remembering(Screen *screen, const Command *command)
{
    g_autoptr(GArray) before = copy_scope(screen->tree);
    screen->hooks.send(command, screen->hooks.data);
    if (scope_equals(screen->tree, before))
        return;
    if (screen->scope_history->len == MAX_HISTORY)
        g_ptr_array_remove_index(screen->scope_history, 0);
    g_ptr_array_add(screen->scope_history, g_steal_pointer(&before));
}

void scoping_set(Screen *screen, const TestId *ids, guint count)
{
    send_remembering(screen, &(Command){COMMAND_SET_SCOPE, ids, count});
}

void scoping_set_to_callers(Screen *screen, const char *place)
{
    send_remembering(screen, &(Command){COMMAND_SCOPE_TO_CALLERS, .target = place});
}

gboolean is_scoped(Screen *screen)
{
    guint count = 0;
    scope_ids(screen->tree, &count);
    return count > 0;
}

gboolean is_narrowed(Screen *screen)
{
    return is_scoped(screen) || screen->mode.patterns;
}

gboolean scoping_is_marked(const Tree *tree, const Node *node)
{
    return node->kind != NODE_ERROR && scope_holds(tree, node) && !scope_holds(tree, node->parent);
}

char *scoping_describe(const Tree *tree)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    if (count == 0)
        return g_strdup("all tests");
    const Node *first = tree_find(tree, ids[0]);
    g_autofree char *title =
        first ? node_full_title(first, " > ") : g_strdup(test_id_text(ids[0]).text);
    return count == 1 ? g_steal_pointer(&title)
                      : g_strdup_printf("%s and %u more", title, count - 1);
}

const Node *scoping_runnable_row(Screen *screen)
{
    const Node *node = outline_current(screen->outline);
    return node && node->kind == NODE_ERROR ? node->parent : node;
}

void act_run_this(Screen *screen, int unused)
{
    const Node *node = scoping_runnable_row(screen);
    if (!node)
        return;
    TestId id = node->id;
    scoping_set(screen, &id, 1);
    screen_send(screen, COMMAND_RUN);
}

/* Where node is in the scope by way of a node above it, that one gives way to its other parts. */
static void take_out(GArray *ids, const Tree *tree, const Node *node)
{
    for (; !scoping_is_marked(tree, node); node = node->parent) {
        for (guint i = 0; i < node_child_count(node->parent); i++) {
            const Node *sibling = node_child(node->parent, i);
            if (sibling != node && sibling->kind != NODE_ERROR && node_is_shown(sibling))
                g_array_append_val(ids, sibling->id);
        }
    }
    for (guint i = ids->len; i-- > 0;) {
        if (ids_of(ids)[i] == node->id)
            g_array_remove_index(ids, i);
    }
}

void act_toggle_scope(Screen *screen, int unused)
{
    const Node *node = scoping_runnable_row(screen);
    if (!node)
        return;
    g_autoptr(GArray) ids = copy_scope(screen->tree);
    if (ids->len > 0 && scope_holds(screen->tree, node))
        take_out(ids, screen->tree, node);
    else
        g_array_append_val(ids, node->id);
    scoping_set(screen, ids_of(ids), ids->len);
}

void act_clear_scope(Screen *screen, int unused)
{
    if (screen->mode.patterns)
        screen_send(screen, COMMAND_DROP_PATTERNS);
    scoping_set(screen, NULL, 0);
    screen_notify(screen, ROLE_TEXT, "The scope is all tests.");
}

void act_previous_scope(Screen *screen, int unused)
{
    GPtrArray *history = screen->scope_history;
    while (history->len > 0) {
        g_autoptr(GArray) ids = g_ptr_array_steal_index(history, history->len - 1);
        guint wanted = ids->len;
        for (guint i = wanted; i-- > 0;) {
            if (!tree_find(screen->tree, ids_of(ids)[i]))
                g_array_remove_index(ids, i);
        }
        if (ids->len > 0 || wanted == 0) {
            send_scope(screen, ids_of(ids), ids->len);
            return;
        }
    }
    screen_notify(screen, ROLE_TEXT, "There is no earlier scope.");
}
