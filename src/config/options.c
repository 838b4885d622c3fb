#include "config/options.h"

#include <stddef.h>
#include <string.h>

#include "config/option_types.h"

#define FIELD(member) offsetof(Config, member)

const Subcommand subcommands[] = {
    {"run", "[PATTERN...]", "Run the tests once", TRUE},
    {"watch", "[PATTERN...]", "Rerun tests on each save, with or without a terminal", TRUE},
    {"status", "[PATTERN...]", "Ask the watching perch what fails, as of the last save", TRUE},
    {"explain", "[PATTERN...]",
     "Find the edit, the values or the other test behind the first failure", TRUE},
    {"stop", "", "End the perch that status has started in the background"},
    {"ask", "REQUEST", "Send JSON to the watching perch, and print its answer"},
    {"mcp", "", "Serve a coding agent over the Model Context Protocol"},
    {"lsp", "", "Serve an editor over the Language Server Protocol"},
    {"list", "[PATTERN...]", "List files, suites and tests with their ids, and run no test", TRUE},
    {"why", "FILE[:LINE]",
     "List the test files that FILE affects, or that run the function at LINE"},
    {"reads", "[PATTERN...]", "Run, then list the files that tests read but do not import", TRUE},
    {"config", "[PATTERN...]", "Show the settings, where each came from, and the runners chosen",
     TRUE},
    {"cache", "info|clear", "Describe the cache, or empty it"},
    {"merge", "FILE...", "Join the events files of shards into one report and one exit code"},
    {"coverage-report", "", "Print the last coverage again, in other formats"},
    {"completions", "bash|zsh|fish", "Print a completion script for the shell"},
    {"types", "", "Print the type declarations of perch:test"},
    {"schema", "", "Print the JSON Schema of a config file"},
    {"help", "", "Show the commands and options"},
    {NULL},
};

static const Option files[] = {
    {"spec", "PATTERN", "Where the test files are, in place of what the project says",
     &type_patterns, FIELD(spec), .traits = OPTION_ADDS_UP},
    {"ignore", "PATTERN", "Leave these files and folders out", &type_patterns, FIELD(ignore),
     .aliases = "--exclude", .traits = OPTION_ADDS_UP},
    {"extension", "EXT,...", "Mocha's: the extensions of the test files in a folder", &type_words,
     FIELD(extensions)},
    {"recursive", NULL, "Mocha's: take the scripts in a folder's subfolders too", &type_switch,
     FIELD(recursive)},
    {"show-files", NULL, "Name the test files before running them", &type_switch,
     FIELD(show_files)},
    {"changed", "REF", "Only test files affected by changes since a git ref", &type_text,
     FIELD(changed), .bare = "HEAD"},
    {"related", "FILE", "Only test files affected by these files", &type_paths, FIELD(related),
     .traits = OPTION_GREEDY},
    {"shard", "I/N", "Only every N-th test file, from the I-th", &type_shard, FIELD(shard)},
    {"pass-with-no-tests", NULL, "Exit 0 when no test matches", &type_switch,
     FIELD(pass_with_no_tests)},
    {"start", "all|changed|none", "What a watch runs first", &type_choice_index, FIELD(start),
     .fallback = "all"},
    {NULL},
};

static const Option tests[] = {
    {"grep", "REGEX", "Only tests whose full title matches, in any case", &type_regexes,
     FIELD(grep), .aliases = "-g", .traits = OPTION_ADDS_UP},
    {"fgrep", "TEXT", "Only tests whose full title holds this text, in any case", &type_texts,
     FIELD(fgrep), .aliases = "-f"},
    {"invert", NULL, "Only tests that --grep and --fgrep do not match", &type_switch, FIELD(invert),
     .aliases = "-i"},
    {"scope", "ID,...", "Only these files, suites and tests", &type_ids, FIELD(scope)},
    {"failed", NULL, "Only the tests that failed last time", &type_switch, FIELD(failed)},
    {"plan", "FILE", "Only the tests whose key or case id it lists", &type_path, FIELD(plan)},
    {"again", NULL, "With status, also run the tests whose results are current", &type_switch,
     FIELD(again)},
    {"resume", NULL, "Reopen the last scope", &type_switch, FIELD(resume)},
    {NULL},
};

