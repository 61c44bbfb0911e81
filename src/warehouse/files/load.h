/* Makes a data file a table of a session. */
#pragma once

#include "warehouse/duckdb/session.h"
#include "warehouse/files/folder.h"

/* A private folder for converted copies. It exists only once one is needed. */
typedef struct {
    char *path;
    GPtrArray *entries; /* their paths; NULL until the folder is made */
} Scratch;

void scratch_init(Scratch *scratch);

/* Removes the folder. */
void scratch_clear(Scratch *scratch);

/* Needs a session that is in no transaction. The error names the file. */
bool data_file_load(DataFile *file, DuckSession *session, Scratch *scratch,
                    const FileOptions *options, GError **error);
