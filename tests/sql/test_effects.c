/* What the reader says that each script of tests/cases/effects.jsonl does. */
#include "base/json.h"
#include "sql/reader.h"
#include "support/case_file.h"

#include <stdio.h>

static void describe(GString *out, const SqlEffect *effect)
{
    static const char *const kinds[] = {"unreadable", "query",  "inspect", "session",
                                        "write",      "change", "destroy", "dynamic"};
    static const char *const filters[] = {":absent", ":always", ":selective"};
    g_autofree char *target = sql_name_join(&effect->target);
    g_string_append_printf(
        out, "%s%s%s%s%s%s%s", out->len ? " " : "", kinds[effect->kind],
        effect->kind == SQL_CHANGE ? filters[effect->filter] : "", *target ? ":" : "", target,
        effect->creates_temporary ? ":temporary" : "", effect->switches_target ? ":switch" : "");
}

static char *effects_of(const char *sql, const char *dialect_name)
{
    SqlDialect dialect = 0;
    while (strcmp(sql_dialect_name(dialect), dialect_name) != 0)
        dialect++;
    GString *out = g_string_new(NULL);
    g_autoptr(SqlReader) reader = sql_reader_new(sql, strlen(sql), dialect);
    for (SqlStatement *statement; (statement = sql_reader_next(reader));
         sql_statement_free(statement)) {
        for (guint i = 0; i < statement->effects->len; i++)
            describe(out, &g_array_index(statement->effects, SqlEffect, i));
    }
    return g_string_free(out, FALSE);
}

static void test_cases(void)
{
    g_autoptr(json_t) cases = read_case_file("effects.jsonl");
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (cases, index, row) {
        g_autofree char *found = effects_of(json_text_at(row, "sql"), json_text_at(row, "dialect"));
        if (strcmp(found, json_text_at(row, "effects")) != 0) {
            fprintf(stderr, "%s\n  gave %s\n", json_text_at(row, "sql"), found);
            g_test_fail();
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sql/effects", test_cases);
    return g_test_run();
}
