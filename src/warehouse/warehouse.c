/* The life of a connection, and the jobs that read no rows. The guarded run is in query.c. */
#include "warehouse/warehouse.h"

#include "base/error.h"
#include "warehouse/duckdb/driver.h"
#include "warehouse/internal.h"

/* Long enough to serve a burst of queries, and short enough not to hold up a dbt run. */
#define IDLE_TIME G_TIME_SPAN_SECOND

/* Nothing tells us when a server's tables change. */
#define SCHEMA_LIFETIME G_TIME_SPAN_MINUTE

/* Keeps a deadline within the clock's range. */
#define LONGEST_TIMEOUT_SECONDS 1e9

static void disconnect(Warehouse *warehouse)
{
    g_clear_pointer(&warehouse->connection, warehouse->driver->close);
    g_clear_pointer(&warehouse->schema, schema_unref);
}

static gint64 release_file(void *warehouse)
{
    disconnect(warehouse);
    return ALARM_OFF;
}

DriverJob warehouse_new_job(const Warehouse *warehouse, Caps request, const Cancel *cancel)
{
    const GuardPolicy *policy = warehouse->options.policy;
    Caps caps = caps_lowered(policy->caps, request);
    gint64 time_allowed = (gint64)(MIN(caps.timeout, LONGEST_TIMEOUT_SECONDS) * G_USEC_PER_SEC);
    return (DriverJob){.policy = policy,
                       .caps = caps,
                       .deadline = g_get_monotonic_time() + time_allowed,
                       .cancel = cancel};
}

static bool attempt(Warehouse *warehouse, DriverJob *job, JobWork work, void *data, GError **error)
{
    const Driver *driver = warehouse->driver;
    if (!warehouse->connection)
        warehouse->connection = driver->open(&warehouse->options, job, error);
    if (!warehouse->connection)
        return false;
    bool done = work(warehouse, job, data, error);
    driver->finish(warehouse->connection);
    if (!done && driver->open && g_error_matches(*error, SLUICE_ERROR, ERROR_FAILED))
        disconnect(warehouse);
    return done;
}

bool warehouse_run_job(Warehouse *warehouse, DriverJob job, JobWork work, void *data,
                       GError **error)
{
    alarm_set(warehouse->idle, ALARM_OFF);
    GError *failure = NULL;
    DriverJob current = job;
    bool done = attempt(warehouse, &current, work, data, &failure);
    if (!done && current.stale) {
        g_clear_error(&failure);
        current = job;
        done = attempt(warehouse, &current, work, data, &failure);
    }
    warehouse->rows_in_reach = current.rows_in_reach;
    alarm_set(warehouse->idle, g_get_monotonic_time() + IDLE_TIME);
    if (!done)
        g_propagate_error(error, failure);
    return done;
}

static Warehouse *warehouse_new(const Driver *driver, const WarehouseOptions *options)
{
    Warehouse *warehouse = g_new0(Warehouse, 1);
    warehouse->options = *options;
    warehouse->driver = driver;
    return warehouse;
}

static bool open_audit_log(Warehouse *warehouse, G_GNUC_UNUSED DriverJob *job,
                           G_GNUC_UNUSED void *data, GError **error)
{
    const char *path = warehouse->options.audit_log;
    warehouse->audit = path ? audit_open(path, error) : NULL;
    return !path || warehouse->audit;
}

/* The log is opened last, so that a database that cannot be opened leaves no file behind. */
static Warehouse *start(Warehouse *warehouse, GError **error)
{
    DriverJob job = warehouse_new_job(warehouse, (Caps){0}, warehouse->options.cancel);
    if (warehouse_run_job(warehouse, job, open_audit_log, NULL, error))
        return warehouse;
    warehouse_close(warehouse);
    return NULL;
}

Warehouse *warehouse_open(const WarehouseOptions *options, GError **error)
{
    const Driver *driver = driver_for(options->sources, error);
    if (!driver)
        return NULL;
    Warehouse *warehouse = warehouse_new(driver, options);
    warehouse->name = warehouse_sources_name(options->sources);
    if (driver->locks_file)
        warehouse->idle = alarm_new(release_file, warehouse);
    return start(warehouse, error);
}

Warehouse *warehouse_adopt_duckdb(void *library, void *connection, const WarehouseOptions *options,
                                  GError **error)
{
    void *session = duck_adopt(library, connection, error);
    if (!session)
        return NULL;
    Warehouse *warehouse = warehouse_new(&adopted_duckdb_driver, options);
    warehouse->name = g_strdup("the caller's DuckDB connection");
    warehouse->connection = session;
    return start(warehouse, error);
}

