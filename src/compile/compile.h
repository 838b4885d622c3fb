/* How a source file is put to esbuild, and what its answer means. */
#pragma once

#include "compile/emit.h"
#include "compile/esbuild.h"
#include "resolve/manifests.h"

typedef struct {
    GStrv flags;
    Format format;
    gboolean may_be_module; /* it is CommonJS only for want of a `type` that says otherwise */
    gboolean is_literal;    /* the project has no `esModuleInterop` */
    gboolean may_rename;    /* esbuild has not been told to keep names */
    gboolean may_be_sloppy; /* esbuild would not make its CommonJS strict */
    Hash hash;              /* of all this, and the compiler's version */
} CompilePlan;

/* FALSE for a file that is not compiled, such as JSON. */
gboolean compile_is_script(const char *path);

gboolean compile_is_typescript(const char *path);

/* The tsconfig that applies to a script, or NULL. */
const Tsconfig *compile_tsconfig(Manifests *manifests, const char *path);

/* Fills in the format. The caller may overrule it where may_be_module is set. */
void compile_plan_format(Manifests *manifests, const char *path, CompilePlan *plan);

/* Fills in the rest. With after_tsc, the source will be tsc's output for path. */
void compile_plan_flags(Manifests *manifests, const char *path, gboolean after_tsc,
                        CompilePlan *plan);
void compile_plan_clear(CompilePlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompilePlan, compile_plan_clear)

/* source is followed by a NUL. done borrows the emit. It is called from the main loop, later. */
typedef void (*CompileFunc)(Emit *emit, gpointer data);
void compile_start(Esbuild *esbuild, const CompilePlan *plan, GBytes *source, CompileFunc done,
                   gpointer data);
