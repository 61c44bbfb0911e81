/* The one HTTP client. It speaks http and https only, always verifies TLS, and follows no redirect,
 * so a credential reaches no host but the one named. */
#pragma once

#include "base/cancel.h"

#include <glib.h>

/* Keeps its connection between requests. One thread uses it at a time. */
typedef struct HttpClient HttpClient;

/* `ca_file` holds the authorities to trust; NULL means $SSL_CERT_FILE, else the system's. */
HttpClient *http_client_new(const char *ca_file, GError **error);
void http_client_free(HttpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpClient, http_client_free)

/* A NULL name ends a list, and a NULL value leaves that header out. */
typedef struct {
    const char *name;
    const char *value;
} HttpHeader;

typedef struct {
    const char *method; /* "GET", "POST", "DELETE" */
    const char *url;
    const HttpHeader *headers; /* optional; a control character in one fails the request */
    const char *body;          /* optional; ends in NUL */
    double timeout;            /* seconds for the whole exchange */
    size_t max_bytes;          /* of the response's body, once decompressed */
    const Cancel *cancel;      /* optional */
} HttpRequest;

/* Owns `body`: declare one with g_auto(HttpResponse) and = {0}. */
typedef struct {
    long status;
    double retry_after; /* seconds that Retry-After asks for, as a number or a date; else 0 */
    GString *body;
} HttpResponse;

void http_response_clear(HttpResponse *response);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpResponse, http_response_clear)

/* True if a whole response came, whatever its status; it replaces what `response` held. Otherwise
 * the error is ERROR_TIMEOUT, ERROR_CANCELLED, ERROR_INPUT (a bad URL or header) or ERROR_FAILED.
 * A message names the host, and nothing else of the URL or the headers. */
bool http_send(HttpClient *client, const HttpRequest *request, HttpResponse *response,
               GError **error);

/* A header of the last response, owned by `client` until its next request; NULL if absent. */
const char *http_response_header(HttpClient *client, const char *name);

/* Waits before a retry. False, with ERROR_CANCELLED, as soon as `cancel` is requested. */
bool http_pause(double seconds, const Cancel *cancel, GError **error);

/* Whether `host`, as GUri gives it, is this machine. Requests to it never go through a proxy. */
bool http_is_loopback(const char *host);
