/* A request to stop work, which a signal handler or another thread may make. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_bool requested;
} Cancel;

/* Work that waits looks at its Cancel at least this often, so that Ctrl-C feels immediate. */
enum { CANCEL_POLL_MS = 50 };

/* A NULL Cancel is never requested. */
static inline bool cancel_requested(const Cancel *cancel)
{
    return cancel && atomic_load_explicit(&cancel->requested, memory_order_relaxed);
}
