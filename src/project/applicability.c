#include "project/applicability.h"

/* An option that is not here applies to every runner. */
static const struct {
    const char *key;
    RunnerTrait needs;
} limits[] = {
    {"require", RUNNER_USES_EMIT}, {"file", RUNNER_IS_OWN},           {"ui", RUNNER_IS_OWN},
    {"retries", RUNNER_RETRIES},   {"repeat", RUNNER_IS_OWN},         {"trace", RUNNER_IS_OWN},
    {"isolation", RUNNER_IS_OWN},  {"runnerArgs", RUNNER_TAKES_ARGS},
};

gboolean option_applies_to(const char *key, Tool tool)
{
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (g_str_equal(limits[i].key, key))
            return tool_has(tool, limits[i].needs);
    }
    return TRUE;
}

void warn_of_inapplicable(const Config *config, Tool tool, Diagnostics *diagnostics)
{
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        const char *origin = config_origin(config, limits[i].key);
        if (origin && !option_applies_to(limits[i].key, tool))
            diagnostics_warn(diagnostics, "%s: \"%s\" does not apply to the files of the %s runner",
                             origin, limits[i].key, tool_runner(tool)->name);
    }
}
