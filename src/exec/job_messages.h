/* Turns what a runner says about a job into calls of its hooks. */
#pragma once

#include "exec/job.h"

void job_receive(Job *job, const cJSON *message);

/* Call it when the graph has compiled something, for which the job may be waiting. */
void job_resume_import(Job *job);
