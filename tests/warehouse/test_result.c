/* The caps of a result set, the spelling of its numbers, and the name of a database. */
#include "base/text.h"
#include "warehouse/warehouse.h"

static ResultSet *fill(Caps caps, size_t rows)
{
    ResultSet *result = result_new("", caps);
    result_add_column(result, "a", "TEXT", COLUMN_TEXT);
    result_add_column(result, "b", "INT", COLUMN_INTEGER);
    for (size_t row = 0; row < rows && result_begin_row(result); row++) {
        g_string_append(result->arena, "abcd");
        result_end_cell(result, CELL_TEXT);
        result_add_integer(result, -100 - (int64_t)row);
    }
    return result;
}

static void test_caps(void)
{
    enum { ROW_BYTES = sizeof "abcd" + sizeof "-100" };
    static const struct {
        Caps caps;
        size_t rows;
        Truncation truncated;
    } cases[] = {
        {{.max_rows = 3, .max_bytes = 3 * ROW_BYTES}, 3, TRUNCATED_NO},
        {{.max_rows = 2, .max_bytes = 3 * ROW_BYTES}, 2, TRUNCATED_BY_ROWS},
        {{.max_rows = 3, .max_bytes = 3 * ROW_BYTES - 1}, 2, TRUNCATED_BY_BYTES},
        {{.max_rows = 3, .max_bytes = ROW_BYTES + 1}, 1, TRUNCATED_BY_BYTES},
        {{.max_rows = 3, .max_bytes = 1}, 0, TRUNCATED_BY_BYTES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ResultSet) result = fill(cases[i].caps, 3);
        g_assert_cmpuint(result->row_count, ==, cases[i].rows);
        g_assert_cmpint(result->truncated, ==, cases[i].truncated);
        g_assert_cmpuint(result->arena->len, ==, cases[i].rows * ROW_BYTES);
        for (size_t row = 0; row < result->row_count; row++)
            g_assert_cmpint(g_ascii_strtoll(result_text(result, row, 1), NULL, 10), ==,
                            -100 - (int64_t)row);
    }
}

static void test_numbers(void)
{
    static const struct {
        const char *printed;
        const char *spelt;
        CellKind kind;
    } cases[] = {
        {"-12.50e+3", "-12.50e+3", CELL_NUMBER},
        {"-.5", "-0.5", CELL_NUMBER},
        {"+007.", "7", CELL_NUMBER},
        {"000", "0", CELL_NUMBER},
        {"5.E3", "5E3", CELL_NUMBER},
        {"-inf", "-Infinity", CELL_NOT_FINITE},
        {"NaN", "NaN", CELL_NOT_FINITE},
        {"1e", "1e", CELL_TEXT},
        {".", ".", CELL_TEXT},
        {"", "", CELL_TEXT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ResultSet) result = result_new("", CAPS_NONE);
        result_add_column(result, "n", "NUMERIC", COLUMN_DECIMAL);
        result_begin_row(result);
        result_add_number(result, cases[i].printed, strlen(cases[i].printed));
        g_assert_cmpstr(result_cell(result, 0, 0).text, ==, cases[i].spelt);
        g_assert_cmpint(result_cell(result, 0, 0).kind, ==, cases[i].kind);
    }
}

static void test_names_hold_no_password(void)
{
    static const char *const cases[][2] = {
        {"ada:%s@host:5432/shop", "ada@host:5432/shop"},
        {"ada:a@%s/#@host/shop", "ada@host/shop"},
        {"ada:?%s@host/shop", "ada"},
        {"host/shop?password=%s", "host/shop"},
        {"host/shop?password=a@%s", "host/shop"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rest = g_strdup_printf(cases[i][0], "hush");
        g_autofree char *url = g_strconcat("postgres://", rest, NULL);
        g_autofree char *name = warehouse_sources_name(WORDS(url));
        g_assert_cmpstr(name + strlen("postgres://"), ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/result/caps", test_caps);
    g_test_add_func("/result/numbers", test_numbers);
    g_test_add_func("/warehouse/names-hold-no-password", test_names_hold_no_password);
    return g_test_run();
}
