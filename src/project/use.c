#include "project/use.h"

gboolean config_names_tests(const Config *config)
{
    return *config->patterns || *config->grep || *config->fgrep || *config->scope || config->plan;
}

gboolean config_selects(const Config *config)
{
    return config_names_tests(config) || config->changed || *config->related || config->failed ||
           config->shard.total > 0 || config->runner;
}
