/* Which calls are DuckDB's own. A stored macro can read any table, and can take the name of a
 * built-in, of an operator, or of what a built-in macro or a piece of syntax calls in its turn. */
#pragma once

#include "warehouse/duckdb/session.h"

/* Fills `standings` for the statement's calls. Needs a transaction. */
bool duck_resolve_calls(DuckSession *session, const SqlStatement *statement,
                        FunctionStanding *standings, GError **error);

/* Adds a call for each stored function that the engine may call unasked. It follows
 * duck_resolve_calls in the same job. */
void duck_add_implied_calls(const DuckSession *session, SqlStatement *statement);
