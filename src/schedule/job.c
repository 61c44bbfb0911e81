#include "schedule/job.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

const Job *job_find(const Policy *policy, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; policy->jobs && i < policy->jobs->len; i++) {
        const Job *job = policy->jobs->pdata[i];
        if (strcmp(job->name, name) == 0)
            return job;
        g_ptr_array_add(names, job->name);
    }
    const char *nearest = text_nearest(name, (const char *const *)names->pdata);
    if (nearest)
        fail(error, ERROR_INPUT, "unknown job \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        fail(error, ERROR_INPUT, "unknown job \"%s\"; declare it under jobs: in %s", name,
             policy->path ? policy->path : POLICY_FILE);
    return NULL;
}
