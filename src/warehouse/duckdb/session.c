#include "warehouse/duckdb/session.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Settings for both kinds of session. With no temporary folder nothing is ever written, and the
 * memory limit is a real limit. */
#define SETTINGS(memory_limit)                                                                     \
    "autoload_known_extensions", "false", "autoinstall_known_extensions", "false",                 \
        "allow_community_extensions", "false", "allow_persistent_secrets", "false",                \
        "temp_directory", "", "memory_limit", memory_limit

#define NO_EXTERNAL_ACCESS "SET enable_external_access = false;"

/* The engine runs a buffer ahead of its reader, and a capped query throws that work away. */
#define FREEZE "SET streaming_buffer_size = '256KB'; SET lock_configuration = true"

enum { INTERRUPTS_UNTIL_STUCK = 100 }; /* over one second */

/* An interrupt is forgotten when the next statement starts, so it is repeated. */
static gint64 watch_job(void *data)
{
    DuckSession *session = data;
    gint64 now = g_get_monotonic_time();
    g_autoptr(GError) why = NULL;
    if (job_may_continue(session->job, &why))
        return now + MAX(job_wait_ms(session->job), 1) * G_TIME_SPAN_MILLISECOND;
    session->api.interrupt(session->connection);
    if (++session->interrupts == INTERRUPTS_UNTIL_STUCK && session->on_stuck)
        session->on_stuck(why);
    return now + G_TIME_SPAN_SECOND / INTERRUPTS_UNTIL_STUCK;
}

static DuckSession *session_new(DuckOrigin origin)
{
    DuckSession *session = g_new0(DuckSession, 1);
    session->origin = origin;
    session->lock_fd = -1;
    session->strings = g_string_chunk_new(256);
    session->watchdog = alarm_new(watch_job, session);
    return session;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DuckSession, duck_session_close)

static bool connect_locked(DuckSession *session, const char *path, const WarehouseOptions *options,
                           const char *lock_down, GError **error)
{
    const DuckApi *api = &session->api;
    if (!duck_api_load(&session->api, error))
        return false;
    g_autofree char *memory =
        g_strdup_printf("%zuB", MIN(options->policy->max_memory, (size_t)1 << 52));
    session->on_stuck = options->on_stuck;
    const char *mode = path ? "read_only" : "automatic";
    session->database =
        duck_api_open(api, path, WORDS(SETTINGS(memory), "access_mode", mode), error);
    if (!session->database)
        return false;
    if (api->connect(session->database, &session->connection) != DUCK_SUCCESS)
        return fail(error, ERROR_FAILED, "cannot connect to DuckDB");
    api->connection_get_client_context(session->connection, &session->context);
    return duck_session_run(session, lock_down, error);
}

