/* The rows of the demo shop. None is kept in memory, whatever the scale. */
#pragma once

#include "demo/seed.h"
#include "warehouse/duckdb/writer.h"

/* Raise it when the rows or the schema change, so that a cached warehouse is written again. */
enum { SHOP_VERSION = 2 };

/* Fills the four tables, each after those that it refers to. */
bool shop_fill(DuckWriter *writer, SeedOptions options, const Cancel *cancel, GError **error);
