/* Creates a new DuckDB file that any DuckDB from 1.0 opens. No guarded query comes this way. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct DuckWriter DuckWriter;

/* Never overwrites. The file appears at `path`, whole, only in duck_writer_finish. */
DuckWriter *duck_writer_new(const char *path, GError **error);
bool duck_writer_finish(DuckWriter *writer, GError **error);

/* Without a finish, this leaves no file behind. */
void duck_writer_free(DuckWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DuckWriter, duck_writer_free)

/* Runs any statements. */
bool duck_writer_run(DuckWriter *writer, const char *sql, GError **error);

/* Rows on their way into a table. Several may be open at once. */
typedef struct DuckRows DuckRows;

DuckRows *duck_rows_begin(DuckWriter *writer, const char *table, GError **error);

/* Stores the rows and frees `rows`; it reports the first value that failed. */
bool duck_rows_end(DuckRows *rows, GError **error);

/* A value for each column in order, cast to the column's type. The last one completes the row. */
void duck_rows_null(DuckRows *rows);
void duck_rows_integer(DuckRows *rows, int64_t value);
void duck_rows_cents(DuckRows *rows, int64_t cents); /* for DECIMAL(p, 2), of up to 15 digits */
void duck_rows_text(DuckRows *rows, const char *text);
void duck_rows_date(DuckRows *rows, int32_t days_since_1970);
