#include "script/part.h"

#include "base/path.h"

Part *part_new(void)
{
    const Part part = {
        .env = g_new0(char *, 1), .node_args = g_new0(char *, 1), .args = g_new0(char *, 1)};
    return g_memdup2(&part, sizeof part);
}

Part *part_copy(const Part *part)
{
    Part *copy = g_memdup2(part, sizeof *part);
    char **texts[] = {&copy->package_dir, &copy->script, &copy->origin,  &copy->name,
                      &copy->command,     &copy->dir,    &copy->program, &copy->obstacle};
    GStrv *lists[] = {&copy->env, &copy->node_args, &copy->args};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_strdupv(*lists[i]);
    return copy;
}

void part_free(Part *part)
{
    char *texts[] = {part->package_dir, part->script, part->origin,  part->name,
                     part->command,     part->dir,    part->program, part->obstacle};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(part->env);
    g_strfreev(part->node_args);
    g_strfreev(part->args);
    g_free(part);
}

GPtrArray *part_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
}

gboolean part_runs_tests(const Part *part)
{
    return part->kind == PART_TESTS || part->kind == PART_WRAPPER || part->kind == PART_RUNNER;
}

static Part *part_at(const GPtrArray *parts, guint index)
{
    return parts->pdata[index];
}

/* Whether one of those from first to before end runs tests that the package at dir is a part of, or
 * has as its own. With NULL, any tests count. */
static gboolean has_tests(const GPtrArray *parts, guint first, guint end, const char *dir)
{
    for (guint i = first; i < end; i++) {
        const Part *part = part_at(parts, i);
        if (part_runs_tests(part) && (!dir || paths_overlap(part->package_dir, dir)))
            return TRUE;
    }
    return FALSE;
}

/* Where nothing is known to run tests, the commands that are not known to do anything else do. */
static void find_runners(GPtrArray *parts)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint i = 0; i < parts->len; i++) {
        Part *part = part_at(parts, i);
        if ((part->traits & STEP_MAY_TEST) && !has_tests(parts, 0, parts->len, part->package_dir))
            g_ptr_array_add(found, part);
    }
    for (guint i = 0; i < found->len; i++) {
        Part *part = part_at(found, i);
        part->kind = part->traits & STEP_MAY_WRAP ? PART_WRAPPER : PART_RUNNER;
    }
}

/* A member with no tests of its own may be built for those of the next. */
static gboolean comes_after_tests(const GPtrArray *parts, guint index)
{
    const char *dir = part_at(parts, index)->package_dir;
    return !has_tests(parts, index + 1, parts->len, dir) && has_tests(parts, 0, index, dir);
}

static gboolean is_followed_by_closing(const GPtrArray *parts, guint index)
{
    for (guint i = index + 1; i < parts->len; i++) {
        const Part *later = part_at(parts, i);
        if (later->kind == PART_CLOSING && !(later->traits & STEP_MEASURES) &&
            paths_overlap(later->package_dir, part_at(parts, index)->package_dir))
            return TRUE;
    }
    return FALSE;
}

static void prefix_with(char **text, const char *first)
{
    g_autofree char *rest = *text;
    *text = g_strconcat(first, " && ", rest, NULL);
}

/* Apart, a cleaner and the build that follows it would each undo the other's work. */
static gboolean join_cleaner(const Part *cleaner, Part *next)
{
    if (!(cleaner->traits & STEP_CLEANS) || (cleaner->traits & STEP_IS_TOLERATED) ||
        cleaner->kind != PART_PREPARATION || next->kind != PART_PREPARATION ||
        !g_str_equal(cleaner->dir, next->dir))
        return FALSE;
    prefix_with(&next->name, cleaner->name);
    prefix_with(&next->command, cleaner->command);
    return TRUE;
}

void parts_settle(GPtrArray *parts)
{
    find_runners(parts);
    for (guint i = 0; i < parts->len; i++) {
        if (part_at(parts, i)->kind == PART_PREPARATION && comes_after_tests(parts, i))
            part_at(parts, i)->kind = PART_CLOSING;
    }
    for (guint i = parts->len; i-- > 0;) {
        const Part *part = part_at(parts, i);
        if (((part->traits & STEP_MEASURES) && !is_followed_by_closing(parts, i)) ||
            (i + 1 < parts->len && join_cleaner(part, part_at(parts, i + 1))))
            g_ptr_array_remove_index(parts, i);
    }
}
