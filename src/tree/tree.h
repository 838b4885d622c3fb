/* Every package, file, suite and test that perch knows, with its last result. No I/O.
 *
 * Nodes are open for reading. They change only through tree/edit.h, which keeps the tallies
 * right. A node may be freed whenever the loop runs, so keep its id, not its address. */
#pragma once

#include "event/result.h"

typedef struct Tree Tree;
typedef struct Node Node;

typedef enum {
    NODE_ROOT,
    NODE_PACKAGE, /* only where there are several */
    NODE_FILE,
    NODE_SUITE,
    NODE_TEST,
    NODE_ERROR, /* a failure of no single test (load, compile, hook, crash), in a file or suite */
} NodeKind;

typedef enum {
    ACTIVITY_IDLE,
    ACTIVITY_QUEUED,
    ACTIVITY_RUNNING,
} Activity;

/* A test that is left out is neither shown, searched, reported nor counted. */
typedef enum {
    LEFT_IN,
    LEFT_OUT_BY_FILTER, /* --grep, --fgrep, a plan or `file:line` */
    LEFT_OUT_BY_ONLY,
    LEFT_OUT_BY_ERROR, /* its file does not load; it is kept for the scope's sake */
} LeftOut;

/* Whether something that a run found still holds. Only a current result can be green. */
typedef enum {
    FRESHNESS_EXPIRED,  /* it does not, or there has been no run */
    FRESHNESS_OUTDATED, /* an input has changed since, but undoing that brings it back */
    FRESHNESS_CURRENT,  /* it is for the files as they are now */
} Freshness;

/* A step of the test script stands in the tree as a file with no tests. */
typedef enum {
    STANDING_NO_STEP,
    STANDING_OPTIONAL, /* the verdict may be green while it is stale */
    STANDING_NEEDED,
} Standing;

typedef struct {
    Tree *tree;
    char *path;    /* absolute */
    char *project; /* the runner's project name; may be empty */
    char *runner;  /* "builtin" */
    char *reason;  /* follows "Ran because ": "src/price.ts changed, by src/cart.ts" */
    char *lead;    /* follows "Ran first because ": "it runs `total` in src/cart.ts". May be NULL */
    guint epoch;   /* counts this file's runs */
    gboolean in_every_scope; /* as a type check is */
    gboolean has_only;       /* it holds a `.only` */
    Freshness listing;       /* of its list of tests. Unless current, it may hold others */
    gboolean stands_in; /* with no current list and nothing else to count, it counts as one test */
    gboolean is_outdated;       /* an input has changed since its last run began */
    double start_ms, import_ms; /* parts of its duration; both 0 where they are not known */
    Standing standing;
    guint rank;         /* of a step, in its script */
    Status step_status; /* as it is counted; STATUS_NOT_RUN while it is stale */
} FileInfo;

struct Node {
    TestId id;
    NodeKind kind;
    char *title; /* for a file, its path from the working directory */
    Node *parent;
    GPtrArray *children; /* Node, in source order; may be NULL. A test may have subtests */
    FileInfo *file;      /* NULL unless this is a file */
    guint line, column;  /* where it is declared in its file; 0 when unknown */
    Result result;       /* the last, kept while it is stale. Of a file, just duration_ms */
    guint run;           /* the run that gave result, or that last ended the file; 0 for none */
    GString *output; /* capped. A suite's is from its hooks, a file's from loading. May be NULL */
    Tally tally;     /* of this node and all beneath it */
    Activity activity;
    LeftOut left_out;
    Freshness freshness; /* of result */
    guint epoch;         /* its file's, when it was last declared */
    guint64 order;       /* grows with each result that comes; a group has that of its last */
};

/* One word for a node's row, from its result, its activity and all beneath it. */
typedef enum {
    STATE_NOT_RUN,
    STATE_QUEUED,
    STATE_RUNNING,
    STATE_PASSED,
    STATE_FAILED,
    STATE_SKIPPED,
    STATE_TODO,
    STATE_STALE,
    STATE_FLAKY,
} NodeState;

/* root is the project's, which ids are relative to; cwd is what titles are relative to. */
Tree *tree_new(const char *root, const char *cwd);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

const char *tree_cwd(const Tree *tree);

/* The path as the user would type it, as valid UTF-8. The caller frees it. */
char *tree_path_text(const Tree *tree, const char *path);

/* "src/cart.ts:41:5", from that folder. The caller frees it. */
char *tree_place_text(const Tree *tree, Place place);

/* A word for the shell that names a file, or what is declared at a node's line. The caller frees
 * it.
 */
char *tree_pattern_word(const Tree *tree, const Node *node);

Node *tree_root(const Tree *tree);

/* NULL when there is no such node. */
Node *tree_find(const Tree *tree, TestId id);

/* Grows whenever nodes come, go, move, hide or show, so that a view can keep its rows. */
guint64 tree_shape_version(const Tree *tree);

/* Every file's Node, by path. The caller frees the array. */
GPtrArray *tree_list_files(const Tree *tree);

/* Whether tests run in a random order. */
gboolean tree_is_shuffled(const Tree *tree);

/* A node's children as reports list them: as they ran if they are shuffled, and else as Mocha runs
 * them, tests before suites. The caller frees the array. */
GPtrArray *tree_list_as_run(const Tree *tree, const Node *parent);

guint node_child_count(const Node *node);
Node *node_child(const Node *node, guint index);

/* The file that holds node, or is it. NULL for the root and for packages. */
Node *node_file(const Node *node);

/* Whether node is ancestor or lies beneath it. */
gboolean node_is_within(const Node *node, const Node *ancestor);

/* FALSE for a test that is left out, and for a suite or file with nothing else in it. */
gboolean node_is_shown(const Node *node);

NodeState node_state(const Node *node);

/* The titles of node's suites, then its own. The caller frees the array, but not the titles. */
GPtrArray *node_titles(const Node *node);

/* Those titles joined, or the title of a file or package. The caller frees it. */
char *node_full_title(const Node *node, const char *separator);

/* Calls visit on node and all beneath it, parents first, passing over the children of a node for
 * which it returns FALSE. visit must not add or remove nodes. */
typedef gboolean (*NodeVisitor)(Node *node, gpointer data);
void node_walk(const Node *node, NodeVisitor visit, gpointer data);

/* Whether it is a step, or the failure of one. */
gboolean node_is_step(const Node *node);

/* Whether node has a result of its own: it is a test or an error. */
gboolean node_has_result(const Node *node);

/* What a test or an error adds to the tallies, without its subtests. */
Tally node_own_tally(const Node *node);

/* Where a failure, which may be NULL, is, or else where its node is declared. The file is borrowed.
 */
Place failure_place(const Failure *failure, const Node *node);
