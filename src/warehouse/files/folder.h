/* The data files that sources name, each a table named by its stem. */
#pragma once

#include "warehouse/files/formats.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *table;
    char *path;      /* as given, for messages */
    char *real_path; /* absolute, with no links */
    DataFormat format;
    const char *rival; /* the path of another file with the same stem, or NULL */
    bool loaded;
} DataFile;

/* The caller frees the array of DataFile, which is in order of name within each folder. */
GPtrArray *data_files_list(const char *const *sources, GError **error);
