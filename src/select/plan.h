/* A list of cases, each known by a key, a case id or both. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "tree/case_key.h"

typedef struct Plan Plan;

/* code is a project whose ids are read from titles, besides those of the plan's own ids. It may be
 * NULL. Errors start with name. */
Plan *plan_parse(const char *text, const char *name, const char *code, GError **error);
Plan *plan_from_json(const cJSON *list, const char *name, const char *code, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Equal for plans with the same entries. plan may be NULL. */
Hash plan_hash(const Plan *plan);

gboolean plan_has_keys(const Plan *plan);

/* Whether an entry names test. Each that does counts as matched. The plan finds its own ids, so
 * those of style are not used. */
gboolean plan_match(Plan *plan, const Node *test, CaseStyle style);
void plan_forget_matches(Plan *plan);

/* The entries that are not matched, in the plan's order. The caller frees them. */
GStrv plan_unmatched(const Plan *plan, gboolean only_with_keys);
