#include "explain/narrow.h"

#include <string.h>

enum {
    MOST_TO_COMBINE = 5,
    MOST_TO_REVIEW = 16,
};

typedef struct {
    guint count;
    const guint *weights;
    EffectFunc try_subset;
    gpointer data;
    GHashTable *known; /* a subset to its Effect */
    gboolean is_pending, was_unclear;
} Search;

/* Takes subset. */
static gboolean has_effect(Search *search, char *subset)
{
    Effect effect = GPOINTER_TO_INT(g_hash_table_lookup(search->known, subset));
    if (!effect && !search->is_pending)
        effect = search->try_subset(subset, search->data);
    g_hash_table_insert(search->known, subset, GINT_TO_POINTER(effect));
    search->is_pending |= effect == EFFECT_PENDING;
    search->was_unclear |= effect == EFFECT_UNCLEAR;
    return effect == EFFECT_PRESENT;
}

static char *with_first(const char *subset, guint count)
{
    return memset(g_strdup(subset), ITEM_IN, count);
}

static guint weight_of(const Search *search, guint index)
{
    return search->weights ? search->weights[index] : 1;
}

/* Strictly between low and high, where it halves the weight. */
static guint middle_of(const Search *search, guint low, guint high)
{
    guint total = 0, middle = low + 1, passed = weight_of(search, low);
    for (guint i = low; i < high; i++)
        total += weight_of(search, i);
    while (middle + 1 < high && 2 * passed + weight_of(search, middle) < total)
        passed += weight_of(search, middle++);
    return middle;
}

/* The shortest start of the list that completes the effect ends in an item that is needed. */
static void collect(Search *search, char *needed)
{
    for (guint high = search->count; !has_effect(search, g_strdup(needed));) {
        for (guint low = 0; high - low > 1 && !search->is_pending;) {
            guint middle = middle_of(search, low, high);
            *(has_effect(search, with_first(needed, middle)) ? &high : &low) = middle;
        }
        if (search->is_pending)
            return;
        needed[--high] = ITEM_IN;
    }
}

/* Of the items in subset, those whose bit is set in mask. */
static char *part_of(const char *subset, guint mask)
{
    char *part = g_strdup(subset);
    for (char *item = part; (item = strchr(item, ITEM_IN)); item++, mask >>= 1U)
        *item = mask & 1U ? ITEM_IN : ITEM_OUT;
    return part;
}

/* Two items that only work together look needed when a try has parted them. */
static char *review(Search *search, const char *needed)
{
    guint count = 0;
    for (const char *item = needed; *item; item++)
        count += *item == ITEM_IN;
    guint largest = count <= MOST_TO_COMBINE ? count - 1 : count <= MOST_TO_REVIEW;
    for (guint size = 1; search->was_unclear && size <= largest; size++) {
        for (guint mask = 1; mask < 1U << count; mask++) {
            if ((guint)__builtin_popcount(mask) == size &&
                has_effect(search, part_of(needed, mask)))
                return part_of(needed, mask);
        }
    }
    return g_strdup(needed);
}

char *narrow(guint count, const guint *weights, EffectFunc try_subset, gpointer data)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(known, g_strnfill(count, ITEM_OUT), GINT_TO_POINTER(EFFECT_ABSENT));
    g_hash_table_insert(known, g_strnfill(count, ITEM_IN), GINT_TO_POINTER(EFFECT_PRESENT));
    Search search = {count, weights, try_subset, data, known};
    g_autofree char *needed = g_strnfill(count, ITEM_OUT);
    collect(&search, needed);
    g_autofree char *smallest = search.is_pending ? NULL : review(&search, needed);
    return search.is_pending ? NULL : g_steal_pointer(&smallest);
}
