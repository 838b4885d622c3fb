/* The module graph and program identity, on real files and the real compiler. */

#include "support.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/path.h"
#include "base/sealed.h"
#include "compile/needs_tsc.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "program/program.h"

typedef struct {
    Scratch *dir;
    Graph *graph;
    Program *program;
    guint suspects;
} Fixture;

static void ignore(gpointer data)
{
}

static void close_graph(Fixture *fixture)
{
    g_clear_pointer(&fixture->program, program_free);
    g_clear_pointer(&fixture->graph, graph_free);
    g_free(sealed_flush());
    child_wait_for_all();
}

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->dir = scratch_new();
    scratch_write(fixture->dir, "package.json", "{\"type\":\"module\"}");
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Fixture *fixture = *state;
    close_graph(fixture);
    scratch_free(fixture->dir);
    return 0;
}

static void load(const Fixture *fixture)
{
    while (!program_load(fixture->program))
        g_main_context_iteration(NULL, TRUE);
}

static void open_graph(Fixture *fixture)
{
    close_graph(fixture);
    fixture->graph = graph_new(
        &(GraphOptions){fixture->dir, scratch_path(fixture->dir, "cache"), .compiled = ignore});
}

static void begin_program(Fixture *fixture)
{
    fixture->program =
        program_new(fixture->graph, &(ProgramSpec){scratch_path(fixture->dir, "t.ts"), ""}, NULL);
    load(fixture);
    program_begin_run(fixture->program);
}

/* Starts afresh on t.ts, as a new perch would. */
static void start(Fixture *fixture)
{
    open_graph(fixture);
    begin_program(fixture);
}

static void count_suspect(gpointer program, guint distance, gpointer fixture)
{
    ((Fixture *)fixture)->suspects++;
}

static ProgramState state_after_saving(Fixture *fixture, const char *name, const char *text)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (gpointer)scratch_write(fixture->dir, name, text));
    fixture->suspects += graph_refresh(fixture->graph, paths, count_suspect, fixture);
    load(fixture);
    g_auto(ProgramChange) change = program_compare(fixture->program);
    return change.state;
}

static void assert_reaches(const Fixture *fixture, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const GPtrArray *modules = program_modules(fixture->program);
    for (guint i = 1; i < modules->len; i++) {
        g_autofree char *name =
            path_relative(((const Module *)modules->pdata[i])->entry->path, fixture->dir);
        g_string_append_printf(names, "%s%s", i > 1 ? " " : "", name);
    }
    assert_string_equal(names->str, expected);
}

static CacheUse cache_use(const Fixture *fixture)
{
    const GPtrArray *modules = program_modules(fixture->program);
    for (guint i = 0; i < modules->len; i++)
        graph_count(modules->pdata[i]);
    return graph_take_cache_use(fixture->graph);
}

static void write_empty(const Fixture *fixture, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++)
        scratch_write(fixture->dir, *name, "");
}

static void every_kind_of_literal_import_is_an_edge(void **state)
{
    Fixture *fixture = *state;
    write_empty(fixture, "a.ts a.js b.tsx c.mts d/index.ts é.ts f.json types.ts quoted.ts");
    scratch_write(fixture->dir, "t.ts",
                  "\xef\xbb\xbfimport './a.js';\r\nexport * from './b';\r\n"
                  "import type { T } from './types';\nawait import('./c.mjs');\n"
                  "require('./d'); import { e } from './é'; require('./f.json');\n"
                  "console.log(e, 'taken from', `import x from './quoted'`);");
    start(fixture);
    assert_reaches(fixture, "a.ts b.tsx c.mts d/index.ts é.ts f.json");
}

