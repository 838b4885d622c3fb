/* Puts first the files that are likeliest to notice a change, gives them a head start, and says
 * what can be said before the rest have run. */
#pragma once

#include "event/publisher.h"
#include "impact/impact.h"
#include "loop/files.h"

typedef struct Forecast Forecast;

Forecast *forecast_new(const Tree *tree, Files *files, Impact *impact, Publisher *publisher);
void forecast_free(Forecast *forecast);

TestKey tracked_file_key(const TrackedFile *file);

/* `cart.test.ts` and `cart_spec.js` are named after `cart.ts`. */
gboolean is_named_after(const char *test, const char *source);

/* A change to path, which may be NULL, has outdated the file. */
void forecast_note(Forecast *forecast, TrackedFile *file, const char *path);

/* Orders the files that have been noted since the last call. */
void forecast_settle(Forecast *forecast);

/* Both of those, for the files that --changed or --related has chosen by these paths. */
void forecast_take_start(Forecast *forecast, char *const *paths);

/* A run has begun. Says so if no test runs what was edited. */
void forecast_announce(Forecast *forecast);

/* A run is over, or the user has asked for another. */
void forecast_end(Forecast *forecast);

/* Whether the file comes behind likelier ones. */
gboolean forecast_is_behind(const Forecast *forecast, const TrackedFile *file);

/* For how many more milliseconds the likely files that are running should have the cores. */
guint forecast_head_start_ms(const Forecast *forecast);

/* How many files run the edited code, if they have all passed while others are unfinished. */
guint forecast_early_passes(const Forecast *forecast);

/* The TestId of the files that run the function at "FILE:LINE", or NULL with the reason. */
GArray *forecast_list_callers(Forecast *forecast, const char *place, GError **error);
