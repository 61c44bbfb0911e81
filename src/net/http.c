#include "net/http.h"

#include "base/dynlib.h"
#include "base/error.h"

#define CURL_DISABLE_TYPECHECK /* its macros would call the functions by name */
#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

/* A host that has not answered by now is not there, however long the reply may take. */
enum { CONNECT_TIMEOUT_SECONDS = 15 };

// clang-format off
#define CURL_FUNCTIONS(X)                                                                          \
    X(curl_easy_init) X(curl_easy_cleanup) X(curl_easy_reset) X(curl_easy_setopt)                  \
    X(curl_easy_getinfo) X(curl_easy_header) X(curl_easy_strerror) X(curl_multi_init)              \
    X(curl_multi_cleanup) X(curl_multi_add_handle) X(curl_multi_remove_handle)                     \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_info_read) X(curl_slist_append)          \
    X(curl_slist_free_all)
// clang-format on

typedef struct {
    CURL_FUNCTIONS(DYNLIB_POINTER)
} Libcurl;

struct HttpClient {
    Libcurl curl;
    CURLM *multi; /* holds the connection, and lets a wait be cut into slices */
    CURL *easy;
    char *ca_file;
    char complaint[CURL_ERROR_SIZE];
};

typedef struct {
    GString *body;
    size_t max_bytes;
    bool overflowed;
} Download;

HttpClient *http_client_new(const char *ca_file, GError **error)
{
    g_autoptr(HttpClient) client = g_new0(HttpClient, 1);
    if (!dynlib_load("libcurl.so.4", DYNLIB_NAMES(CURL_FUNCTIONS), &client->curl, error))
        return NULL;
    client->ca_file = g_strdup(ca_file ? ca_file : g_getenv("SSL_CERT_FILE"));
    client->easy = client->curl.curl_easy_init();
    client->multi = client->curl.curl_multi_init();
    if (!client->easy || !client->multi) {
        fail(error, ERROR_FAILED, "cannot start libcurl");
        return NULL;
    }
    return g_steal_pointer(&client);
}

void http_client_free(HttpClient *client)
{
    if (!client)
        return;
    if (client->easy)
        client->curl.curl_easy_cleanup(client->easy);
    if (client->multi)
        client->curl.curl_multi_cleanup(client->multi);
    g_free(client->ca_file);
    g_free(client);
}

void http_response_clear(HttpResponse *response)
{
    if (response->body)
        g_string_free(response->body, TRUE);
    *response = (HttpResponse){0};
}

