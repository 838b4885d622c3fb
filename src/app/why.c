/* `perch why FILE`: the test files that FILE affects, each with its chain. It runs nothing, so what
 * tests read comes from their records. */

#include <stdio.h>

#include "app/commands.h"
#include "base/error.h"
#include "base/path.h"
#include "base/sealed.h"
#include "base/text.h"
#include "base/wait.h"
#include "config/load.h"
#include "impact/impact.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "program/record.h"
#include "scan/scan.h"

static const char *const relations[] = {
    [ASPECT_CONTENT] = "read by",
    [ASPECT_EXISTS] = "looked for by",
    [ASPECT_LISTING] = "in a folder listed by",
    [ASPECT_MODULE] = "imported by",
    [ASPECT_SOURCE] = "loaded by",
};

static void print_path(const char *before, const char *path, const char *cwd)
{
    g_autofree char *relative = path_relative(path, cwd);
    g_autofree char *line = text_line(relative);
    printf("%s%s", before, line);
}

static gboolean is_setting(const Scan *scan, const Graph *graph, const char *path)
{
    return g_hash_table_contains(scan->state->sources, path) ||
           disk_lookup(graph_resolver(graph)->disk, path)->is_config;
}

/* Takes text. */
static GNode *branch_for(GNode *parent, char *text)
{
    GNode *node = parent->children;
    while (node && !g_str_equal(node->data, text))
        node = node->next;
    if (!node)
        return g_node_append_data(parent, text);
    g_free(text);
    return node;
}

static char *describe_link(const char *relation, const char *path, const char *cwd)
{
    g_autofree char *name = path_relative(path, cwd);
    return g_strconcat(relation, " ", name, NULL);
}

/* Returns whether path affects the program. */
static gboolean add_chain(GNode *root, const Scan *scan, Program *program, const char *path)
{
    const char *cwd = scan->state->config->cwd, *test = program_path(program);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    Aspect aspect = ASPECT_MODULE;
    if (g_strcmp0(path, test) == 0) {
        branch_for(root, g_strdup("is a test file itself"));
    } else if (program_depends_on(program, path, chain, &aspect)) {
        g_ptr_array_add(chain, (gpointer)test);
        for (guint i = 0; i < chain->len; i++)
            root = branch_for(root, describe_link(relations[aspect], chain->pdata[i], cwd));
    } else if (is_setting(scan, program_graph(program), path)) {
        branch_for(root, describe_link("configures", test, cwd));
    } else if (program_gap(program)) {
        g_autofree char *link = describe_link("may be read by", test, cwd);
        branch_for(root, g_strconcat(link, ", since " GAP_SENTENCE, program_gap(program), NULL));
    } else {
        return FALSE;
    }
    return TRUE;
}

/* Frees their texts. */
static void print_branches(const GNode *parent, const char *indent)
{
    for (const GNode *node = parent->children; node; node = node->next) {
        g_autofree char *text = node->data, *line = text_line(text);
        g_autofree char *deeper = g_strconcat(indent, node->next ? "│  " : "   ", NULL);
        printf("%s%s %s\n", indent, node->next ? "├─" : "└─", line);
        print_branches(node, deeper);
    }
}

static void explain_all(const Scan *scan, const GPtrArray *programs, const char *path)
{
    guint affected = 0, unrecorded = 0;
    g_autoptr(GNode) root = g_node_new(NULL);
    for (guint i = 0; i < programs->len; i++) {
        gboolean is_affected = add_chain(root, scan, programs->pdata[i], path);
        affected += is_affected;
        unrecorded += !is_affected && !program_has_baseline(programs->pdata[i]);
    }
    if (affected > 0) {
        print_path("", path, scan->state->config->cwd);
        printf("\n");
        print_branches(root, "");
        return;
    }
    print_path("No test file is known to depend on ", path, scan->state->config->cwd);
    printf(".\n");
    if (unrecorded > 0) {
        printf("What %u test file%s may read is not on record; `perch run` records it.\n",
               unrecorded, text_plural(unrecorded));
    }
}

