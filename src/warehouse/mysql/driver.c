/* MySQL and MariaDB: EXPLAIN gives the cost, and rows stream until a cap. */
#include "warehouse/mysql/catalog.h"

#include "warehouse/common/catalog.h"
#include "warehouse/common/peek.h"
#include "warehouse/mysql/connection.h"

#include <string.h>

/* The servers' EXPLAINs have different columns. One that is absent or NULL reads as "". */
static const char *plan_text(const ResultSet *plan, size_t row, const char *column)
{
    for (size_t i = 0; i < plan->column_count; i++)
        if (g_ascii_strcasecmp(plan->columns[i].name, column) == 0)
            return catalog_text(plan, row, i);
    return "";
}

/* The steps of one SELECT share an id, and each runs once for every row out of those before it. */
static double rows_processed(const ResultSet *plan)
{
    double total = 0;
    double loops = 1;
    double outer_rows = 1; /* out of the last SELECT that stands by itself */
    for (size_t row = 0; row < plan->row_count; row++) {
        const char *kind = plan_text(plan, row, "select_type");
        bool repeats = strstr(kind, "DEPENDENT") || strstr(kind, "UNCACHEABLE");
        if (row && !g_str_equal(plan_text(plan, row, "id"), plan_text(plan, row - 1, "id")))
            loops = repeats ? outer_rows : 1;

        double rows = MAX(g_ascii_strtod(plan_text(plan, row, "rows"), NULL), 1);
        double percent_kept = g_ascii_strtod(plan_text(plan, row, "filtered"), NULL);
        const char *extra = plan_text(plan, row, "Extra");
        if (strstr(extra, "hash join") && strstr(extra, "Using where")) {
            total += loops + rows;
            loops = MAX(loops, rows);
        } else {
            total += loops * rows;
            loops *= percent_kept > 0 ? MAX(rows * percent_kept / 100, 1) : rows;
        }
        if (!repeats)
            outer_rows = loops;
    }
    return total;
}

static bool estimate(void *connection, DriverJob *job, double *rows, GError **error)
{
    Mysql *mysql = connection;
    mysql->job = job;
    /* The planner reads single rows and runs cheap subqueries. */
    job->rows_in_reach = true;
    bool is_mariadb = mysql->session && mysql->lib.mariadb_connection(mysql->session);
    g_autofree char *sql = g_strconcat(
        is_mariadb ? "EXPLAIN EXTENDED " : "EXPLAIN FORMAT=TRADITIONAL ", job->text, NULL);
    g_autoptr(ResultSet) plan = maria_select(mysql, sql, error);
    if (!plan)
        return false;
    *rows = rows_processed(plan);
    if (plan->row_count == 1 && text_among(plan_text(plan, 0, "Extra"), WORDS("", "Using index")))
        *rows = peek_cost(job, *rows);
    return true;
}

static bool fetch(void *connection, DriverJob *job, ResultSet *result, GError **error)
{
    Mysql *mysql = connection;
    mysql->job = job;
    return maria_run(mysql, job->text, result, error);
}

const Driver mysql_driver = {
    .dialect = SQL_MYSQL,
    .open = maria_open,
    .resolve = maria_resolve,
    .estimate = estimate,
    .fetch = fetch,
    .finish = maria_finish,
    .read_schema = maria_read_schema,
    .read_role = maria_read_role,
    .close = maria_close,
};
