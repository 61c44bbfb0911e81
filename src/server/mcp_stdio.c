/* One thread reads and answers what is quick; tool calls go to a pool, so that none blocks another.
 */
#include "server/mcp.h"

#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_UNANSWERED = 1024, /* beyond it, reading pauses, which slows the client down */
    READ_BYTES = 64 << 10,
    IDLE_POLL_MS = 1000, /* a signal ends the wait sooner, unless another thread receives it */
};

typedef struct {
    Mcp *mcp;
    int output;
    const Cancel *stop;
    GThreadPool *workers;
    GMutex output_lock;
    atomic_int write_error; /* errno */
    GMutex lock;
    GCond progressed;
    size_t unanswered;
} Session;

typedef struct {
    McpCall *call;
    Cancel cancel;
} Task;

static void answer(void *data, void *user_data)
{
    g_autofree Task *task = data;
    Session *session = user_data;
    g_autoptr(GString) reply = g_string_sized_new(1000);
    if (mcp_answer(task->call, reply) != MCP_SILENT) {
        g_string_append_c(reply, '\n');
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->output_lock);
        if (!files_write_all(session->output, reply->str, reply->len))
            session->write_error = errno;
    }
    mcp_call_free(task->call);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->lock);
    session->unanswered--;
    g_cond_signal(&session->progressed);
}

/* A client that has closed its end of our output is gone, however busy we are for it. */
static bool must_stop(const Session *session)
{
    struct pollfd output = {.fd = session->output};
    return cancel_requested(session->stop) || session->write_error || poll(&output, 1, 0) > 0;
}

/* Called with the lock held. */
static void wait_for_answers(Session *session, size_t left)
{
    while (session->unanswered > left && !must_stop(session))
        g_cond_wait_until(&session->progressed, &session->lock,
                          g_get_monotonic_time() + CANCEL_POLL_MS * G_TIME_SPAN_MILLISECOND);
}

static void take_line(Session *session, const char *line, size_t length)
{
    if (strspn(line, " \t\r") >= length)
        return;
    Task *task = g_new0(Task, 1);
    McpSender sender = {.session = "stdio", .cancel = &task->cancel};
    task->call = mcp_receive(session->mcp, line, length, sender);
    g_mutex_lock(&session->lock);
    wait_for_answers(session, MAX_UNANSWERED);
    session->unanswered++;
    g_mutex_unlock(&session->lock);
    if (mcp_call_is_slow(task->call))
        g_thread_pool_push(session->workers, task, NULL);
    else
        answer(task, session);
}

/* Of a line past the limit, `line` keeps just enough to be refused for its length. */
static void take_bytes(Session *session, GString *line, const char *at, const char *end)
{
    while (at < end) {
        const char *newline = memchr(at, '\n', end - at);
        if (line->len <= MCP_MAX_MESSAGE_BYTES)
            g_string_append_len(line, at, (newline ? newline : end) - at);
        if (!newline)
            return;
        take_line(session, line->str, line->len);
        g_string_truncate(line, 0);
        at = newline + 1;
    }
}

static bool read_messages(Session *session, int input, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *bytes = g_malloc(READ_BYTES);
    struct pollfd ends[] = {{.fd = input, .events = POLLIN}, {.fd = session->output}};
    while (!cancel_requested(session->stop) && !session->write_error && !ends[1].revents) {
        if (poll(ends, G_N_ELEMENTS(ends), IDLE_POLL_MS) <= 0 || !ends[0].revents)
            continue;
        ssize_t got = read(input, bytes, READ_BYTES);
        if (got == 0) {
            take_line(session, line->str, line->len);
            break;
        }
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, "cannot read from the client");
        take_bytes(session, line, bytes, bytes + MAX(got, 0));
    }
    return true;
}

bool mcp_serve_stdio(Mcp *mcp, int input, int output, const Cancel *stop, GError **error)
{
    Session session = {.mcp = mcp, .output = output, .stop = stop};
    g_mutex_init(&session.output_lock);
    g_mutex_init(&session.lock);
    g_cond_init(&session.progressed);
    session.workers = g_thread_pool_new(answer, &session, SERVICE_MAX_RUNNING, FALSE, NULL);
    bool read_all = read_messages(&session, input, error);

    g_mutex_lock(&session.lock);
    wait_for_answers(&session, 0);
    g_mutex_unlock(&session.lock);
    mcp_cancel_all(mcp);
    g_thread_pool_free(session.workers, FALSE, TRUE);
    g_cond_clear(&session.progressed);
    g_mutex_clear(&session.lock);
    g_mutex_clear(&session.output_lock);
    errno = session.write_error;
    return read_all && (!errno || fail_errno(error, "cannot write to the client"));
}