bool http_is_loopback(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

static size_t receive(char *data, size_t size, size_t count, void *user_data)
{
    Download *download = user_data;
    size_t length = size * count;
    download->overflowed = length > download->max_bytes - download->body->len;
    if (download->overflowed)
        return 0;
    g_string_append_len(download->body, data, (gssize)length);
    return length;
}

static char *host_of(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (uri && g_uri_get_host(uri) && *g_uri_get_host(uri) &&
        (g_str_equal(g_uri_get_scheme(uri), "http") || g_str_equal(g_uri_get_scheme(uri), "https")))
        return g_strdup(g_uri_get_host(uri));
    fail(error, ERROR_INPUT, "the address is not a URL that starts with http:// or https://");
    return NULL;
}

static bool check_headers(const HttpHeader *headers, GError **error)
{
    for (const HttpHeader *header = headers; header && header->name; header++)
        for (const char *c = header->value; c && *c; c++)
            if (g_ascii_iscntrl(*c))
                return fail(error, ERROR_INPUT,
                            "the value for the %s header holds a line break or control character",
                            header->name);
    return true;
}

static struct curl_slist *list_headers(const Libcurl *curl, const HttpHeader *headers)
{
    /* With Expect, libcurl waits a second for servers that do not know it. */
    struct curl_slist *list = curl->curl_slist_append(NULL, "Expect:");
    for (const HttpHeader *header = headers; header && header->name; header++) {
        if (!header->value)
            continue;
        g_autofree char *line = g_strconcat(header->name, ": ", header->value, NULL);
        list = curl->curl_slist_append(list, line);
    }
    return list;
}

static void configure(HttpClient *client, const HttpRequest *request, const char *host)
{
    CURL *easy = client->easy;
    CURLcode (*set)(CURL *, CURLoption, ...) = client->curl.curl_easy_setopt;
    client->curl.curl_easy_reset(easy);
    client->complaint[0] = '\0';
    set(easy, CURLOPT_ERRORBUFFER, client->complaint);
    set(easy, CURLOPT_URL, request->url);
    set(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    set(easy, CURLOPT_CUSTOMREQUEST, request->method);
    set(easy, CURLOPT_USERAGENT, "sluice/" SLUICE_VERSION);
    set(easy, CURLOPT_NOSIGNAL, 1L);
    set(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_SECONDS);
    set(easy, CURLOPT_WRITEFUNCTION, receive);
    if (request->body)
        set(easy, CURLOPT_POSTFIELDS, request->body);
    if (client->ca_file) {
        set(easy, CURLOPT_CAINFO, client->ca_file);
        set(easy, CURLOPT_CAPATH, NULL);
    }
    if (http_is_loopback(host))
        set(easy, CURLOPT_PROXY, "");
    else
        set(easy, CURLOPT_ACCEPT_ENCODING, "");
}

static bool transfer(HttpClient *client, const HttpRequest *request, const char *host,
                     const Download *download, GError **error)
{
    const Libcurl *curl = &client->curl;
    gint64 start = g_get_monotonic_time();
    int running = 0;
    while (curl->curl_multi_perform(client->multi, &running) == CURLM_OK && running) {
        double left = request->timeout - (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        if (cancel_requested(request->cancel))
            return fail(error, ERROR_CANCELLED, "cancelled");
        if (left <= 0)
            return fail(error, ERROR_TIMEOUT, "%s did not answer within %.3g seconds", host,
                        request->timeout);
        curl->curl_multi_poll(client->multi, NULL, 0, (int)MIN(left * 1000 + 1, CANCEL_POLL_MS),
                              NULL);
    }

    int queued = 0;
    const CURLMsg *message = curl->curl_multi_info_read(client->multi, &queued);
    CURLcode outcome = message ? message->data.result : CURLE_FAILED_INIT;
    if (download->overflowed)
        return fail(error, ERROR_FAILED, "the reply from %s is longer than %zu bytes", host,
                    request->max_bytes);
    if (outcome != CURLE_OK)
        return fail(error, ERROR_FAILED, "the request to %s failed: %s", host,
                    *client->complaint ? client->complaint : curl->curl_easy_strerror(outcome));
    return true;
}

bool http_send(HttpClient *client, const HttpRequest *request, HttpResponse *response,
               GError **error)
{
    const Libcurl *curl = &client->curl;
    http_response_clear(response);
    g_autofree char *host = host_of(request->url, error);
    if (!host || !check_headers(request->headers, error))
        return false;

    response->body = g_string_new(NULL);
    Download download = {.body = response->body, .max_bytes = request->max_bytes};
    struct curl_slist *headers = list_headers(curl, request->headers);
    configure(client, request, host);
    curl->curl_easy_setopt(client->easy, CURLOPT_HTTPHEADER, headers);
    curl->curl_easy_setopt(client->easy, CURLOPT_WRITEDATA, &download);

    curl->curl_multi_add_handle(client->multi, client->easy);
    bool whole = transfer(client, request, host, &download, error);
    curl->curl_multi_remove_handle(client->multi, client->easy);
    curl->curl_slist_free_all(headers);

    curl_off_t retry_after = 0;
    curl->curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &response->status);
    curl->curl_easy_getinfo(client->easy, CURLINFO_RETRY_AFTER, &retry_after);
    response->retry_after = (double)MAX(retry_after, 0);
    return whole;
}

const char *http_response_header(HttpClient *client, const char *name)
{
    struct curl_header *header = NULL;
    CURLHcode code =
        client->curl.curl_easy_header(client->easy, name, 0, CURLH_HEADER, -1, &header);
    return code == CURLHE_OK ? header->value : NULL;
}

bool http_pause(double seconds, const Cancel *cancel, GError **error)
{
    gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    while (!cancel_requested(cancel)) {
        gint64 left = end - g_get_monotonic_time();
        if (left <= 0)
            return true;
        g_usleep((gulong)MIN(left, CANCEL_POLL_MS * G_TIME_SPAN_MILLISECOND));
    }
    return fail(error, ERROR_CANCELLED, "cancelled");
}
