/* What the HTTP back ends share: the key, the exchange, retries and error messages. */
#pragma once

#include "base/json.h"
#include "model/backend.h"
#include "net/http.h"

/* One maker's protocol. */
typedef struct {
    const char *path;         /* after the base address */
    const char *key_variable; /* the environment variable that holds the key */
    const char *key_header;
    const char *key_prefix;
    HttpHeader extra_header;
    const char *maker_url; /* the base address by default, which needs a key */
    /* The body but for "model". */
    json_t *(*request)(const Prompt *prompt);
    /* False if `body` is no reply of this protocol. */
    bool (*read)(const json_t *body, Reply *reply);
} Protocol;

/* `base_url` may be NULL or empty, for the protocol's `maker_url`. */
Model *provider_open(const Protocol *protocol, const char *base_url, const ModelSpec *spec,
                     GError **error);

/* A new array of {"role", "content"} for the messages from index `first` on. */
json_t *provider_messages(const Prompt *prompt, size_t first);

/* Content that is a string, or a list of blocks of which only the text counts. The caller frees it.
 */
char *provider_content(const json_t *content);

/* The count at `key`, or 0. */
size_t provider_count(const json_t *object, const char *key);

extern const Protocol openai_protocol;
extern const Protocol anthropic_protocol;
extern const Protocol ollama_protocol;

/* The reply in the body of a successful response. */
bool provider_read(const Protocol *protocol, const char *body, size_t length, Reply *reply);