static const Option running[] = {
    {"runner", "NAME", "Run every file with builtin, node, vitest, jest or one from runners",
     &type_text, FIELD(runner)},
    {"runner-arg", "ARG", "Pass this argument to Vitest, Jest, node:test or a command", &type_texts,
     FIELD(runner_args), .key = "runnerArgs", .traits = OPTION_TAKES_DASHES},
    {"script", "NAME", "Take in the tests and steps of this package script too", &type_texts,
     FIELD(scripts), .key = "scripts", .traits = OPTION_ADDS_UP},
    {"steps", NULL, "Run the test script's other commands, such as builds and linters",
     &type_switch, FIELD(steps), .fallback = "true"},
    {"update", NULL, "Update snapshots", &type_switch, FIELD(update), .aliases = "-u"},
    {"jobs", "N", "How many test files run at once; by default, one per core", &type_count,
     FIELD(jobs), .aliases = "-j", .traits = OPTION_POSITIVE},
    {"timeout", "MS", "Time limit of a test or hook; 0 for none", &type_duration, FIELD(timeout_ms),
     .aliases = "-t --timeouts", .fallback = "2000", .off = "0"},
    {"file-timeout", "MS", "Time limit of a whole test file; 0 for none", &type_duration,
     FIELD(file_timeout_ms), .fallback = "0", .off = "0"},
    {"slow", "MS", "Mark tests that take longer than this", &type_duration, FIELD(slow_ms),
     .aliases = "-s", .fallback = "75"},
    {"isolation", "process|none",
     "Give each test file a process, or let a package's files share one", &type_choice_index,
     FIELD(isolation), .fallback = "process"},
    {"parallel", NULL, "Mocha's: do not try a failed file again alone", &type_switch,
     FIELD(parallel)},
    {"retries", "N", "Try a failed test again this many times; a later pass is flaky", &type_count,
     FIELD(retries), .fallback = "0"},
    {"repeat", "N", "Run each test this many times", &type_count, FIELD(repeat), .fallback = "1",
     .traits = OPTION_POSITIVE},
    {"shuffle", "SEED", "Run files and tests in a random order", &type_shuffle, FIELD(shuffle),
     .bare = "random"},
    {"bail", NULL, "End the run at the first failure", &type_switch, FIELD(bail), .aliases = "-b"},
    {"fail-on-hook", NULL, "Fail the run when a hook fails", &type_switch, FIELD(fail_on_hook),
     .fallback = "true"},
    {"forbid-only", NULL, "Fail a file that holds a .only; on when CI is set", &type_switch,
     FIELD(forbid_only)},
    {"trace", NULL, "Log each hook and test as it starts, and keep whole stacks", &type_switch,
     FIELD(trace)},
    {"global-setup", "FILE", "Run this once before all tests, and its teardown after them",
     &type_file, FIELD(global_setup)},
    {"require", "MODULE", "Load this module before each test file", &type_modules, FIELD(require),
     .aliases = "-r --import", .traits = OPTION_ADDS_UP},
    {"file", "SETUP", "Load this file next, with the test globals in place", &type_paths,
     FIELD(file)},
    {"ui", "bdd|tdd", "The test globals: describe and it, or suite and test", &type_choice,
     FIELD(ui), .fallback = "bdd"},
    {"inspect-brk", NULL, "Wait for a debugger before running tests", &type_switch,
     FIELD(inspect_brk)},
    {"node-arg", "ARG", "Pass this argument to Node", &type_texts, FIELD(node_args),
     .key = "nodeArgs", .traits = OPTION_TAKES_DASHES},
    {"node-option", "OPTION", "Mocha's: the same, without its dashes", &type_node_options,
     FIELD(node_args), .aliases = "-n"},
    {"env", NULL, "Environment variables of the tests", &type_env, FIELD(env),
     .traits = OPTION_FILE_ONLY | OPTION_ADDS_UP},
    {"runners", NULL, "Commands that run test files of any kind", &type_runners, FIELD(runners),
     .traits = OPTION_FILE_ONLY | OPTION_ADDS_UP},
    {"triggers", NULL, "Files whose change reruns tests that perch cannot link to them",
     &type_triggers, FIELD(triggers), .traits = OPTION_FILE_ONLY | OPTION_ADDS_UP},
    {"groups", NULL, "Test files with a job limit, or that run only on request", &type_groups,
     FIELD(groups), .traits = OPTION_FILE_ONLY | OPTION_ADDS_UP},
    {NULL},
};

