/* The HTTP client, against a socket of this test that gives fixed replies. */
#include "base/error.h"
#include "base/files.h"
#include "net/http.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

/* Accepts one connection, answers each request on it with the next reply, and then waits. */
typedef struct {
    int listener;
    const char *const *replies;
    GThread *thread;
    char *url;
    HttpClient *client;
    HttpResponse response;
} Fixture;

static void *serve(void *data)
{
    const Fixture *fixture = data;
    int connection = accept(fixture->listener, NULL, NULL);
    const char *const *reply = fixture->replies;
    char request[4096];
    while (connection >= 0 && read(connection, request, sizeof request) > 0)
        if (*reply && files_write_all(connection, *reply, strlen(*reply)))
            reply++;
    if (connection >= 0)
        close(connection);
    return NULL;
}

static void set_up(Fixture *fixture, const void *replies)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    fixture->listener = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_no_errno(bind(fixture->listener, (struct sockaddr *)&address, size));
    g_assert_no_errno(listen(fixture->listener, 1));
    g_assert_no_errno(getsockname(fixture->listener, (struct sockaddr *)&address, &size));
    fixture->url = g_strdup_printf("http://127.0.0.1:%d/", ntohs(address.sin_port));
    fixture->replies = replies;
    fixture->thread = g_thread_new("server", serve, fixture);
    fixture->client = http_client_new(NULL, NULL);
}

static void tear_down(Fixture *fixture, const void *replies G_GNUC_UNUSED)
{
    http_client_free(fixture->client);
    http_response_clear(&fixture->response);
    shutdown(fixture->listener, SHUT_RDWR);
    g_thread_join(fixture->thread);
    close(fixture->listener);
    g_free(fixture->url);
}

enum { NO_ERROR = -1, MAX_BYTES = 4 };

static int outcome_of(Fixture *fixture, HttpRequest request)
{
    request.method = "GET";
    request.url = request.url ? request.url : fixture->url;
    request.timeout = request.timeout ? request.timeout : 60;
    request.max_bytes = MAX_BYTES;
    g_autoptr(GError) error = NULL;
    return http_send(fixture->client, &request, &fixture->response, &error) ? NO_ERROR
                                                                            : error->code;
}

static const char *const conversation[] = {
    "HTTP/1.1 429 Slow\r\nRetry-After: 7\r\nContent-Length: 4\r\n\r\nwait",
    "HTTP/1.1 307 Moved\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n",
    "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nlarge",
    NULL,
};

static void test_one_connection(Fixture *fixture, const void *replies G_GNUC_UNUSED)
{
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){0}), ==, NO_ERROR);
    g_assert_cmpint(fixture->response.status, ==, 429);
    g_assert_cmpfloat(fixture->response.retry_after, ==, 7);
    g_assert_cmpstr(fixture->response.body->str, ==, "wait");

    g_assert_cmpint(outcome_of(fixture, (HttpRequest){0}), ==, NO_ERROR);
    g_assert_cmpint(fixture->response.status, ==, 307);
    g_assert_cmpstr(http_response_header(fixture->client, "location"), ==, "/elsewhere");

    g_assert_cmpint(outcome_of(fixture, (HttpRequest){0}), ==, ERROR_FAILED);
}

static void test_stopping(Fixture *fixture, const void *replies G_GNUC_UNUSED)
{
    Cancel cancel = {true};
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){.timeout = 0.05}), ==, ERROR_TIMEOUT);
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){.cancel = &cancel}), ==, ERROR_CANCELLED);
    g_assert_false(http_pause(60, &cancel, NULL));
}

static void test_bad_requests(Fixture *fixture, const void *replies G_GNUC_UNUSED)
{
    const HttpHeader injected[] = {{"Authorization", "x\r\nHost: other"}, {0}};
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){.headers = injected}), ==, ERROR_INPUT);
    g_autofree char *other_scheme = g_strconcat("ftp", fixture->url + strlen("http"), NULL);
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){.url = other_scheme}), ==, ERROR_INPUT);
    const char *no_scheme = fixture->url + strlen("http://");
    g_assert_cmpint(outcome_of(fixture, (HttpRequest){.url = no_scheme}), ==, ERROR_INPUT);
}

static void test_loopback(void)
{
    g_assert_true(http_is_loopback("LOCALHOST") && http_is_loopback("127.1.2.3") &&
                  http_is_loopback("::1"));
    g_assert_false(http_is_loopback("127.0.0.1.example.invalid") || http_is_loopback("192.0.2.1"));
}

int main(int argc, char **argv)
{
    static const char *const silence[] = {NULL};
    g_test_init(&argc, &argv, NULL);
    g_test_add("/http/one-connection", Fixture, conversation, set_up, test_one_connection,
               tear_down);
    g_test_add("/http/stopping", Fixture, silence, set_up, test_stopping, tear_down);
    g_test_add("/http/bad-requests", Fixture, silence, set_up, test_bad_requests, tear_down);
    g_test_add_func("/http/loopback", test_loopback);
    return g_test_run();
}
