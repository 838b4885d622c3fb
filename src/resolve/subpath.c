#include "resolve/subpath.h"

#include <string.h>

static const cJSON *find_best(const cJSON *map, const char *name, gboolean tail_counts, char **star)
{
    const cJSON *best = json_get(map, name);
    gsize length = strlen(name), best_head = 0, best_tail = 0;
    if (best) {
        *star = g_strdup("");
        return best;
    }
    JSON_EACH (item, cJSON_IsObject(map) ? map : NULL) {
        const char *mark = strchr(item->string, '*');
        if (!mark)
            continue;
        gsize head = (gsize)(mark - item->string), tail = strlen(mark + 1);
        gboolean fits = head + tail <= length && strncmp(name, item->string, head) == 0 &&
                        g_str_has_suffix(name, mark + 1);
        if (fits &&
            (!best || head > best_head || (tail_counts && head == best_head && tail > best_tail))) {
            best = item;
            best_head = head;
            best_tail = tail;
        }
    }
    *star = best ? g_strndup(name + best_head, length - best_head - best_tail) : NULL;
    return best;
}

const cJSON *subpath_match(const cJSON *map, const char *name, char **star)
{
    return find_best(map, name, FALSE, star);
}

/* A `null` that a condition leads to ends the search, and gives "". */
static const char *choose(const cJSON *value, gboolean is_require)
{
    const char *const conditions[] = {
        is_require ? "require" : "import", "node", "node-addons", "module-sync", "default", NULL};
    const char *target = cJSON_IsNull(value) ? "" : cJSON_GetStringValue(value);
    JSON_EACH (item, value) {
        if ((!target || (!*target && cJSON_IsArray(value))) &&
            (cJSON_IsArray(value) || g_strv_contains(conditions, item->string)))
            target = choose(item, is_require);
    }
    return target;
}

char *subpath_target(const cJSON *map, const char *name, gboolean is_require)
{
    gboolean has_subpaths = cJSON_IsObject(map) && map->child && strspn(map->child->string, ".#");
    if (!has_subpaths)
        return strcmp(name, ".") == 0 ? g_strdup(choose(map, is_require)) : NULL;

    g_autofree char *star = NULL;
    const char *target = choose(find_best(map, name, TRUE, &star), is_require);
    if (!target || !*target)
        return NULL;
    GString *filled = g_string_new(target);
    g_string_replace(filled, "*", star, 0);
    return g_string_free(filled, FALSE);
}
