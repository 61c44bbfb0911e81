/* Running a query on DuckDB and reading its rows as they come. */
#pragma once

#include "warehouse/duckdb/session.h"

/* Declare one with g_auto(DuckStream), zeroed. */
typedef struct {
    DuckSession *session;
    DuckPrepared *prepared;
    DuckResult result;
    DuckChunk *chunk;
} DuckStream;

/* Binds `sql`, and fails unless the engine takes it for one query. */
bool duck_stream_prepare(DuckStream *stream, DuckSession *session, const char *sql,
                         DuckQueryForm form, GError **error);
bool duck_stream_start(DuckStream *stream, GError **error);

/* Moves to the next chunk, and returns its rows: 0 at the end, and after an error. */
uint64_t duck_stream_next(DuckStream *stream, GError **error);

void duck_stream_clear(DuckStream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DuckStream, duck_stream_clear)

/* Adds the columns and rows of one query, with no semicolon, until `result` is full. */
bool duck_fetch(DuckSession *session, const char *sql, DuckQueryForm form, ResultSet *result,
                GError **error);

/* All the rows of a query of our own. The caller frees them. */
ResultSet *duck_select(DuckSession *session, const char *sql, GError **error);

/* The same, with `text` as a string literal in place of the %s in `format`. */
ResultSet *duck_select_with(DuckSession *session, const char *format, const char *text,
                            GError **error);
