/* The demo warehouse: a believable shop, with the same rows for the same seed on any machine. */
#pragma once

#include "base/cancel.h"

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t seed;
    uint64_t scale; /* customers, orders and their items grow in step with it */
} SeedOptions;

#define SEED_DEFAULTS ((SeedOptions){.seed = 42, .scale = 1})

/* Writes a new DuckDB file, whole or not at all. It never replaces one that exists. */
bool seed_write(const char *path, SeedOptions options, const Cancel *cancel, GError **error);

/* The path of the default warehouse in the user's cache folder, written on first use. The caller
 * frees it. */
char *seed_cached_path(GError **error);
