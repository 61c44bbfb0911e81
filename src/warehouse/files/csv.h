/* A CSV or TSV file, as people save them, as a typed query. */
#pragma once

#include "warehouse/files/rows.h"

/* Appends a SELECT of the file's table. `source` has its path, its text and its likely separator.
 */
bool csv_append_select(GString *sql, DuckSession *session, CsvSource source, FileOptions options,
                       GError **error);
