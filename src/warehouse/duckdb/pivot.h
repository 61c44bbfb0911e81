/* A PIVOT with no list of values runs a query while it is bound, and DuckDB cannot serialise it. */
#pragma once

/* The text with each `PIVOT t ON a USING b` respelt as `FROM t SELECT a , b`, which names the same
 * tables and functions. NULL if there is no such PIVOT. The caller frees it. */
char *duck_pivots_as_selects(const char *text);
