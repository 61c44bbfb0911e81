#include "base/json.h"

#include <string.h>

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static const char *append_special(GString *out, const char *at, const char *end)
{
    static const char short_escapes[128] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    gunichar c = (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(c)) {
        g_string_append_unichar(out, 0xFFFD);
        return at + 1;
    }
    if (c < 0x80 && short_escapes[c])
        g_string_append_c(g_string_append_c(out, '\\'), short_escapes[c]);
    else if (c < 0xA0) /* C1 controls too: JSON is often printed on a terminal */
        g_string_append_printf(out, "\\u%04x", c);
    else
        g_string_append_len(out, at, g_utf8_next_char(at) - at);
    return g_utf8_next_char(at);
}

void json_append_text(GString *out, const char *text, gssize length)
{
    if (!text) {
        g_string_append(out, "null");
        return;
    }
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    g_string_append_c(out, '"');
    while (text < end) {
        const char *plain = text;
        while (text < end && *text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            text++;
        g_string_append_len(out, plain, text - plain);
        if (text < end)
            text = append_special(out, text, end);
    }
    g_string_append_c(out, '"');
}

static int append_piece(const char *piece, size_t size, void *out)
{
    g_string_append_len(out, piece, (gssize)size);
    return 0;
}

void json_append(GString *out, const json_t *value)
{
    json_dump_callback(value, append_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
}
