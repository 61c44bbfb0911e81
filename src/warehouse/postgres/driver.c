/* PostgreSQL: EXPLAIN gives the cost, and rows stream until a cap. */
#include "warehouse/postgres/catalog.h"
#include "warehouse/postgres/names.h"
#include "warehouse/postgres/rows.h"

#include "base/error.h"
#include "warehouse/common/catalog.h"

#include <string.h>

/* What the planner charges for one row and one operator on it, at its default settings. */
#define COST_OF_A_ROW 0.0125

/* A cursor gathers its rows on the server before it sends any. */
enum { CURSOR_MAX_ROWS = 10000 };

/* The top node comes first, and a name cannot imitate a key, because its quotes are escaped. */
static double top_figure(const char *plan, const char *key)
{
    const char *found = strstr(plan, key);
    return found ? g_ascii_strtod(found + strlen(key), NULL) : -1;
}

static bool estimate(void *connection, DriverJob *job, double *rows, GError **error)
{
    Postgres *postgres = connection;
    postgres->job = job;
    g_autofree char *sql = g_strconcat("EXPLAIN (FORMAT JSON) ", job->text, NULL);
    g_autoptr(ResultSet) reply = catalog_rows_new();
    if (!postgres_run(postgres, &(Step){.sql = sql, .rows = reply}, 1, error))
        return false;
    const char *plan = reply->row_count ? catalog_text(reply, 0, 0) : "";
    double cost = top_figure(plan, "\"Total Cost\": ");
    double returned = top_figure(plan, "\"Plan Rows\": ");
    if (cost < 0)
        return fail(error, ERROR_FAILED, "the server's EXPLAIN gives no cost");
    *rows = MAX(cost / COST_OF_A_ROW, returned);

    /* A cursor stops at the cap with no need to cancel, but it has no parallel workers. */
    postgres->wants_cursor = job->caps.max_rows <= CURSOR_MAX_ROWS &&
                             returned > (double)job->caps.max_rows &&
                             !strstr(plan, "\"Node Type\": \"Gather");
    return true;
}

static bool stream_through_cursor(Postgres *postgres, ResultSet *result, GError **error)
{
    g_autofree char *declare =
        g_strconcat("DECLARE sluice NO SCROLL CURSOR FOR ", postgres->job->text, NULL);
    g_autofree char *fetch = g_strdup_printf("FETCH %zu FROM sluice", result->caps.max_rows + 1);
    /* The fraction keeps the plan, and so the order of rows, that the query has by itself. */
    const Step opening[] = {{.sql = "SET LOCAL cursor_tuple_fraction = 1"}, {.sql = declare}};
    return postgres_run(postgres, opening, G_N_ELEMENTS(opening), error) &&
           postgres_run(postgres, &(Step){.sql = fetch, .mode = STEP_STREAM, .rows = result}, 1,
                        error);
}

static bool fetch(void *connection, DriverJob *job, ResultSet *result, GError **error)
{
    Postgres *postgres = connection;
    postgres->job = job;
    Step step = {.sql = job->text, .mode = STEP_STREAM, .rows = result};
    bool streamed = postgres->wants_cursor ? stream_through_cursor(postgres, result, error)
                                           : postgres_run(postgres, &step, 1, error);
    return streamed && postgres_name_types(postgres, result, error);
}

const Driver postgres_driver = {
    .dialect = SQL_POSTGRES,
    .open = postgres_open,
    .resolve = postgres_resolve,
    .estimate = estimate,
    .fetch = fetch,
    .finish = postgres_finish,
    .read_schema = postgres_read_schema,
    .read_role = postgres_read_role,
    .close = postgres_close,
};
