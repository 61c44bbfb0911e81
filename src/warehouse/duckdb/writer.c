#include "warehouse/duckdb/writer.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/duckdb/api.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

struct DuckWriter {
    DuckApi api;
    DuckDatabase *database;
    DuckConnection *connection;
    char *path;
    char *folder; /* beside `path`, for the unfinished file and its log */
    char *draft;
};

struct DuckRows {
    const DuckApi *api;
    DuckAppender *appender;
    uint64_t columns;
    uint64_t column;
    GError *error;
};

static bool fail_exists(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT, "%s already exists, and sluice never overwrites a database",
                path);
}

DuckWriter *duck_writer_new(const char *path, GError **error)
{
    GStatBuf status;
    if (g_lstat(path, &status) == 0) {
        fail_exists(path, error);
        return NULL;
    }
    g_autoptr(DuckWriter) writer = g_new0(DuckWriter, 1);
    writer->path = g_strdup(path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *folder = g_build_filename(parent, ".sluice-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        fail_errno(error, "cannot create %s", path);
        return NULL;
    }
    writer->folder = g_steal_pointer(&folder);
    writer->draft = g_build_filename(writer->folder, "draft.duckdb", NULL);
    if (!duck_api_load(&writer->api, error))
        return NULL;
    writer->database = duck_api_open(&writer->api, writer->draft,
                                     WORDS("storage_compatibility_version", "v1.0.0"), error);
    if (!writer->database)
        return NULL;
    writer->api.connect(writer->database, &writer->connection);
    return g_steal_pointer(&writer);
}

static void close_draft(DuckWriter *writer)
{
    if (!writer->database)
        return;
    writer->api.disconnect(&writer->connection);
    writer->api.close(&writer->database);
}

bool duck_writer_finish(DuckWriter *writer, GError **error)
{
    if (!duck_writer_run(writer, "CHECKPOINT", error))
        return false;
    close_draft(writer);
    /* Some file systems have no links, and others no exclusive rename. */
    if (link(writer->draft, writer->path) == 0 ||
        renameat2(AT_FDCWD, writer->draft, AT_FDCWD, writer->path, RENAME_NOREPLACE) == 0)
        return true;
    return errno == EEXIST ? fail_exists(writer->path, error)
                           : fail_errno(error, "cannot create %s", writer->path);
}

void duck_writer_free(DuckWriter *writer)
{
    if (!writer)
        return;
    close_draft(writer);
    if (writer->folder) {
        g_autofree char *log = g_strconcat(writer->draft, ".wal", NULL);
        g_unlink(log);
        g_unlink(writer->draft);
        g_rmdir(writer->folder);
    }
    g_free(writer->draft);
    g_free(writer->folder);
    g_free(writer->path);
    g_free(writer);
}

bool duck_writer_run(DuckWriter *writer, const char *sql, GError **error)
{
    if (duck_api_run(&writer->api, writer->connection, sql, error))
        return true;
    g_prefix_error(error, "cannot write %s: ", writer->path);
    return false;
}

static void note(DuckRows *rows, DuckState state)
{
    if (state != DUCK_SUCCESS && !rows->error)
        fail(&rows->error, ERROR_FAILED, "cannot store rows: %s",
             rows->api->appender_error(rows->appender));
}

DuckRows *duck_rows_begin(DuckWriter *writer, const char *table, GError **error)
{
    DuckRows *rows = g_new0(DuckRows, 1);
    rows->api = &writer->api;
    note(rows, rows->api->appender_create(writer->connection, NULL, table, &rows->appender));
    if (rows->error) {
        duck_rows_end(rows, error);
        return NULL;
    }
    rows->columns = rows->api->appender_column_count(rows->appender);
    return rows;
}

bool duck_rows_end(DuckRows *rows, GError **error)
{
    if (!rows->error)
        note(rows, rows->api->appender_close(rows->appender));
    rows->api->appender_destroy(&rows->appender);
    bool stored = !rows->error;
    if (!stored)
        g_propagate_error(error, rows->error);
    g_free(rows);
    return stored;
}

static void advance(DuckRows *rows, DuckState state)
{
    note(rows, state);
    if (++rows->column == rows->columns) {
        rows->column = 0;
        note(rows, rows->api->appender_end_row(rows->appender));
    }
}

void duck_rows_null(DuckRows *rows)
{
    advance(rows, rows->api->append_null(rows->appender));
}

void duck_rows_integer(DuckRows *rows, int64_t value)
{
    advance(rows, rows->api->append_int64(rows->appender, value));
}

void duck_rows_cents(DuckRows *rows, int64_t cents)
{
    advance(rows, rows->api->append_double(rows->appender, (double)cents / 100));
}

void duck_rows_text(DuckRows *rows, const char *text)
{
    advance(rows, rows->api->append_varchar(rows->appender, text));
}

void duck_rows_date(DuckRows *rows, int32_t days_since_1970)
{
    advance(rows, rows->api->append_date(rows->appender, days_since_1970));
}
