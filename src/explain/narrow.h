/* Finds the smallest part of a list that has some effect, by trying parts of it. */
#pragma once

#include <glib.h>

/* A subset is a string with one of these for each item. */
enum {
    ITEM_OUT = '0',
    ITEM_IN = '1',
};

typedef enum {
    EFFECT_PENDING, /* the search is given up, and can be made again when more is known */
    EFFECT_ABSENT,
    EFFECT_PRESENT,
    EFFECT_UNCLEAR, /* these items do not work without others */
} Effect;

typedef Effect (*EffectFunc)(const char *subset, gpointer data);

/* The effect is known to be present with all items, and absent with none. weights say how likely
 * each is to matter, and may be NULL. Among equally good answers, early items win. No subset is
 * tried twice, and the same effects lead to the same tries.
 *
 * Returns a subset with which the effect is present, which the caller frees, or NULL if a try was
 * pending. */
char *narrow(guint count, const guint *weights, EffectFunc try_subset, gpointer data);
