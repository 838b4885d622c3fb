#include "project/refusal.h"

#include <string.h>

#include "config/values.h"
#include "project/merge_settings.h"
#include "project/shell.h"

static char *refuse(const Manifest *manifest, const char *problem, const char *advice)
{
    const cJSON *script = json_get(json_get(manifest->json, "scripts"), "test");
    g_autofree char *origin = value_origin(manifest->path, script);
    return g_strdup_printf("%s: perch cannot tell %s in the test script: %s\n%s", origin, problem,
                           script->valuestring, advice);
}

char *refusal_for(const Config *config, const Manifest *manifest, const RunnerCall *call,
                  Doubts doubts)
{
    gboolean env_is_settled = config_origin(config, "env") || launching_script();
    if (call->obstacle && !env_is_settled) {
        g_autofree char *problem = g_strdup_printf("what `%s` sets up", call->obstacle);
        return refuse(manifest, problem,
                      "Put the variables that the tests need in .perchrc as "
                      "\"env\": {\"NAME\": \"value\"}, or \"env\": {} if there are none.");
    }
    if (doubts.global_setup && !config->global_setup)
        return refuse(manifest, "what --test-global-setup sets up",
                      "Name that file in .perchrc, as in \"globalSetup\": \"./setup.js\".");
    if (doubts.files && config->spec->len == 0)
        return refuse(manifest, "which files are named",
                      "Name them in .perchrc, as in \"spec\": [\"test/**/*.test.js\"].");
    if (doubts.values && !env_is_settled)
        return refuse(manifest, "the value of a flag",
                      "Give that setting in .perchrc, and \"env\": {} to confirm it.");
    return NULL;
}

gboolean refusal_drop_unknown(GStrv words)
{
    char **kept = words;
    for (; *words; words++) {
        if (strchr(*words, SHELL_UNKNOWN))
            g_free(*words);
        else
            *kept++ = *words;
    }
    *kept = NULL;
    return kept != words;
}
