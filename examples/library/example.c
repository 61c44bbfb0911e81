/* Runs a query through the guard, and prints its rows.
 *
 *     cc example.c $(pkg-config --cflags --libs sluice) -o example
 *     ./example demo.duckdb "SELECT status, count(*) FROM orders GROUP BY status"
 */
#include <sluice.h>
#include <stdio.h>

static void print_rows(const sluice_result *result)
{
    for (size_t column = 0; column < result->column_count; column++)
        printf("%s%s", column ? "\t" : "", sluice_column_name(result, column));
    putchar('\n');
    for (size_t row = 0; row < result->row_count; row++) {
        for (size_t column = 0; column < result->column_count; column++) {
            const char *value = sluice_value(result, row, column, NULL);
            printf("%s%s", column ? "\t" : "", value ? value : "NULL");
        }
        putchar('\n');
    }
    if (result->truncated)
        fputs("There are more rows.\n", stderr);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: example DATABASE SQL\n", stderr);
        return SLUICE_FAILED;
    }
    sluice_result *result = NULL;
    sluice_warehouse *warehouse = sluice_open(argv[1], NULL, NULL, &result);
    if (warehouse)
        result = sluice_query(warehouse, argv[2]);

    sluice_status status = result->status;
    if (status == SLUICE_OK)
        print_rows(result);
    else
        fprintf(stderr, "%s: %s\n", result->rule ? result->rule : "error", result->message);
    sluice_result_free(result);
    sluice_close(warehouse);
    return (int)status;
}
