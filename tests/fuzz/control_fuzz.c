/* The input is a request to the control socket. The patterns of a sound one are then looked up. */

#include "control/request.h"
#include "select/named.h"
#include "support.h"
#include "tree/edit.h"

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ControlRequest) request =
        control_request_parse((const char *)data, size, fuzz_dir(), &error);
    g_assert_true((request != NULL) != (error != NULL));
    if (!request)
        return 0;
    const Inquiry *inquiry = &request->inquiry;
    g_assert_true(g_path_is_absolute(inquiry->cwd));
    g_autoptr(Tree) tree = tree_new(fuzz_dir(), fuzz_dir());
    g_autofree char *path = g_build_filename(fuzz_dir(), "test/a.test.ts", NULL);
    tree_add_file(tree, &(FileSpec){path, "", "builtin"});
    for (char **pattern = inquiry->patterns; *pattern; pattern++)
        named_find(tree, *pattern, inquiry->cwd, inquiry->ids);
    return 0;
}
