#include "warehouse/duckdb/cost.h"

#include "base/error.h"
#include "warehouse/duckdb/stream.h"

#include <string.h>

typedef struct {
    double rows; /* that come out */
    double work; /* rows read, and pairs joined, here and below */
} Estimate;

/* These compare every pair of rows, and the planner's figure for them is far too low, or absent. */
static bool joins_every_pair(const char *name)
{
    return text_among(name, WORDS("CROSS_PRODUCT", "NESTED_LOOP_JOIN", "BLOCKWISE_NL_JOIN",
                                  "PIECEWISE_MERGE_JOIN"));
}

/* These never give more rows than they get, whatever figure the planner left on them. */
static bool never_adds_rows(const char *name)
{
    return text_among(name, WORDS("PROJECTION", "FILTER", "ORDER_BY", "WINDOW", "HASH_GROUP_BY",
                                  "PERFECT_HASH_GROUP_BY"));
}

static Estimate estimate_node(const json_t *node)
{
    const json_t *children = json_object_get(node, "children");
    double work = 0;
    double sum = 0;
    double product = 1;
    double fewest = G_MAXDOUBLE;
    for (size_t i = 0; i < json_array_size(children); i++) {
        Estimate child = estimate_node(json_array_get(children, i));
        work += child.work;
        sum += child.rows;
        product = MIN(product * child.rows, G_MAXFLOAT);
        fewest = MIN(fewest, child.rows);
    }
    g_autofree char *spelt = g_strdup(json_text_at(node, "name"));
    const char *name = spelt ? g_strstrip(spelt) : "";
    const json_t *details = json_object_get(node, "extra_info");
    const char *figure = json_text_at(details, "Estimated Cardinality");
    double planned = figure ? g_ascii_strtod(figure, NULL) : 0;
    double rows = planned > 0 ? planned : MAX(sum, 1);

    if (joins_every_pair(name))
        return (Estimate){planned > 0 ? MIN(planned, product) : product, work + product};
    if (never_adds_rows(name))
        return (Estimate){MIN(rows, sum), work};
    if (strcmp(name, "UNGROUPED_AGGREGATE") == 0)
        return (Estimate){1, work};
    /* The rows of a top-N are fetched by a join on their ids. */
    if (g_strcmp0(json_text_at(details, "Conditions"), "rowid = rowid") == 0)
        return (Estimate){fewest, work};
    bool makes_rows = !json_array_size(children) || g_str_has_suffix(name, "_JOIN");
    return (Estimate){rows, work + (makes_rows ? rows : 0)};
}

/* Our EXPLAIN took the first line. */
static void correct_line_number(GError **error)
{
    char *number = error ? g_strrstr((*error)->message, "\nLINE ") : NULL;
    if (!number)
        return;
    number += strlen("\nLINE ");
    char *end = NULL;
    guint64 line = g_ascii_strtoull(number, &end, 10);
    /* The width stays, because a caret below is lined up with it. */
    g_autofree char *lower = g_strdup_printf("%*" G_GUINT64_FORMAT, (int)(end - number), line - 1);
    if (line > 1)
        memcpy(number, lower, end - number);
}

static bool explain(DuckSession *session, const char *sql, DuckQueryForm form, Estimate *estimate,
                    GError **error)
{
    g_autofree char *explained = g_strconcat(DUCK_EXPLAIN_PREFIX, sql, NULL);
    const char *text = duck_ask(session, explained, form, error);
    if (!text) {
        correct_line_number(error);
        return false;
    }
    g_autoptr(json_t) plan = json_loads(text, JSON_ALLOW_NUL, NULL);
    if (!json_array_size(plan))
        return fail(error, ERROR_QUERY, "the query's plan is too deep to be costed; simplify it");
    *estimate = estimate_node(json_array_get(plan, 0));
    return true;
}

static char *select_from(const DuckSession *session, size_t index, const char *ending)
{
    const ResolvedTable *table = &session->job->tables[index];
    GString *sql = g_string_new("FROM ");
    sql_append_quoted_name(sql, table->catalog, SQL_DUCKDB);
    sql_append_quoted_name(g_string_append_c(sql, '.'), table->schema, SQL_DUCKDB);
    sql_append_quoted_name(g_string_append_c(sql, '.'), table->name, SQL_DUCKDB);
    return g_string_free(g_string_append(sql, ending), false);
}

static size_t counted_rows(const DuckSession *session, size_t table)
{
    return GPOINTER_TO_SIZE(
        g_hash_table_lookup(session->counted_rows, session->job->tables[table].name));
}

static double table_rows(void *session, size_t table)
{
    if (counted_rows(session, table))
        return (double)counted_rows(session, table);
    g_autofree char *sql = select_from(session, table, "");
    Estimate estimate = {.rows = 1};
    explain(session, sql, DUCK_PLAIN_QUERY, &estimate, NULL);
    return estimate.rows;
}

static bool table_has_column(void *session, size_t table, const char *column)
{
    g_autofree char *sql = select_from(session, table, " LIMIT 0");
    g_autoptr(ResultSet) rows = duck_select(session, sql, NULL);
    for (size_t i = 0; rows && i < rows->column_count; i++)
        if (g_ascii_strcasecmp(rows->columns[i].name, column) == 0)
            return true;
    return false;
}

/* Planning an open PIVOT would run its source, and the planner cannot size a large CSV file. */
static bool needs_proxy(const DuckSession *session)
{
    for (size_t i = 0; i < session->job->statement->tables->len; i++)
        if (counted_rows(session, i))
            return true;
    return session->form == DUCK_OPEN_PIVOT;
}

bool duck_estimate(DuckSession *session, const char *sql, double *rows, GError **error)
{
    DriverJob *job = session->job;
    TableSizes sizes = {table_rows, table_has_column, session};
    *rows = needs_proxy(session) ? guard_estimate_cost(job->statement, &sizes).rows : 0;
    if (*rows > job->caps.max_cost)
        return true;
    job->rows_in_reach |= session->form == DUCK_OPEN_PIVOT;
    Estimate estimate = {0};
    if (!explain(session, sql, session->form, &estimate, error))
        return false;
    *rows = MAX(*rows, estimate.work);
    return true;
}
