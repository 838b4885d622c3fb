#include "git/hunks.h"

#include <string.h>

#include "git/open.h"

/* git counts from 1, and names the line before an empty range. */
static guint start_of(int start, int count)
{
    return (guint)(count > 0 ? start - 1 : start);
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *found, void *hunks)
{
    const Hunk hunk = {start_of(found->old_start, found->old_lines), (guint)found->old_lines,
                       start_of(found->new_start, found->new_lines), (guint)found->new_lines};
    g_array_append_val(hunks, hunk);
    return 0;
}

GArray *hunks_between(const char *before, const char *after)
{
    const git_diff_options options = {GIT_DIFF_OPTIONS_VERSION, GIT_DIFF_FORCE_TEXT};
    GArray *hunks = g_array_new(FALSE, FALSE, sizeof(Hunk));
    work_tree_start_library();
    git_diff_buffers(before, strlen(before), NULL, after, strlen(after), NULL, &options, NULL, NULL,
                     add_hunk, NULL, hunks);
    return hunks;
}