static void paths_imports_and_linked_packages_resolve(void **state)
{
    Fixture *fixture = *state;
    write_empty(fixture, "lib/a.ts own/b.ts pkg/src/c.ts node_modules/dep/index.js");
    scratch_write(fixture->dir, "base/tsconfig.json",
                  "{\"compilerOptions\":{\"paths\":{\"@/*\":[\"../none/*\",\"../lib/*\"]}}} // x");
    scratch_write(fixture->dir, "tsconfig.json", "{\"extends\":\"./base/tsconfig\",}");
    scratch_write(fixture->dir, "package.json", "{\"imports\":{\"#own/*\":\"./own/*.js\"}}");
    scratch_write(fixture->dir, "pkg/package.json",
                  "{\"exports\":{\"./c\":{\"types\":\"./x.d.ts\",\"default\":\"./src/c.ts\"}}}");
    assert_int_equal(symlink("../pkg", scratch_path(fixture->dir, "node_modules/pkg")), 0);
    scratch_write(fixture->dir, "t.ts",
                  "import '@/a'; import '#own/b'; import 'pkg/c'; import 'dep'; import 'node:fs';");
    start(fixture);
    assert_reaches(fixture, "lib/a.ts own/b.ts pkg/src/c.ts");
}

static void only_a_change_in_behaviour_changes_the_identity(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture->dir, "a.ts", "export const a = 1;");
    scratch_write(fixture->dir, "t.ts", "import './a';");
    start(fixture);
    assert_int_equal(state_after_saving(fixture, "a.ts", "export const a = 1;"), PROGRAM_SAME);
    assert_int_equal(state_after_saving(fixture, "a.ts", "// c\nexport const a: number =\n1"),
                     PROGRAM_MOVED);
    assert_int_equal(
        program_follow(fixture->program, scratch_path(fixture->dir, "a.ts"), (Position){1, 18})
            .line,
        3);
    assert_int_equal(state_after_saving(fixture, "a.ts", "export const a = 2;"), PROGRAM_CHANGED);
    assert_int_not_equal(state_after_saving(fixture, "a.ts", "export const a = 1;"),
                         PROGRAM_CHANGED);

    fixture->suspects = 0;
    state_after_saving(fixture, "unrelated.ts", "1");
    assert_int_equal(fixture->suspects, 0);
}

static void a_new_file_outranks_the_one_that_was_found(void **state)
{
    Fixture *fixture = *state;
    write_empty(fixture, "x/index.ts");
    scratch_write(fixture->dir, "t.ts", "import './x';");
    start(fixture);
    assert_int_equal(state_after_saving(fixture, "x.ts", ""), PROGRAM_CHANGED);
    assert_true(fixture->suspects > 0);
    assert_reaches(fixture, "x.ts");
}

static void a_read_of_what_has_since_changed_counts_as_a_change(void **state)
{
    Fixture *fixture = *state;
    write_empty(fixture, "t.ts data.json");
    start(fixture);
    program_note_input(fixture->program, scratch_path(fixture->dir, "data.json"), ASPECT_CONTENT,
                       "absent", BEFORE_ANY_WRITE);
    g_auto(ProgramChange) change = program_compare(fixture->program);
    assert_int_equal(change.state, PROGRAM_CHANGED);
}

static void only_a_complete_run_forgets_an_input(void **state)
{
    Fixture *fixture = *state;
    write_empty(fixture, "t.ts");
    start(fixture);
    program_note_input(fixture->program, scratch_path(fixture->dir, "x"), ASPECT_EXISTS, "absent",
                       1);
    program_end_run(fixture->program, TRUE);
    program_begin_run(fixture->program);
    program_end_run(fixture->program, FALSE);
    assert_int_equal(state_after_saving(fixture, "x", ""), PROGRAM_CHANGED);

    program_begin_run(fixture->program);
    program_end_run(fixture->program, TRUE);
    assert_int_equal(g_unlink(scratch_path(fixture->dir, "x")), 0);
    assert_int_equal(state_after_saving(fixture, "x/y", ""), PROGRAM_SAME);
}

static void the_cache_says_why_it_missed(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture->dir, "t.ts", "export const a = 1;");
    start(fixture);
    assert_int_equal(cache_use(fixture).first_compiled->miss, EMIT_MISS_NEW);
    start(fixture);
    assert_int_equal(cache_use(fixture).reused, 1);

    scratch_write(fixture->dir, "t.ts", "export const a = 2;");
    start(fixture);
    assert_int_equal(cache_use(fixture).first_compiled->miss, EMIT_MISS_SOURCE);
    scratch_write(fixture->dir, "tsconfig.json", "{\"compilerOptions\":{\"noEmit\":true}}");
    start(fixture);
    assert_int_equal(cache_use(fixture).compiled, 0);
    scratch_write(fixture->dir, "tsconfig.json", "{\"compilerOptions\":{\"jsx\":\"react-jsx\"}}");
    start(fixture);
    assert_int_equal(cache_use(fixture).first_compiled->miss, EMIT_MISS_OPTIONS);
}