/* DuckDB's own lock belongs to the process, so closing any one session would unlock them all. */
static bool lock_for_reading(DuckSession *session, const char *path, GError **error)
{
    session->lock_fd = open(path, O_RDONLY | O_CLOEXEC);
    if (session->lock_fd < 0)
        return fail_errno(error, "cannot open the database %s", path);
    struct flock lock = {.l_type = F_RDLCK};
    if (fcntl(session->lock_fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
        return true;
    return fail(error, ERROR_FAILED,
                "%s is locked by a program that has it open for writing; try again when it is done",
                path);
}

DuckSession *duck_session_open_database(const WarehouseOptions *options, GError **error)
{
    /* Without external access, SQL could still read the database's own file as bytes. */
    static const char lock_down[] =
        NO_EXTERNAL_ACCESS "SET disabled_filesystems = 'LocalFileSystem';" FREEZE;
    const char *path = options->sources[0];
    g_autoptr(DuckSession) session = session_new(DUCK_DATABASE_FILE);
    if (!lock_for_reading(session, path, error) ||
        !connect_locked(session, path, options, lock_down, error))
        return NULL;
    return g_steal_pointer(&session);
}

DuckSession *duck_session_open_for_files(const char *const *paths, const char *folder,
                                         const WarehouseOptions *options, GError **error)
{
    g_autoptr(GString) lock_down = g_string_new("SET allowed_paths = [");
    for (; *paths; paths++) {
        sql_append_string(lock_down, *paths, SQL_DUCKDB);
        g_string_append_c(lock_down, ',');
    }
    g_string_append(lock_down, "]; SET allowed_directories = [");
    sql_append_string(lock_down, folder, SQL_DUCKDB);
    g_string_append(lock_down, "];" NO_EXTERNAL_ACCESS FREEZE);
    g_autoptr(DuckSession) session = session_new(DUCK_DATA_FILES);
    if (!connect_locked(session, NULL, options, lock_down->str, error))
        return NULL;
    return g_steal_pointer(&session);
}

DuckSession *duck_session_adopt(void *library, DuckConnection *connection, GError **error)
{
    g_autoptr(DuckSession) session = session_new(DUCK_ADOPTED);
    if (!duck_api_bind(&session->api, library, error))
        return NULL;
    session->connection = connection;
    session->api.connection_get_client_context(connection, &session->context);
    return g_steal_pointer(&session);
}

static void forget_catalog(DuckSession *session)
{
    g_clear_pointer(&session->search_path, result_free);
    g_clear_pointer(&session->stored_functions, g_hash_table_unref);
    g_clear_pointer(&session->zone, g_time_zone_unref);
}

void duck_session_close(DuckSession *session)
{
    alarm_free(session->watchdog);
    forget_catalog(session);
    if (session->context)
        session->api.destroy_client_context(&session->context);
    if (session->database) {
        session->api.disconnect(&session->connection);
        session->api.close(&session->database);
    }
    if (session->lock_fd >= 0)
        close(session->lock_fd);
    g_string_chunk_free(session->strings);
    g_free(session);
}

static void roll_back(DuckSession *session)
{
    if (session->in_own_transaction)
        duck_session_run(session, "ROLLBACK", NULL);
    session->in_own_transaction = false;
}

static void start_watchdog(DuckSession *session, DriverJob *job)
{
    if (session->job)
        return;
    session->job = job;
    session->interrupts = 0;
    alarm_set(session->watchdog,
              g_get_monotonic_time() + job_wait_ms(job) * G_TIME_SPAN_MILLISECOND);
}

void duck_session_watch(DuckSession *session, DriverJob *job)
{
    roll_back(session);
    start_watchdog(session, job);
}

/* Only a transaction can see catalogs. */
static bool in_transaction(DuckSession *session)
{
    DuckCatalog *system = session->api.client_context_get_catalog(session->context, "system");
    bool found = system;
    session->api.destroy_catalog(&system);
    return found;
}

bool duck_session_begin(DuckSession *session, DriverJob *job, GError **error)
{
    start_watchdog(session, job);
    if (in_transaction(session))
        return true;
    session->in_own_transaction = duck_session_run(session, "BEGIN TRANSACTION READ ONLY", error);
    return session->in_own_transaction;
}

void duck_session_finish(DuckSession *session)
{
    alarm_set(session->watchdog, ALARM_OFF);
    session->job = NULL;
    session->form = DUCK_PLAIN_QUERY;
    session->cost = 0;
    roll_back(session);
    g_string_chunk_clear(session->strings);
    if (session->origin == DUCK_ADOPTED)
        forget_catalog(session);
}

static bool begins_with_any(const char *message, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(message, *prefixes))
            return true;
    return false;
}

bool duck_session_fail(const DuckSession *session, const char *message, GError **error)
{
    DriverJob *job = session->job;
    if (job && !job_may_continue(job, error))
        return false;
    if (!message)
        return fail(error, ERROR_FAILED, "DuckDB failed, and gave no reason");
    if (job && !begins_with_any(message, WORDS("Parser", "Binder", "Catalog")))
        job->rows_in_reach = true;
    if (g_str_has_prefix(message, "Out of Memory"))
        return fail(error, ERROR_QUERY,
                    "the query exceeded the memory limit; narrow it, or raise guard.max_memory");
    bool is_broken = begins_with_any(
        message, WORDS("IO Error", "FATAL", "INTERNAL", "Serialization", "Data Corruption"));
    return fail(error, is_broken ? ERROR_FAILED : ERROR_QUERY, "%s", message);
}

bool duck_session_run(DuckSession *session, const char *sql, GError **error)
{
    DuckResult result;
    bool done = session->api.query(session->connection, sql, &result) == DUCK_SUCCESS ||
                duck_session_fail(session, session->api.result_error(&result), error);
    session->api.destroy_result(&result);
    return done;
}

char *duck_session_setting(DuckSession *session, const char *name)
{
    const DuckApi *api = &session->api;
    int scope = 0;
    DuckValue *value = api->client_context_get_config_option(session->context, name, &scope);
    char *text = value ? api->get_varchar(value) : NULL;
    char *copy = g_strdup(text);
    api->free(text);
    api->destroy_value(&value);
    return copy;
}
