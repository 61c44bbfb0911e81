/* Makes a data file a table of a session. */
#pragma once

#include "warehouse/duckdb/session.h"
#include "warehouse/files/folder.h"
#include "warehouse/files/scratch.h"

/* Needs a session that is in no transaction. The error names the file. */
bool data_file_load(DataFile *file, DuckSession *session, Scratch *scratch,
                    const FileOptions *options, GError **error);