static const Option compiling[] = {
    {"project", "TSCONFIG", "Use this tsconfig in place of the nearest one", &type_tsconfig,
     FIELD(project), .aliases = "-p --tsProject --ts-project"},
    {"tsconfig", NULL, "A path as for --project, or compiler options laid over the project's",
     &type_compiler_options, FIELD(compiler_options), .traits = OPTION_FILE_ONLY},
    {"type-check", NULL, "Check types with the project's TypeScript", &type_switch,
     FIELD(type_check), .aliases = "--compile"},
    {"transpile-only", NULL, "The opposite of --type-check", &type_opposite, FIELD(type_check)},
    {"strict-type-check", NULL, "Check types, and fail if a test file is outside the tsconfig",
     &type_strict_check, FIELD(strict_type_check)},
    {"type-check-scope", "project|run",
     "Check all of the tsconfig's files, or what the tests reach", &type_choice,
     FIELD(type_check_scope), .fallback = "project"},
    {"incremental", NULL, "Keep the type checker's state between starts", &type_switch,
     FIELD(incremental)},
    {"isolated-transpile", NULL, "Compile one file at a time; by default, wherever that is right",
     &type_switch, FIELD(isolated_transpile)},
    {"emit-cache", NULL, "Keep compiled modules on disk", &type_switch, FIELD(emit_cache),
     .fallback = "true"},
    {"tracer", NULL, "See what the processes and threads of tests read", &type_switch,
     FIELD(tracer), .fallback = "true"},
    {"fork", NULL, "Start each test file as a copy of a booted process", &type_switch, FIELD(fork),
     .fallback = "true"},
    {"prepare", NULL, "Keep installed packages resolved and compiled", &type_switch, FIELD(prepare),
     .fallback = "true"},
    {"cached", NULL, "Reuse a recorded pass while all that it depended on is the same",
     &type_switch, FIELD(cached)},
    {"cached-anyway", "GLOB", "Reuse these files though they use the network or are not traced",
     &type_patterns, FIELD(cached_anyway), .traits = OPTION_ADDS_UP},
    {"cache-dir", "DIR", "Where the cache lives", &type_path, FIELD(cache_dir)},
    {NULL},
};

static const Option targets[] = {
    {"target", "node|browser|worker|workerd", "Where the built-in runner's tests run", &type_choice,
     FIELD(target), .aliases = "--env", .fallback = "node"},
    {"browser-launch", "HOW[:STYLE]",
     "headless, or a page to open or to visit by hand: open, manual", &type_launch,
     FIELD(browser_launch), .fallback = "headless"},
    {"open-browser", "STYLE", "The same as --browser-launch open", &type_launch_shortcut,
     FIELD(browser_launch), .bare = ""},
    {"manual-browser", "STYLE", "The same as --browser-launch manual", &type_launch_shortcut,
     FIELD(browser_launch), .bare = ""},
    {"browser", "PATH", "The Chromium or Chrome to drive, in place of the one on PATH",
     &type_name_or_path, FIELD(browser)},
    {"bind-address", "ADDRESS", "Where the server listens; anything but loopback exposes it",
     &type_text, FIELD(bind_address), .fallback = "127.0.0.1"},
    {"server-root", "DIR", "The folder that the server serves; by default the root", &type_path,
     FIELD(server_root)},
    {"server", NULL, "Start the server for node tests too, at PERCH_SERVER_URL", &type_switch,
     FIELD(server)},
    {"bundle", NULL, "Send a browser each file's modules in one piece", &type_switch, FIELD(bundle),
     .fallback = "true"},
    {"source-maps", NULL, "Give a browser's DevTools the source maps", &type_switch,
     FIELD(source_maps), .fallback = "true"},
    {"verbose", NULL, "Log each request to the server", &type_switch, FIELD(verbose)},
    {NULL},
};

static const Option coverage[] = {
    {"coverage", NULL, "Measure which code the tests run", &type_switch, FIELD(coverage)},
    {"coverage-reporter", "NAME,...",
     "Any of text, text-summary, lcov, html, json, json-summary and cobertura", &type_words,
     FIELD(coverage_reporters), .key = "coverageReporters"},
    {"coverage-src", "GLOB",
     "The files that count, imported or not; by default the scripts under src/",
     &type_joined_patterns, FIELD(coverage_src)},
    {"coverage-threshold", "N|KIND=N,...",
     "Fail below this percentage of lines, branches, functions or statements", &type_thresholds,
     FIELD(coverage_thresholds)},
    {"erased-coverage-mode", "zero|full|ignore", "How a file of types alone counts", &type_choice,
     FIELD(erased_coverage_mode), .fallback = "zero"},
    {"coverage-dir", "DIR", "Where coverage reports go; by default coverage/ in the root",
     &type_path, FIELD(coverage_dir)},
    {NULL},
};

