/* DuckDB behind the driver interface. A connection is a DuckSession. */
#pragma once

#include "warehouse/driver.h"

/* For a connection from duck_adopt. It has no `open`, so that connection is kept to the end. */
extern const Driver adopted_duckdb_driver;

void *duck_adopt(void *library, void *connection, GError **error);
