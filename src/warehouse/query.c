/* The guarded run: the one path from SQL text to rows. */
#include "base/error.h"
#include "warehouse/internal.h"

#include <string.h>

typedef enum { STOP_AT_ESTIMATE, FETCH_ROWS } Extent;

typedef struct {
    Extent extent;
    ResultSet *result;
} Run;

ResolvedTable *warehouse_admit_names(Warehouse *warehouse, DriverJob *job,
                                     const SqlStatement *statement, GError **error)
{
    g_autofree ResolvedTable *tables = g_new0(ResolvedTable, statement->tables->len + 1);
    g_autofree FunctionStanding *functions = g_new0(FunctionStanding, statement->calls->len + 1);
    bool admitted =
        warehouse->driver->resolve(warehouse->connection, job, statement, tables, functions,
                                   error) &&
        verdict_to_error(guard_check_resolved(statement, job->policy, tables, functions), error);
    return admitted ? g_steal_pointer(&tables) : NULL;
}

static bool admit_second_reading(Warehouse *warehouse, DriverJob *job, GError **error)
{
    const Driver *driver = warehouse->driver;
    if (!driver->second_reading)
        return true;
    g_autoptr(SqlStatement) reading = driver->second_reading(warehouse->connection, job, error);
    if (!reading || !verdict_to_error(guard_check_shape(reading), error))
        return false;
    g_autofree ResolvedTable *tables = warehouse_admit_names(warehouse, job, reading, error);
    return tables;
}

static bool admit_cost(Warehouse *warehouse, DriverJob *job, double *rows, GError **error)
{
    if (!warehouse->driver->estimate(warehouse->connection, job, rows, error))
        return false;
    if (*rows <= job->caps.max_cost)
        return true;
    Cost cost = {*rows, guard_estimate_cost(job->statement, NULL).join};
    return verdict_to_error(guard_check_cost(cost, job->caps.max_cost, job->text), error);
}

static GStrv qualified_names(const ResolvedTable *tables, size_t count)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const ResolvedTable *table = tables; table < tables + count; table++) {
        GString *name = g_string_new(NULL);
        if (table->catalog && !table->in_current_catalog)
            g_string_append_c(g_string_append(name, table->catalog), '.');
        if (table->schema)
            g_string_append_c(g_string_append(name, table->schema), '.');
        g_string_append(name, table->name);
        bool is_new = !g_hash_table_contains(seen, name->str);
        char *kept = g_string_free(name, !is_new);
        if (is_new) {
            g_hash_table_add(seen, kept);
            g_ptr_array_add(names, kept);
        }
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

static bool admit_and_fetch(Warehouse *warehouse, DriverJob *job, void *data, GError **error)
{
    Run *run = data;
    const SqlStatement *statement = job->statement;
    g_autofree ResolvedTable *tables = warehouse_admit_names(warehouse, job, statement, error);
    job->tables = tables;
    g_autoptr(ResultSet) result = result_new(job->text, job->caps);
    if (!tables || !admit_second_reading(warehouse, job, error) ||
        !admit_cost(warehouse, job, &result->cost, error))
        return false;

    g_strfreev(result->tables);
    result->tables = qualified_names(tables, statement->tables->len);
    result->ordered = statement->ordered;
    if (run->extent == FETCH_ROWS) {
        job->rows_in_reach = true;
        if (!job_may_continue(job, error) ||
            !warehouse->driver->fetch(warehouse->connection, job, result, error))
            return false;
    }
    run->result = g_steal_pointer(&result);
    return true;
}

static ResultSet *run_guarded(Warehouse *warehouse, const QueryRequest *request, Extent extent,
                              GError **error)
{
    DriverJob job = warehouse_new_job(warehouse, request->caps, request->cancel);
    if (request->unlogged && request->caps.max_rows)
        job.caps.max_rows = request->caps.max_rows;
    if (request->unlogged && request->caps.max_bytes)
        job.caps.max_bytes = request->caps.max_bytes;

    warehouse->rows_in_reach = false;
    size_t length = request->length ? request->length : strlen(request->sql);
    g_autoptr(SqlStatement) statement =
        guard_read_one(request->sql, length, warehouse->driver->dialect, error);
    if (!statement || !verdict_to_error(guard_check_shape(statement), error))
        return NULL;

    g_autofree char *text = g_strndup(request->sql, length);
    job.text = text;
    job.statement = statement;
    Run run = {.extent = extent};
    warehouse_run_job(warehouse, job, admit_and_fetch, &run, error);
    return run.result;
}

static bool record(Warehouse *warehouse, const QueryRequest *request, const ResultSet *result,
                   const GError *failure, GError **error)
{
    if (!warehouse->audit)
        return true;
    g_autofree char *sql = request->length ? g_strndup(request->sql, request->length) : NULL;
    AuditEntry entry = {.event = AUDIT_QUERY,
                        .source = warehouse->options.caller,
                        .target = warehouse->name,
                        .statement = sql ? sql : request->sql};
    const Verdict *refusal = failure ? verdict_of_error(failure) : NULL;
    g_autofree char *reason = NULL;
    g_autoptr(json_t) details = NULL;
    if (refusal) {
        entry.event = AUDIT_REFUSED;
        entry.rule = refusal->rule;
        entry.reason = refusal->reason;
    } else if (!result) {
        entry.reason = reason = warehouse_error_for_model(warehouse, failure, entry.statement);
    } else {
        entry.details = details = json_pack("{sIsb}", "rows", (json_int_t)result->row_count,
                                            "truncated", result->truncated != TRUNCATED_NO);
    }
    return audit_append(warehouse->audit, &entry, error);
}

ResultSet *warehouse_query(Warehouse *warehouse, const QueryRequest *request, GError **error)
{
    GError *failure = NULL;
    g_autoptr(ResultSet) result = run_guarded(warehouse, request, FETCH_ROWS, &failure);
    if (!result) {
        if (!request->unlogged || verdict_of_error(failure))
            record(warehouse, request, NULL, failure, NULL);
        g_propagate_error(error, failure);
        return NULL;
    }
    /* Rows that the log does not know of are not handed out. */
    if (!request->unlogged && !record(warehouse, request, result, NULL, error))
        return NULL;
    return g_steal_pointer(&result);
}

ResultSet *warehouse_estimate(Warehouse *warehouse, const QueryRequest *request, GError **error)
{
    GError *failure = NULL;
    ResultSet *result = run_guarded(warehouse, request, STOP_AT_ESTIMATE, &failure);
    if (!result) {
        if (verdict_of_error(failure))
            record(warehouse, request, NULL, failure, NULL);
        g_propagate_error(error, failure);
    }
    return result;
}
