/* The kinds of data file, told by their names. */
#pragma once

#include <stddef.h>

typedef enum {
    FORMAT_NONE,
    FORMAT_TXT, /* read as CSV, but only if named itself: in a folder it is more likely prose */
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_PARQUET,
    FORMAT_JSON,
} DataFormat;

#define DATA_FILE_ENDINGS ".csv, .tsv, .parquet, .json, .jsonl or .ndjson"

/* `ending_length`, unless NULL, gets the length of what follows the stem. */
DataFormat data_format_of(const char *path, size_t *ending_length);
