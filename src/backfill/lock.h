/* One backfill of a job at a time. The kernel holds the lock, so it ends with its process. */
#pragma once

#include "policy/verdict.h"

typedef enum { LOCK_LOOK, LOCK_TAKE } LockUse;

/* Sets `verdict`, and returns a descriptor for the caller to close, which frees the lock; or -1. */
int lock_job(const char *job, LockUse use, Verdict *verdict, GError **error);
