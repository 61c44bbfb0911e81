/* SQLite's values into a ResultSet. */
#include "warehouse/common/catalog.h"
#include "warehouse/common/values.h"
#include "warehouse/sqlite/connection.h"

enum {
    HOLDS_INTEGER = 1 << SQLITE_INTEGER,
    HOLDS_REAL = 1 << SQLITE_FLOAT,
    HOLDS_TEXT = 1 << SQLITE_TEXT,
    HOLDS_BLOB = 1 << SQLITE_BLOB,
};

/* Returns the HOLDS_ bit of the value, or 0 for NULL. */
static unsigned add_value(const Libsqlite *lib, sqlite3_value *value, ResultSet *result)
{
    const void *bytes = NULL;
    switch (lib->sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        result_add_integer(result, lib->sqlite3_value_int64(value));
        return HOLDS_INTEGER;
    case SQLITE_FLOAT:
        result_add_double(result, lib->sqlite3_value_double(value));
        return HOLDS_REAL;
    case SQLITE_TEXT:
        bytes = lib->sqlite3_value_text(value);
        result_add_cell(result, CELL_TEXT, bytes, lib->sqlite3_value_bytes(value));
        return HOLDS_TEXT;
    case SQLITE_BLOB:
        bytes = lib->sqlite3_value_blob(value);
        result_add_hex(result, "X'", bytes, lib->sqlite3_value_bytes(value), "'");
        return HOLDS_BLOB;
    default:
        result_end_cell(result, CELL_NULL);
        return 0;
    }
}

/* A declared type binds nothing in SQLite, and an expression has none, so the values decide. */
static void settle_type(ResultColumn *column, unsigned holds)
{
    ColumnKind declared = column->kind;
    bool is_temporal =
        declared == COLUMN_DATE || declared == COLUMN_TIMESTAMP || declared == COLUMN_TIME;
    const char *type = "ANY";
    switch (holds) {
    case 0:
        break;
    case HOLDS_INTEGER:
        type = "INTEGER";
        column->kind = column_is_numeric(declared) ? declared : COLUMN_INTEGER;
        break;
    case HOLDS_REAL:
    case HOLDS_REAL | HOLDS_INTEGER:
        type = "REAL";
        column->kind = declared == COLUMN_DECIMAL ? declared : COLUMN_FLOAT;
        break;
    case HOLDS_TEXT:
        type = "TEXT";
        column->kind = is_temporal ? declared : COLUMN_TEXT;
        break;
    case HOLDS_BLOB:
        type = "BLOB";
        column->kind = COLUMN_BINARY;
        break;
    default:
        column->kind = COLUMN_OTHER;
    }
    if (!*column->type)
        column->type = type;
}

bool sqlite_stream(Sqlite *sqlite, sqlite3_stmt *statement, ResultSet *result, GError **error)
{
    const Libsqlite *lib = &sqlite->lib;
    int status = lib->sqlite3_step(statement);
    int count = lib->sqlite3_column_count(statement);
    for (int i = 0; i < count; i++) {
        const char *type = lib->sqlite3_column_decltype(statement, i);
        type = type ? type : "";
        result_add_column(result, lib->sqlite3_column_name(statement, i), type,
                          column_kind_of(type));
    }

    g_autofree unsigned *holds = g_new0(unsigned, count);
    for (; status == SQLITE_ROW && result_begin_row(result); status = lib->sqlite3_step(statement))
        for (int i = 0; i < count; i++)
            holds[i] |= add_value(lib, lib->sqlite3_column_value(statement, i), result);
    for (int i = 0; i < count; i++)
        settle_type(&result->columns[i], holds[i]);
    return status == SQLITE_ROW || status == SQLITE_DONE || sqlite_fail(sqlite, error);
}

ResultSet *sqlite_select(Sqlite *sqlite, const char *sql, const char *parameter, GError **error)
{
    g_autoptr(ResultSet) rows = catalog_rows_new();
    sqlite->reading_catalog = true;
    sqlite3_stmt *statement = sqlite_compile(sqlite, sql, NULL, error);
    if (statement && parameter)
        sqlite->lib.sqlite3_bind_text(statement, 1, parameter, -1, SQLITE_STATIC);
    bool whole = statement && sqlite_stream(sqlite, statement, rows, error);
    sqlite->lib.sqlite3_finalize(statement);
    sqlite->reading_catalog = false;
    return whole ? g_steal_pointer(&rows) : NULL;
}
