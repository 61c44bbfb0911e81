#include "model/provider.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_TRIES = 4,
    /* A person is waiting. A server that asks for longer gets an error instead of a silent hang. */
    MAX_PAUSE_SECONDS = 60,
    /* Of an error page that is not JSON. */
    QUOTED_BYTES = 300,
};

static const double FIRST_PAUSE_SECONDS = 0.5;

typedef struct {
    const Protocol *protocol;
    char *name;
    char *model;
    char *url;
    char *key; /* NULL if there is none */
    double timeout;
} Provider;

json_t *provider_messages(const Prompt *prompt, size_t first)
{
    json_t *messages = json_array();
    for (size_t i = first; i < prompt->count; i++) {
        const Message *message = &prompt->messages[i];
        json_array_append_new(messages,
                              json_pack("{ss so}", "role", message_role_name(message->role),
                                        "content", json_text(message->text)));
    }
    return messages;
}

char *provider_content(const json_t *content)
{
    GString *text = g_string_new(json_string_value(content));
    size_t i;
    const json_t *block;
    json_array_foreach (content, i, block) {
        if (g_strcmp0(json_text_at(block, "type"), "text") == 0 && json_text_at(block, "text"))
            g_string_append(text, json_text_at(block, "text"));
    }
    return g_string_free(text, FALSE);
}

size_t provider_count(const json_t *object, const char *key)
{
    return CLAMP(json_integer_value(json_object_get(object, key)), 0, G_MAXINT32);
}

bool provider_read(const Protocol *protocol, const char *body, size_t length, Reply *reply)
{
    g_autoptr(json_t) parsed = json_loadb(body, length, 0, NULL);
    return protocol->read(parsed, reply);
}

/* What the server says went wrong. Some servers quote the key back. */
static char *complaint_of(const Provider *provider, const HttpResponse *response)
{
    g_autoptr(json_t) body = json_loadb(response->body->str, response->body->len, 0, NULL);
    const char *message = json_text_at(json_object_get(body, "error"), "message");
    message = message ? message : json_text_at(body, "error");
    g_autoptr(GString) said = g_string_new(message ? message : response->body->str);
    if (provider->key)
        g_string_replace(said, provider->key, "[key]", 0);
    if (!message)
        g_string_truncate(said, QUOTED_BYTES);
    return text_visible(g_strstrip(said->str), TEXT_ONE_LINE);
}

static bool fail_with_response(const Provider *provider, const HttpResponse *response,
                               GError **error)
{
    g_autofree char *complaint = complaint_of(provider, response);
    g_autoptr(GString) advice = g_string_new(NULL);
    if (response->status == 401 || response->status == 403)
        g_string_printf(advice, "; check %s", provider->protocol->key_variable);
    else if (response->retry_after > 0)
        g_string_printf(advice, "; try again in %.0f seconds", response->retry_after);
    return fail(error, ERROR_FAILED, "%s answered HTTP %ld%s: %s%s", provider->name,
                response->status, response->status == 200 ? " with no whole reply" : "",
                *complaint ? complaint : "(an empty body)", advice->str);
}

static bool worth_retrying(const HttpResponse *response)
{
    /* OpenAI answers 429 when the credit is spent too, which no wait mends. */
    if (response->status == 429)
        return !strstr(response->body->str, "insufficient_quota");
    return response->status == 408 || response->status == 409 || response->status >= 500;
}

/* A temperature of 0 makes answers repeatable, but reasoning models reject any. */
static bool drop_rejected_temperature(json_t *request, const HttpResponse *response)
{
    return response->status == 400 && strstr(response->body->str, "temperature") &&
           json_object_del(request, "temperature") == 0;
}

static bool post(const Provider *provider, HttpClient *client, const json_t *request,
                 const Cancel *cancel, HttpResponse *response, GError **error)
{
    const Protocol *protocol = provider->protocol;
    g_autofree char *credential =
        provider->key ? g_strconcat(protocol->key_prefix, provider->key, NULL) : NULL;
    const HttpHeader headers[] = {{"Content-Type", "application/json"},
                                  {protocol->key_header, credential},
                                  protocol->extra_header,
                                  {0}};
    g_autoptr(GString) body = g_string_new(NULL);
    json_append(body, request);
    HttpRequest post = {.method = "POST",
                        .url = provider->url,
                        .headers = headers,
                        .body = body->str,
                        .timeout = provider->timeout,
                        .max_bytes = MODEL_MAX_REPLY_BYTES,
                        .cancel = cancel};
    if (!http_send(client, &post, response, error)) {
        g_prefix_error(error, "%s: ", provider->name);
        return false;
    }
    /* The makers' own clients prefer this header to Retry-After. */
    const char *milliseconds = http_response_header(client, "retry-after-ms");
    if (milliseconds && g_ascii_isdigit(*milliseconds))
        response->retry_after = g_ascii_strtod(milliseconds, NULL) / 1000;
    return true;
}

static bool complete(void *data, const Prompt *prompt, const Cancel *cancel, Reply *reply,
                     GError **error)
{
    const Provider *provider = data;
    g_autoptr(HttpClient) client = http_client_new(NULL, error);
    if (!client)
        return false;
    g_autoptr(json_t) request = provider->protocol->request(prompt);
    json_object_set_new(request, "model", json_text(provider->model));

    g_auto(HttpResponse) response = {0};
    for (int tries = 1;; tries++) {
        if (!post(provider, client, request, cancel, &response, error))
            return false;
        if (response.status == 200 &&
            provider_read(provider->protocol, response.body->str, response.body->len, reply))
            return true;
        if (drop_rejected_temperature(request, &response))
            continue;
        /* The jitter keeps parallel callers from coming back together. */
        double backoff = FIRST_PAUSE_SECONDS * (1 << (tries - 1)) * g_random_double_range(0.75, 1);
        double pause = response.retry_after > 0 ? response.retry_after : backoff;
        if (!worth_retrying(&response) || tries >= MAX_TRIES || pause > MAX_PAUSE_SECONDS)
            return fail_with_response(provider, &response, error);
        if (!http_pause(pause, cancel, error))
            return false;
    }
}

static void provider_free(void *data)
{
    Provider *provider = data;
    g_free(provider->name);
    g_free(provider->model);
    g_free(provider->url);
    g_free(provider->key);
    g_free(provider);
}

static char *read_key(const char *variable)
{
    g_autofree char *key = g_strdup(g_getenv(variable));
    return key && *g_strstrip(key) ? g_steal_pointer(&key) : NULL;
}

/* A query string, which Azure's addresses have, stays at the end. */
static char *join_url(const char *base, const char *path)
{
    size_t length = strcspn(base, "?");
    const char *query = base + length;
    while (length > 0 && base[length - 1] == '/')
        length--;
    return g_strdup_printf("%.*s%s%s", (int)length, base, path, query);
}

Model *provider_open(const Protocol *protocol, const char *base_url, const ModelSpec *spec,
                     GError **error)
{
    bool to_maker = !base_url || !*base_url;
    char *key = read_key(protocol->key_variable);
    if (to_maker && !key) {
        fail(error, ERROR_INPUT, "%s needs a key: set %s", spec->name, protocol->key_variable);
        return NULL;
    }
    Provider *provider = g_new(Provider, 1);
    *provider = (Provider){
        .protocol = protocol,
        .name = g_strdup(spec->name),
        .model = g_strdup(spec->argument),
        .url = join_url(to_maker ? protocol->maker_url : base_url, protocol->path),
        .key = key,
        .timeout = spec->timeout,
    };
    return model_new(spec->name, complete, provider, provider_free);
}