static void load_again(gpointer fixture)
{
    program_load(((Fixture *)fixture)->program);
}

static void a_save_during_a_compile_does_not_take_over_its_emit(void **state)
{
    Fixture *fixture = *state;
    const char *path = scratch_write(fixture->dir, "t.ts", "export const a = 1;");
    fixture->graph = graph_new(&(GraphOptions){fixture->dir, scratch_path(fixture->dir, "cache"),
                                               .compiled = load_again, .data = fixture});
    fixture->program = program_new(fixture->graph, &(ProgramSpec){path, ""}, NULL);
    assert_false(program_load(fixture->program));
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (gpointer)scratch_write(fixture->dir, "t.ts", "export const a = ;"));
    graph_refresh(fixture->graph, paths, count_suspect, fixture);
    load(fixture);

    start(fixture);
    assert_non_null(((const Module *)program_modules(fixture->program)->pdata[0])->emit->error);
}

static void a_sealed_file_is_whole_or_a_miss(void **state)
{
    const Fixture *fixture = *state;
    const char *path = scratch_path(fixture->dir, "cache/entry");
    const SealedFormat format = {1, "s"}, later = {2, "s"};
    sealed_write(path, &format, g_variant_new_string("some emit"));
    assert_null(sealed_flush());
    SealedMiss miss = SEALED_ABSENT;
    assert_null(sealed_read(path, &later, &miss));
    assert_int_equal(miss, SEALED_FOREIGN);
    g_autoptr(GVariant) value = sealed_read(path, &format, NULL);
    assert_string_equal(g_variant_get_string(value, NULL), "some emit");

    g_autofree char *bytes = NULL;
    gsize length = 0;
    assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    for (gsize i = 0; i < length; i++) {
        assert_true(g_file_set_contents(path, bytes, (gssize)i, NULL));
        assert_null(sealed_read(path, &format, NULL));
        bytes[i] ^= 1;
        assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
        assert_null(sealed_read(path, &format, NULL));
        bytes[i] ^= 1;
    }
}

/* Empty when t.ts, with this text, is compiled by itself. */
static const char *tsc_reason(Fixture *fixture, const char *text)
{
    NeedsTsc *needs_tsc = needs_tsc_new(graph_resolver(fixture->graph)->disk);
    const char *path = scratch_path(fixture->dir, "t.ts");
    const Source source = {path, text,
                           manifests_tsconfig_of(graph_resolver(fixture->graph)->manifests, path)};
    g_autofree char *reason = needs_tsc_reason(needs_tsc, &source, TRUE);
    needs_tsc_free(needs_tsc);
    return g_intern_string(reason ? reason : "");
}

static void only_what_one_file_cannot_show_needs_the_whole_program(void **state)
{
    static const char *const cases[][2] = {
        {"export { Both, Box, type Shape, helper } from './a';", ""},
        {"interface Own {}\nexport { Own };", ""},
        {"import x from '@scope/x';\n/**\n * @param Levels\n */", ""},
        {"Excluded.A", ""},
        {"export {\r\n  Box,\r\n  Shape as Form,\r\n} from './a';", "re-exports the type Shape"},
        {"import { Shape } from './a';\nexport default Shape;", "re-exports the type Shape"},
        {"export { Request } from 'server';", "re-exports Request, which may be a type"},
        {"f(Level.Low)", "uses the const enum Level"},
        {"class A { constructor(@Inject('b') b: B) {} }", "uses decorator metadata"},
    };
    Fixture *fixture = *state;
    write_empty(fixture, "t.ts node_modules/typescript/package.json");
    scratch_write(fixture->dir, "tsconfig.json",
                  "{\"compilerOptions\":{\"emitDecoratorMetadata\":true},\"exclude\":[\"old\"]}");
    scratch_write(fixture->dir, "a.ts",
                  "export interface Shape {}\nexport class Box {}\nexport const Both = 1;\nexport "
                  "type Both = 1;");
    scratch_write(fixture->dir, "types/levels.d.ts",
                  "declare namespace N { const enum Level { Low } }");
    scratch_write(fixture->dir, "old/x.d.ts", "declare const enum Excluded { A }");
    start(fixture);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(tsc_reason(fixture, cases[i][0]), cases[i][1]);
}

