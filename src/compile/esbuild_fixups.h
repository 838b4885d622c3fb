/* Where esbuild's output would run differently from tsc's, and the cure. Code is only added at the
 * end, so the source map holds. */
#pragma once

#include "compile/emit.h"

/* It is part of every module's key. Raise it with any change to what is mended. */
enum {
    FIXUPS_VERSION = 3
};

/* Whether esbuild gave a function or a class another name than it has in source. */
gboolean fixups_find_renamed(const char *code, const char *source);

/* is_literal is for a project without `esModuleInterop`, where `import * as f` may be called. The
 * caller frees the result. */
char *fixups_apply(const char *code, const char *source, Format format, gboolean is_literal);
