/* DuckDB's own reading of a statement, as the facts that the guard judges. */
#pragma once

#include "warehouse/duckdb/session.h"

/* The caller frees the facts. `form` says whether the text holds a PIVOT with no IN. */
SqlStatement *duck_read(DuckSession *session, const char *text, DuckQueryForm *form,
                        GError **error);
