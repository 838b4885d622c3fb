/* The input is esbuild's answer to a transform, after the packet's length and id. It goes all the
 * way to an emit, and is then read once more as a bare stream of packets. */

#include <string.h>

#include "compile/compile.h"
#include "fake_child.h"
#include "support.h"

static const char source[] = "import * as a from './a';\nexport class B {}\nfunction c() {}\n";

static void on_emit(Emit *emit, gpointer data)
{
    fuzz_check_text(emit->code);
    fuzz_check_text(emit->error);
    if (emit->error)
        return;
    g_autoptr(GVariant) stored = g_variant_ref_sink(emit_to_variant(emit));
    g_autoptr(Emit) again = emit_from_variant(stored);
    g_assert_cmpuint(again->imports->len, ==, emit->imports->len);
    emit_follow(emit, again, emit_locate(emit, (Position){1, 20}));
}

static void compile(const guint8 *data, gsize size, gboolean is_framed)
{
    Esbuild *esbuild = esbuild_new();
    g_autoptr(GBytes) bytes = g_bytes_new_static(source, strlen(source));
    const CompilePlan plan = {(char *[]){"--format=cjs", NULL},
                              size % 2 ? FORMAT_COMMONJS : FORMAT_MODULE, .may_be_module = TRUE,
                              .is_literal = size % 3 == 0, .may_rename = TRUE};
    compile_start(esbuild, &plan, bytes, on_emit, NULL);

    /* An answer may make perch ask again with other flags, twice at most. */
    for (guint32 id = 1; id <= (is_framed ? 3 : 1); id++) {
        const guint32 frame[] = {GUINT32_TO_LE(size + sizeof id), GUINT32_TO_LE(id << 1 | 1)};
        if (is_framed)
            fake_child_say(frame, sizeof frame);
        fake_child_say(data, size);
    }
    esbuild_free(esbuild);
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    compile(data, size, TRUE);
    compile(data, size, FALSE);
    return 0;
}
