#include "warehouse/mysql/rows.h"

#include "warehouse/common/values.h"

enum { BINARY_CHARSET = 63 };

/* Strings and blobs share their type codes, and differ by character set. */
static const struct {
    enum enum_field_types code;
    char name[sizeof "mediumint"];
    char binary_name[sizeof "varbinary"];
} types[] = {
    {MYSQL_TYPE_TINY, "tinyint", ""},
    {MYSQL_TYPE_SHORT, "smallint", ""},
    {MYSQL_TYPE_INT24, "mediumint", ""},
    {MYSQL_TYPE_LONG, "int", ""},
    {MYSQL_TYPE_LONGLONG, "bigint", ""},
    {MYSQL_TYPE_NEWDECIMAL, "decimal", ""},
    {MYSQL_TYPE_FLOAT, "float", ""},
    {MYSQL_TYPE_DOUBLE, "double", ""},
    {MYSQL_TYPE_DATE, "date", ""},
    {MYSQL_TYPE_DATETIME, "datetime", ""},
    {MYSQL_TYPE_TIMESTAMP, "timestamp", ""},
    {MYSQL_TYPE_TIME, "time", ""},
    {MYSQL_TYPE_YEAR, "year", ""},
    {MYSQL_TYPE_JSON, "json", ""},
    {MYSQL_TYPE_NULL, "null", ""},
    {MYSQL_TYPE_BIT, "bit", "bit"},
    {MYSQL_TYPE_GEOMETRY, "geometry", "geometry"},
    {MYSQL_TYPE_STRING, "char", "binary"},
    {MYSQL_TYPE_VAR_STRING, "varchar", "varbinary"},
};

static void add_column(const MYSQL_FIELD *field, ResultSet *result)
{
    bool is_bytes = field->charsetnr == BINARY_CHARSET;
    const char *type = is_bytes ? "blob" : "text";
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].code == field->type) {
            is_bytes = is_bytes && *types[i].binary_name;
            type = is_bytes ? types[i].binary_name : types[i].name;
        }
    }
    if (field->flags & (ENUM_FLAG | SET_FLAG))
        type = field->flags & ENUM_FLAG ? "enum" : "set";
    result_add_column(result, field->name, type, is_bytes ? COLUMN_BINARY : column_kind_of(type));
}

void maria_add_columns(const MYSQL_FIELD *fields, unsigned count, ResultSet *result)
{
    for (unsigned i = 0; i < count; i++)
        add_column(&fields[i], result);
}

void maria_add_row(MYSQL_ROW row, const unsigned long *lengths, ResultSet *result)
{
    for (size_t i = 0; i < result->column_count; i++) {
        ColumnKind kind = result->columns[i].kind;
        if (!row[i])
            result_end_cell(result, CELL_NULL);
        else if (column_is_numeric(kind))
            result_add_number(result, row[i], lengths[i]);
        else if (kind == COLUMN_BINARY)
            result_add_hex(result, "0x", row[i], lengths[i], "");
        else
            result_add_cell(result, CELL_TEXT, row[i], lengths[i]);
    }
}
