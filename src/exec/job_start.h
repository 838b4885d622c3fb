/* Makes a job, and sends it off. */
#pragma once

#include "exec/job.h"
#include "exec/pool.h"

/* No hook is called before it returns. The program must outlive the job. */
Job *job_start(Pool *pool, const JobSpec *spec, const JobHooks *hooks, gpointer data);
