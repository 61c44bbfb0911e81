/* Finds a CSV file's separator and its header, below any title. */
#pragma once

#include "warehouse/files/rows.h"

/* Given `path`, `text` and the `separator` that its name suggests, this completes
 * `source` so that its first row is the table's first: the header, or data if there is none.
 * It returns the columns' names, with "" for one that has none; all are "" without a header. */
GStrv csv_find_layout(DuckSession *session, CsvSource *source, GError **error);
