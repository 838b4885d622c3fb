#include "ui/causes.h"

#include "ui/failures.h"

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_ptr_array_unref(cause->members);
    g_free(cause);
}

static Cause identify(const Failure *failure)
{
    Place place = {0};
    guint64 id = failure_cause(failure, &place);
    return (Cause){id, failure, place};
}

static int larger_first(gconstpointer a, gconstpointer b)
{
    return (int)(*(Cause *const *)b)->members->len - (int)(*(Cause *const *)a)->members->len;
}

GPtrArray *causes_of(const Tree *tree)
{
    GPtrArray *causes = g_ptr_array_new_with_free_func(cause_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) failures = failures_within(tree_root(tree));
    for (guint i = 0; i < failures->len; i++) {
        Node *node = g_ptr_array_index(failures, i);
        if (!node_last_failure(node))
            continue;
        Cause found = identify(node_last_failure(node));
        Cause *cause = g_hash_table_lookup(by_id, &found.id);
        if (!cause) {
            found.members = g_ptr_array_new();
            cause = g_memdup2(&found, sizeof found);
            g_hash_table_insert(by_id, &cause->id, cause);
            g_ptr_array_add(causes, cause);
        }
        g_ptr_array_add(cause->members, node);
    }
    g_ptr_array_sort(causes, larger_first);
    return causes;
}
