#include "warehouse/mysql/session.h"

#include "base/error.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

bool session_choose_tls(Mysql *mysql, GError **error)
{
    static const struct {
        char name[sizeof "VERIFY_IDENTITY"];
        TlsMode mode;
    } modes[] = {{"DISABLED", TLS_DISABLED},
                 {"PREFERRED", TLS_PREFERRED},
                 {"REQUIRED", TLS_REQUIRED},
                 {"VERIFY_CA", TLS_VERIFIED},
                 {"VERIFY_IDENTITY", TLS_VERIFIED}};
    const char *name = server_url_parameter(&mysql->url, "ssl-mode");
    if (!name)
        name = server_url_parameter(&mysql->url, "ssl-ca") ? "VERIFY_CA" : "PREFERRED";
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        mysql->tls = modes[i].mode;
        if (g_ascii_strcasecmp(name, modes[i].name) == 0)
            return true;
    }
    return fail(error, ERROR_INPUT,
                "ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
}

void session_shut(const Mysql *mysql, MYSQL *session)
{
    shutdown(mysql->lib.mysql_get_socket(session), SHUT_RDWR);
}

int session_wait(const Mysql *mysql, MYSQL *session, const DriverJob *job, int status)
{
    int events =
        (status & MYSQL_WAIT_READ ? POLLIN : 0) | (status & MYSQL_WAIT_WRITE ? POLLOUT : 0);
    if (job_wait_for_socket(job, mysql->lib.mysql_get_socket(session), events, NULL))
        return status & (MYSQL_WAIT_READ | MYSQL_WAIT_WRITE);
    session_shut(mysql, session);
    return MYSQL_WAIT_TIMEOUT;
}

bool session_send(const Mysql *mysql, MYSQL *session, const DriverJob *job, const char *sql)
{
    int failed = 0;
    int status = mysql->lib.mysql_real_query_start(&failed, session, sql, strlen(sql));
    while (status)
        status = mysql->lib.mysql_real_query_cont(&failed, session,
                                                  session_wait(mysql, session, job, status));
    return !failed;
}

static void set_options(const Mysql *mysql, MYSQL *session)
{
    static const struct {
        char parameter[sizeof "ssl-cert"];
        enum mysql_option option;
    } files[] = {{"ssl-ca", MYSQL_OPT_SSL_CA},
                 {"ssl-cert", MYSQL_OPT_SSL_CERT},
                 {"ssl-key", MYSQL_OPT_SSL_KEY}};
    const Libmariadb *lib = &mysql->lib;
    const ServerUrl *url = &mysql->url;
    lib->mysql_options(session, MYSQL_OPT_NONBLOCK, NULL);
    lib->mysql_options(session, MYSQL_READ_DEFAULT_GROUP, "sluice");
    lib->mysql_options(session, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    lib->mysql_options(session, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (server_url_parameter(url, files[i].parameter))
            lib->mysql_options(session, files[i].option,
                               server_url_parameter(url, files[i].parameter));

    /* To the library, localhost means the Unix socket, where TLS protects nothing. */
    bool is_local = server_url_parameter(url, "socket") ||
                    (!url->port && (!url->host || g_str_equal(url->host, "localhost")));
    if (!is_local)
        lib->mysql_options(session, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    if (mysql->tls > (is_local && url->host ? TLS_PREFERRED : TLS_DISABLED))
        lib->mysql_options(session, MYSQL_OPT_SSL_ENFORCE, &(my_bool){true});
    if (mysql->tls == TLS_VERIFIED)
        lib->mysql_options(session, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){true});
}

static bool log_in(const Mysql *mysql, MYSQL *session, const DriverJob *job)
{
    const ServerUrl *url = &mysql->url;
    const char *socket = server_url_parameter(url, "socket");
    MYSQL *connected = NULL;
    int status = mysql->lib.mysql_real_connect_start(
        &connected, session, socket ? "localhost" : url->host, url->user, url->password,
        url->path[0], url->port, socket, 0);
    while (status)
        status = mysql->lib.mysql_real_connect_cont(&connected, session,
                                                    session_wait(mysql, session, job, status));
    return connected;
}

/* An option file, which is read while connecting, may have turned these on. */
static bool lock_down(const Mysql *mysql, MYSQL *session, const DriverJob *job)
{
    const Libmariadb *lib = &mysql->lib;
    lib->mysql_options(session, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    lib->mysql_options(session, MYSQL_OPT_RECONNECT, &(my_bool){false});
    int failed = 0;
    int status =
        lib->mysql_set_server_option_start(&failed, session, MYSQL_OPTION_MULTI_STATEMENTS_OFF);
    while (status)
        status = lib->mysql_set_server_option_cont(&failed, session,
                                                   session_wait(mysql, session, job, status));
    return !failed;
}

MYSQL *session_open(Mysql *mysql, const DriverJob *job, GError **error)
{
    const Libmariadb *lib = &mysql->lib;
    DriverJob attempt = job_within(job, SERVER_CONNECT_SECONDS * 1000L);
    MYSQL *session = lib->mysql_init(NULL);
    set_options(mysql, session);

    const char *problem = NULL;
    if (!log_in(mysql, session, &attempt) || !lock_down(mysql, session, &attempt))
        problem =
            job_may_continue(&attempt, NULL) ? lib->mysql_error(session) : "it does not answer";
    else if (mysql->tls >= TLS_REQUIRED && !lib->mysql_get_ssl_cipher(session))
        problem = "it does not offer TLS";
    if (!problem)
        return session;
    if (job_may_continue(job, error))
        fail(error, ERROR_FAILED, "cannot connect to MySQL: %s", problem);
    lib->mysql_close(session);
    return NULL;
}

void session_kill_query(Mysql *mysql, MYSQL *session)
{
    DriverJob job = job_for_cleanup();
    MYSQL *killer = session_open(mysql, &job, NULL);
    if (!killer)
        return;
    g_autofree char *sql = g_strdup_printf("KILL QUERY %lu", mysql->lib.mysql_thread_id(session));
    session_send(mysql, killer, &job, sql);
    mysql->lib.mysql_close(killer);
}
