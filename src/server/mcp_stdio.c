/* The thread that reads a message also answers it, as handing it over would cost as much as a small
 * query. When an answer takes long, the supervisor starts another thread to go on reading. */
#include "server/mcp.h"

#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_THREADS = 256, /* with so many calls unanswered, reading pauses */
    PATIENCE_MS = 2,   /* for one answer, before the next message is read without it */
    IDLE_POLL_MS = 250,
    READ_BYTES = 64 << 10,
};

/* Belongs to the thread that is reading. */
typedef struct {
    int fd;
    char *bytes;
    const char *next;
    const char *end;
    GString *line;
} Input;

typedef struct {
    Mcp *mcp;
    Input input;
    int output;
    GMutex output_lock;
    atomic_bool ended;   /* no more is to be read */
    atomic_int io_error; /* errno */

    GMutex lock; /* for the rest */
    GCond changed;
    bool someone_reads;
    bool supervisor_dozes;
    unsigned threads;
    guint64 messages;
} Session;

static bool read_bytes(Session *session)
{
    Input *input = &session->input;
    struct pollfd ready = {.fd = input->fd, .events = POLLIN};
    while (!session->ended) {
        if (poll(&ready, 1, IDLE_POLL_MS) <= 0)
            continue;
        ssize_t got = read(input->fd, input->bytes, READ_BYTES);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got < 0)
            session->io_error = errno;
        input->next = input->bytes;
        input->end = input->bytes + MAX(got, 0);
        if (got > 0)
            return true;
        session->ended = true;
    }
    return false;
}

static bool is_blank(const GString *line)
{
    return strspn(line->str, " \t\r") == line->len;
}

/* Of a line past the limit, it keeps just enough to be refused for its length. */
static bool read_line(Session *session)
{
    Input *input = &session->input;
    g_string_truncate(input->line, 0);
    while (!session->ended && (input->next < input->end || read_bytes(session))) {
        const char *newline = memchr(input->next, '\n', input->end - input->next);
        const char *stop = newline ? newline : input->end;
        if (input->line->len <= MCP_MAX_MESSAGE_BYTES)
            g_string_append_len(input->line, input->next, stop - input->next);
        input->next = newline ? newline + 1 : stop;
        if (newline && !is_blank(input->line))
            return true;
        if (newline)
            g_string_truncate(input->line, 0);
    }
    return !is_blank(input->line);
}

static void stop_reading(Session *session)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->lock);
    session->someone_reads = false;
    session->messages++;
    if (session->supervisor_dozes)
        g_cond_signal(&session->changed);
}

static bool resume_reading(Session *session)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->lock);
    bool is_vacant = !session->someone_reads;
    session->someone_reads = true;
    return is_vacant;
}

static void answer_line(Session *session)
{
    Cancel cancel = {0};
    const GString *line = session->input.line;
    g_autoptr(McpCall) call = mcp_receive(session->mcp, line->str, line->len,
                                          (McpSender){.session = "stdio", .cancel = &cancel});
    /* Only now that a cancellation can find the call may one be read. */
    stop_reading(session);
    g_autoptr(GString) reply = g_string_sized_new(1000);
    if (mcp_answer(call, reply) == MCP_SILENT)
        return;
    g_string_append_c(reply, '\n');
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->output_lock);
    if (!files_write_all(session->output, reply->str, reply->len))
        session->io_error = errno;
}

static void *read_and_answer(void *data)
{
    Session *session = data;
    while (read_line(session)) {
        answer_line(session);
        if (!resume_reading(session))
            break;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->lock);
    session->threads--;
    g_cond_signal(&session->changed);
    return NULL;
}

/* A client that has closed its end of our output is gone, however busy we are for it. */
static bool client_is_gone(const Session *session)
{
    struct pollfd output = {.fd = session->output};
    return session->io_error || poll(&output, 1, 0) > 0;
}

static void supervise(Session *session, const McpStdio *stdio)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&session->lock);
    guint64 messages_seen = 0;
    bool abandoned = false;
    while (!session->ended || session->threads > 0) {
        if (!abandoned && (cancel_requested(stdio->stop) || client_is_gone(session))) {
            session->ended = abandoned = true;
            stdio->on_abandon();
        }
        if (abandoned)
            mcp_cancel_all(session->mcp);
        bool is_quiet = session->messages == messages_seen;
        if (is_quiet && !session->someone_reads && session->threads < MAX_THREADS) {
            session->someone_reads = true;
            session->threads++;
            g_thread_unref(g_thread_new("mcp", read_and_answer, session));
        }
        messages_seen = session->messages;
        session->supervisor_dozes = is_quiet;
        gint64 pause = (is_quiet ? IDLE_POLL_MS : PATIENCE_MS) * G_TIME_SPAN_MILLISECOND;
        g_cond_wait_until(&session->changed, &session->lock, g_get_monotonic_time() + pause);
    }
}

bool mcp_serve_stdio(Mcp *mcp, const McpStdio *stdio, GError **error)
{
    g_autofree char *bytes = g_malloc(READ_BYTES);
    g_autoptr(GString) line = g_string_new(NULL);
    Session session = {
        .mcp = mcp, .input = {stdio->input, bytes, bytes, bytes, line}, .output = stdio->output};
    g_mutex_init(&session.output_lock);
    g_mutex_init(&session.lock);
    g_cond_init(&session.changed);
    supervise(&session, stdio);
    g_cond_clear(&session.changed);
    g_mutex_clear(&session.lock);
    g_mutex_clear(&session.output_lock);
    errno = session.io_error;
    return !errno || fail_errno(error, "lost the client");
}
