/* Finds a CSV file's separator and its header, below any title. */
#pragma once

#include "warehouse/files/rows.h"

/* Given `path`, `text` and the `separator` that its name suggests, this completes `source`. The
 * `skipped_lines`, which the caller cuts off, end at the header, or at data if there is none. It
 * returns the columns' names, with "" for one that has none; all are "" without a header. */
GStrv csv_find_layout(DuckSession *session, CsvSource *source, GError **error);
