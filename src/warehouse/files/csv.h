/* A CSV or TSV file, as people save them, as a typed query. */
#pragma once

#include "warehouse/files/rows.h"
#include "warehouse/files/scratch.h"

/* Appends a SELECT of the file's table, and counts its rows. `source` has its path, its text and
 * its likely separator.
 */
bool csv_append_select(GString *sql, DuckSession *session, Scratch *scratch, CsvSource source,
                       FileOptions options, size_t *rows, GError **error);
