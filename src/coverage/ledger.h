/* What each test file has covered of each source file, so that one of them can run again alone.
 * Counts hold for one version of a source, which is a hash of its bytes. No I/O. */
#pragma once

#include "base/hash.h"
#include "event/file_coverage.h"
#include "event/result.h"

typedef struct Ledger Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Adds a `coverage` message to the draft of a test file's run. */
void ledger_note(Ledger *ledger, TestId test_file, const cJSON *message, Hash version);

/* Makes the draft count. Unless it replaces, what the test file covered before still holds. */
void ledger_commit(Ledger *ledger, TestId test_file, gboolean replaces);
void ledger_discard(Ledger *ledger, TestId test_file);

/* Drops all that a test file has covered. */
void ledger_forget(Ledger *ledger, TestId test_file);

/* The sum over the test files, or NULL if none has loaded that version. Borrowed until the next
 * call that changes the ledger or names the same path. */
const FileCoverage *ledger_sum(Ledger *ledger, const char *path, Hash version);
