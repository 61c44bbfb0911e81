/* The SQL reader and the guards. The first byte picks the dialect. */
#include "guard/cost.h"
#include "guard/read.h"
#include "sql/reader.h"
#include "target.h"

static void assert_within(Span span, size_t length)
{
    g_assert_cmpuint(span.offset + span.length, <=, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    SqlDialect dialect = data[0] % (SQL_CLICKHOUSE + 1);
    const char *text = (const char *)data + 1;
    size_t length = size - 1;

    bool only_queries = true;
    size_t count = 0;
    g_autoptr(SqlReader) reader = sql_reader_new(text, length, dialect);
    for (SqlStatement *next; (next = sql_reader_next(reader)); count++) {
        g_autoptr(SqlStatement) statement = next;
        assert_within(statement->span, length);
        assert_within(statement->problem_span, length);
        assert_within(guard_estimate_cost(statement, NULL).join, length);
        for (guint i = 0; i < statement->effects->len; i++)
            assert_within(g_array_index(statement->effects, SqlEffect, i).span, length);
        only_queries &= statement->effects->len == 0 && !statement->problem;
    }

    g_autoptr(GString) json = g_string_new(NULL);
    GuardPolicy policy = {.tables = (char *[]){"orders", "analytics.*", "\"A.b\"", NULL}};
    g_auto(Verdict) verdict = guard_check_to_json(json, text, length, dialect, &policy);
    if (verdict_passed(&verdict))
        g_assert_true(count == 1 && only_queries);
    g_autoptr(json_t) parsed = json_loadb(json->str, json->len, 0, NULL);
    g_assert_nonnull(parsed);
    return 0;
}