void warehouse_close(Warehouse *warehouse)
{
    if (!warehouse)
        return;
    alarm_free(warehouse->idle);
    disconnect(warehouse);
    g_clear_pointer(&warehouse->audit, audit_free);
    g_free(warehouse->name);
    g_free(warehouse);
}

SqlDialect warehouse_dialect(const Warehouse *warehouse)
{
    return warehouse->driver->dialect;
}

const GuardPolicy *warehouse_policy(const Warehouse *warehouse)
{
    return warehouse->options.policy;
}

const char *warehouse_name(const Warehouse *warehouse)
{
    return warehouse->name;
}

static bool is_allowed(const SchemaTable *table, const void *data)
{
    const Warehouse *warehouse = data;
    ResolvedTable resolved = {
        TABLE_USER,           table->catalog, table->schema, table->name, table->in_current_catalog,
        table->on_search_path};
    return guard_allows_table(warehouse->options.policy, warehouse->driver->dialect, &resolved);
}

static Schema *read_schema(Warehouse *warehouse, DriverJob *job, const ResolvedTable *only,
                           GError **error)
{
    g_autoptr(Schema) schema = schema_new(warehouse->driver->dialect);
    if (!warehouse->driver->read_schema(warehouse->connection, job, only, schema, error))
        return NULL;
    schema_filter(schema, is_allowed, warehouse);
    return g_steal_pointer(&schema);
}

static bool share_schema(Warehouse *warehouse, DriverJob *job, void *shared, GError **error)
{
    /* A caller may change its own connection's tables between any two calls. */
    bool adopted = !warehouse->driver->open;
    if (adopted || g_get_monotonic_time() - warehouse->schema_read_at > SCHEMA_LIFETIME)
        g_clear_pointer(&warehouse->schema, schema_unref);
    if (!warehouse->schema) {
        warehouse->schema = read_schema(warehouse, job, NULL, error);
        warehouse->schema_read_at = g_get_monotonic_time();
    }
    if (warehouse->schema)
        *(Schema **)shared = schema_ref(warehouse->schema);
    return warehouse->schema;
}

Schema *warehouse_schema(Warehouse *warehouse, const Cancel *cancel, GError **error)
{
    Schema *schema = NULL;
    DriverJob job = warehouse_new_job(warehouse, (Caps){0}, cancel);
    warehouse_run_job(warehouse, job, share_schema, &schema, error);
    return schema;
}

static bool describe_table(Warehouse *warehouse, DriverJob *job, void *described, GError **error)
{
    g_autofree ResolvedTable *table = warehouse_admit_names(warehouse, job, job->statement, error);
    Schema *schema = table ? read_schema(warehouse, job, table, error) : NULL;
    *(Schema **)described = schema;
    return schema;
}

Schema *warehouse_describe(Warehouse *warehouse, const char *name, const Cancel *cancel,
                           GError **error)
{
    DriverJob job = warehouse_new_job(warehouse, (Caps){0}, cancel);
    g_autofree char *text = g_strconcat("SELECT * FROM ", name, NULL);
    g_autoptr(SqlStatement) statement =
        guard_read_one(text, strlen(text), warehouse->driver->dialect, error);
    if (!statement || !verdict_to_error(guard_check_shape(statement), error))
        return NULL;
    if (statement->tables->len != 1) {
        fail(error, ERROR_INPUT, "'%s' is not the name of one table", name);
        return NULL;
    }
    job.text = text;
    job.statement = statement;
    Schema *schema = NULL;
    warehouse_run_job(warehouse, job, describe_table, &schema, error);
    return schema;
}

static bool read_role(Warehouse *warehouse, DriverJob *job, void *role, GError **error)
{
    const Driver *driver = warehouse->driver;
    role_clear(role);
    return !driver->read_role || driver->read_role(warehouse->connection, job, role, error);
}

bool warehouse_role(Warehouse *warehouse, Role *role, GError **error)
{
    *role = (Role){0};
    DriverJob job = warehouse_new_job(warehouse, (Caps){0}, NULL);
    return warehouse_run_job(warehouse, job, read_role, role, error);
}

void role_clear(Role *role)
{
    g_free(role->name);
    g_free(role->evidence);
    g_free(role->remedy);
    *role = (Role){0};
}
