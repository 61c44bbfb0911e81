/* Finds and masks the secrets in the input, whose spans must be in order and inside it. */
#include "secrets/secrets.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static SecretMatcher *matcher;
    if (!matcher)
        matcher = secret_matcher_new(SECRETS_TO_REPORT);
    Document document = {size % 2 ? ".pgpass.env" : "a.py", size ? (const char *)data : "", size};
    g_autoptr(GArray) secrets = secrets_find(matcher, &document);
    size_t end = 0;
    for (guint i = 0; i < secrets->len; i++) {
        Span span = g_array_index(secrets, Secret, i).span;
        g_assert(span.offset >= end && span.length > 0 && span.offset + span.length <= size);
        end = span.offset + span.length;
    }
    g_autofree char *text = g_strndup(document.text, size);
    g_free(secrets_mask(text));
    return 0;
}