/* Returns FALSE if the line is in no function that a record knows. */
static gboolean list_callers(const Scan *scan, Impact *impact, const char *path, guint line)
{
    const char *cwd = scan->state->config->cwd, *name = "";
    guint callers = 0, others = 0, unseen = 0;
    for (guint i = 0; i < scan->files->len; i++) {
        const TestFile *file = scan->files->pdata[i];
        const TestKey test = {file->path, file->settings->project};
        const Usage *usage = impact_usage(impact, test);
        Guess guess = impact_guess_line(impact, test, path, line);
        name = *guess.word ? guess.word : name;
        others += guess.odds == ODDS_MISSES && guess.path;
        unseen += guess.odds != ODDS_RUNS && (!usage || usage->is_opaque);
        if (guess.odds != ODDS_RUNS)
            continue;
        callers++;
        print_path("", file->path, cwd);
        g_autofree char *word = text_line(guess.word);
        printf(*word ? "\n  runs `%s`" : "\n  runs the function at that line%s", word);
        print_path(" in ", path, cwd);
        printf("\n");
    }
    g_autofree char *word = text_line(name);
    if (callers == 0 && others > 0) {
        printf(*word ? "No test file is known to run `%s`"
                     : "No test file is known to run that function%s",
               word);
        print_path(" in ", path, cwd);
        printf(".\n");
    }
    if (unseen > 0) {
        printf("%u test file%s may run it unseen, in a child or for want of a record. A watch or "
               "`perch reads` makes one.\n",
               unseen, text_plural(unseen));
    }
    return callers + others > 0;
}

static void ignore_progress(gpointer data)
{
}

static void ignore_log(const char *text, gpointer data)
{
}

static void set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
}

static gboolean is_set(gpointer flag)
{
    return *(const gboolean *)flag;
}

static Scan *take_scan(ProjectState *state)
{
    Scan *scan = scan_new(state);
    g_autoptr(Pool) pool = pool_new(&(RunnerHooks){ignore_log}, NULL);
    gboolean answered = FALSE;
    scan_ask_runners(scan, pool, FALSE, set_flag, &answered);
    g_autofree char *what = pool_describe_wait(pool);
    wait_until(is_set, &answered, what);
    scan_find_files(scan);
    return scan;
}

static gboolean is_loaded(gpointer program)
{
    return program_load(program);
}

static GPtrArray *load_programs(const Scan *scan, Graph *graph)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
    for (guint i = 0; i < scan->files->len; i++) {
        Program *program = NULL;
        scan_apply(scan, scan->files->pdata[i], graph, &program, NULL);
        program_restore(program, scan->state->config->cache_dir);
        program_load(program);
        g_ptr_array_add(programs, program);
    }
    for (guint i = 0; i < programs->len; i++)
        wait_until(is_loaded, programs->pdata[i], "the compiler");
    return programs;
}

int command_why(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    if (!*config->operands) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "`perch why` needs a file.\nTry `perch why src/a.ts`.");
        return EXIT_USAGE;
    }
    g_autoptr(Git) git = repo_new(config->root);
    g_autoptr(ProjectState) state = project_state_new(&owned, NULL, git, error);
    if (!state)
        return EXIT_USAGE;

    g_autoptr(Scan) scan = take_scan(state);
    GraphOptions options = project_state_graph_options(state);
    options.compiled = ignore_progress;
    options.warn = ignore_log;
    g_autoptr(Graph) graph = graph_new(&options);
    g_autoptr(GPtrArray) programs = load_programs(scan, graph);
    g_autoptr(Impact) impact =
        impact_new(config->root, config->cache_dir, graph_resolver(graph)->disk, git);
    for (char **operand = config->operands; *operand; operand++) {
        guint line = 0;
        g_autofree char *name = g_file_test(*operand, G_FILE_TEST_EXISTS)
                                    ? g_strdup(*operand)
                                    : path_split_line(*operand, &line);
        g_autofree char *path = g_canonicalize_filename(name, config->cwd), *real = path_real(path);
        if (line == 0 || !list_callers(scan, impact, real, line))
            explain_all(scan, programs, path);
    }
    g_free(sealed_flush());
    return EXIT_GREEN;
}
