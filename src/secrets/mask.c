#include "secrets/secrets.h"

#include <glib.h>
#include <string.h>

char *secrets_mask(const char *text)
{
    if (!strstr(text, "://"))
        return g_strdup(text);
    g_autoptr(GRegex) url = g_regex_new("://[^\\s/:@]*:\\K[^\\s/]+(?=@)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(url, text, -1, 0, SECRET_MASK, 0, NULL);
}