static void a_module_follows_a_const_enum_that_comes_and_goes(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture->dir, "tsconfig.json", "{}");
    scratch_write(fixture->dir, "t.ts", "console.log(Level.Low);");
    start(fixture);
    assert_int_equal(state_after_saving(fixture, "e.d.ts", "declare const enum Level { Low }"),
                     PROGRAM_CHANGED);
    const Module *module = program_modules(fixture->program)->pdata[0];
    assert_non_null(strstr(module->emit->error, "TypeScript is not installed"));
    assert_int_equal(state_after_saving(fixture, "e.d.ts", "declare enum Level { Low }"),
                     PROGRAM_SAME);
}

static void a_config_read_in_mid_save_is_read_again_though_it_ends_unchanged(void **state)
{
    static const char *const configs[][2] = {
        {"tsconfig.json", "{\"extends\":\"./base\"}"},
        {"base.json", "{\"compilerOptions\":{\"paths\":{\"@/*\":[\"./*\"]}}}"},
        {"package.json", "{\"imports\":{\"#b\":\"./b.js\"}}"},
    };
    Fixture *fixture = *state;
    write_empty(fixture, "a.ts b.ts");
    scratch_write(fixture->dir, "t.ts", "import '@/a'; import '#b';");
    for (gsize i = 0; i < G_N_ELEMENTS(configs); i++)
        scratch_write(fixture->dir, configs[i][0], configs[i][1]);

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(configs); i++) {
        const char *name = configs[i / 2][0], *path = scratch_path(fixture->dir, name);
        open_graph(fixture);
        entry_fingerprint(disk_lookup(graph_resolver(fixture->graph)->disk, path), ASPECT_CONTENT);
        /* One editor moves the file away, and another empties it. */
        assert_int_equal(i % 2 ? g_unlink(path) : truncate(path, 0), 0);
        begin_program(fixture);
        state_after_saving(fixture, name, configs[i / 2][1]);
        assert_reaches(fixture, "a.ts b.ts");
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void a_barrel_is_not_walked_again_for_each_module_that_compiles(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(GString) barrel = g_string_new(NULL);
    for (int i = 0; i < 300; i++) {
        g_autofree char *name = g_strdup_printf("m%d.ts", i);
        scratch_write(fixture->dir, name, "export {};");
        g_string_append_printf(barrel, "export * from './%s';\n", name);
    }
    scratch_write(fixture->dir, "t.ts", barrel->str);
    start(fixture);
    assert_int_equal(program_modules(fixture->program)->len, 301);
    guint walks = graph_begin_walk(fixture->graph) - 1;
    assert_int_equal(walks, 2); /* one that starts the compiler, and one when all is there */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_barrel_is_not_walked_again_for_each_module_that_compiles),
        TEST(every_kind_of_literal_import_is_an_edge),
        TEST(paths_imports_and_linked_packages_resolve),
        TEST(only_a_change_in_behaviour_changes_the_identity),
        TEST(a_new_file_outranks_the_one_that_was_found),
        TEST(a_read_of_what_has_since_changed_counts_as_a_change),
        TEST(only_a_complete_run_forgets_an_input),
        TEST(the_cache_says_why_it_missed),
        TEST(a_save_during_a_compile_does_not_take_over_its_emit),
        TEST(a_config_read_in_mid_save_is_read_again_though_it_ends_unchanged),
        TEST(a_sealed_file_is_whole_or_a_miss),
        TEST(only_what_one_file_cannot_show_needs_the_whole_program),
        TEST(a_module_follows_a_const_enum_that_comes_and_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
