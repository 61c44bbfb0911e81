/* The jobs of sluice.yaml, by name. */
#pragma once

#include "policy/policy.h"

/* The job, which `policy` owns. The error names the nearest job, or says how to declare one. */
const Job *job_find(const Policy *policy, const char *name, GError **error);
