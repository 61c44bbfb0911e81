/* Estimated rows processed, from DuckDB's plan. */
#pragma once

#include "warehouse/duckdb/session.h"

/* `sql` is the job's statement. Needs a transaction. */
bool duck_estimate(DuckSession *session, const char *sql, double *rows, GError **error);
