#include "evals/reading.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "warehouse/warehouse.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

GString *reading_text(const char *path, GError **error)
{
    g_autoptr(GString) text = files_read(path, SUITE_MAX_FILE_BYTES, error);
    if (!text)
        return NULL;
    const char *end = NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end)) {
        fail(error, ERROR_INPUT, "%s:%zu: this is not UTF-8 text; save the file as UTF-8", path,
             text_position(text->str, (size_t)(end - text->str)).line);
        return NULL;
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_steal_pointer(&text);
}

json_t *reading_parse_json(const GString *text, const char *path, GError **error)
{
    /* A saved run holds rows, with any character and integers of any length. */
    json_error_t problem;
    json_t *value =
        json_loadb(text->str, text->len, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
    if (!value)
        fail(error, ERROR_INPUT, "%s:%d: this is not JSON: %s", path, problem.line, problem.text);
    return value;
}

json_t *reading_json(const char *path, GError **error)
{
    g_autoptr(GString) text = reading_text(path, error);
    return text ? reading_parse_json(text, path, error) : NULL;
}

ResultSet *reading_csv(const char *path, GError **error)
{
    g_autoptr(Policy) policy = policy_new();
    policy->guard.caps.max_rows = policy->guard.caps.max_bytes = SUITE_MAX_FILE_BYTES;
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    WarehouseOptions options = {.sources = WORDS(file), .policy = &policy->guard};
    g_autoptr(Warehouse) warehouse = warehouse_open(&options, error);
    g_autoptr(Schema) schema = warehouse ? warehouse_schema(warehouse, NULL, error) : NULL;
    if (!schema)
        return NULL;
    if (schema->tables->len != 1) {
        fail(error, ERROR_INPUT, "%s is not one CSV file", path);
        return NULL;
    }
    const SchemaTable *table = schema->tables->pdata[0];
    g_autofree char *sql = g_strconcat("SELECT * FROM ", table->sql_name, NULL);
    g_autoptr(ResultSet) rows = warehouse_query(warehouse, &(QueryRequest){.sql = sql}, error);
    if (rows && rows->truncated) {
        fail(error, ERROR_INPUT, "%s is larger than the limit of %d MiB", path,
             SUITE_MAX_FILE_BYTES >> 20);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

char *reading_csv_field(const ResultSet *rows, size_t row, const char *name)
{
    for (size_t column = 0; column < rows->column_count; column++) {
        Cell cell = result_cell(rows, row, column);
        if (cell.length > 0 && g_ascii_strcasecmp(rows->columns[column].name, name) == 0)
            return g_strstrip(g_strdup(cell.text));
    }
    return NULL;
}