static const Option output[] = {
    {"reporter", "NAME[=FILE]", "Print results in this format; repeat it, or join by commas",
     &type_reporters, FIELD(reporters), .aliases = "-R", .key = "reporters",
     .traits = OPTION_FLAGS_REPLACE},
    {"reporter-option", "KEY=VALUE,...", "Pass this to the reporters", &type_pairs,
     FIELD(reporter_options), .aliases = "-O --reporter-options", .key = "reporterOptions"},
    {"json", NULL, "Print the list command's answer as JSON", &type_switch, FIELD(json)},
    {"debug-stack", NULL, "Keep perch's own frames in stacks; also PERCH_DEBUG_STACK=1",
     &type_switch, FIELD(debug_stack)},
    {"color", NULL, "Use colour; by default, only in a terminal", &type_switch, FIELD(color),
     .aliases = "-c --colors", .negation = "-C"},
    {"theme", "NAME|FILE", "The screen's colours and glyphs", &type_name_or_path, FIELD(theme),
     .aliases = "--browser-style"},
    {"mouse", NULL, "Let the mouse select, fold and scroll", &type_switch, FIELD(mouse),
     .fallback = "true"},
    {"poll", "MS", "Look for changes at this interval, where inotify sees none", &type_duration,
     FIELD(poll_ms), .bare = "250", .off = "0"},
    {"editor", NULL, "The command that opens {file} at {line}", &type_editor, FIELD(editor),
     .traits = OPTION_FILE_ONLY},
    {"keys", NULL, "The screen's keys, by action", &type_keys, FIELD(keys),
     .traits = OPTION_FILE_ONLY | OPTION_ADDS_UP},
    {NULL},
};

static const Option general[] = {
    {"watch", NULL, "The same as the watch command", &type_switch, FIELD(watch), .aliases = "-w"},
    {"background", NULL, "Watch as status does: run tests only when asked, and end when idle",
     &type_switch, FIELD(background)},
    {"config", "FILE", "Read this config file in place of the project's own", .off = ""},
    {"dump-config", NULL, "The same as the config command"},
    {"exit", NULL, "Mocha's: perch always ends a process when its tests have"},
    {"help", NULL, "Show the commands and options", .aliases = "-h"},
    {"version", NULL, "Show perch's version", .aliases = "-V"},
    {NULL},
};

const OptionGroup option_groups[] = {
    {"Files", files},         {"Tests", tests},     {"Running", running},
    {"Compiling", compiling}, {"Targets", targets}, {"Coverage", coverage},
    {"Output", output},       {"General", general}, {NULL},
};

const Option *const *options_all(void)
{
    static gpointer all;
    if (g_once_init_enter(&all)) {
        GPtrArray *rows = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (const OptionGroup *group = option_groups; group->title; group++) {
            for (const Option *option = group->options; option->name; option++)
                g_ptr_array_add(rows, (gpointer)option);
        }
        g_once_init_leave(&all, g_ptr_array_free(rows, FALSE));
    }
    return all;
}

const char *key_for_flag(const char *flag)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (const char *at = flag + strspn(flag, "-"); *at; at++)
        g_string_append_c(key, *at == '-' ? g_ascii_toupper(*++at) : *at);
    return g_intern_string(key->str);
}

const char *option_key(const Option *option)
{
    if (!option->type)
        return NULL;
    return option->key ? option->key : key_for_flag(option->name);
}

GStrv option_keys(const Option *option)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_auto(GStrv) flags = option_flags(option);
    if (option->type)
        g_strv_builder_add(keys, option_key(option));
    for (char **flag = flags; option->type && *flag; flag++) {
        if ((*flag)[1] == '-')
            g_strv_builder_add(keys, key_for_flag(*flag));
    }
    return g_strv_builder_end(keys);
}

GStrv option_flags(const Option *option)
{
    if (option->traits & OPTION_FILE_ONLY)
        return g_new0(char *, 1);
    g_autofree char *flags = g_strconcat("--", option->name, " ", option->aliases, NULL);
    return g_strsplit(g_strchomp(flags), " ", -1);
}

static const Option *look_up(GHashTable **index, GStrv (*names_of)(const Option *),
                             const char *name)
{
    if (g_once_init_enter(index)) {
        GHashTable *rows = g_hash_table_new(g_str_hash, g_str_equal);
        for (const Option *const *row = options_all(); *row; row++) {
            g_auto(GStrv) names = names_of(*row);
            for (char **each = names; *each; each++) {
                if (!g_hash_table_contains(rows, *each))
                    g_hash_table_insert(rows, g_strdup(*each), (gpointer)*row);
            }
        }
        g_once_init_leave(index, rows);
    }
    return g_hash_table_lookup(*index, name);
}

const Option *option_for_flag(const char *flag)
{
    static GHashTable *index;
    return look_up(&index, option_flags, flag);
}

const Option *option_for_key(const char *key)
{
    static GHashTable *index;
    return look_up(&index, option_keys, key);
}

const char *option_group_title(const Option *option)
{
    for (const OptionGroup *group = option_groups; group->title; group++) {
        for (const Option *each = group->options; each->name; each++) {
            if (each == option)
                return group->title;
        }
    }
    g_assert_not_reached();
}
