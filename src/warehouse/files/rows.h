/* The rows of a CSV file as DuckDB's reader splits them, each with its line number. */
#pragma once

#include "warehouse/duckdb/stream.h"
#include "warehouse/files/cells.h"
#include "warehouse/files/text.h"

/* From the fastest way to read a file to the most forgiving. */
typedef enum {
    CSV_REGULAR,
    CSV_RAGGED,      /* rows may be short, which takes a reader of one thread */
    CSV_BACKSLASHED, /* and a quote inside quotes is \" */
    CSV_PROBING,     /* and may be malformed; only for guessing the layout */
} CsvStyle;

typedef struct {
    const char *path; /* what DuckDB reads */
    const FileText *text;
    char separator;
    CsvStyle style;
    size_t skipped_lines; /* of a title, which was cut from the file and the text */
    bool skips_header;
    size_t width;
} CsvSource;

/* Appends a call of read_csv with the text columns c0, c1 and so on. */
void csv_append_reader(GString *sql, const CsvSource *source);

const char *csv_line_start(const FileText *text, size_t lines_before);

typedef struct {
    Piece *cells;  /* as many as the source is wide; those that the row lacks are empty */
    size_t length; /* how many it has */
    size_t line;   /* where it begins, from 1 */
} CsvRow;

/* Returns whether to go on; it may set `error`. The row lasts only for the call. */
typedef bool (*CsvVisitor)(const CsvRow *row, void *data, GError **error);

/* What DuckDB's reader cannot split is ERROR_QUERY. */
bool csv_visit_rows(DuckSession *session, const CsvSource *source, CsvVisitor visit, void *data,
                    GError **error);

/* A row that outlasts the call, in one block for g_free. */
CsvRow *csv_row_copy(const CsvRow *row, size_t width);
