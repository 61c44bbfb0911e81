/* Appending to a GString with no call into GLib, whose cost shows at a million cells. */
#pragma once

#include <glib.h>
#include <string.h>

/* Lengthens `out`, and returns where the new bytes go. */
static inline char *buffer_extend(GString *out, size_t length)
{
    size_t start = out->len;
    if (start + length < out->allocated_len) {
        out->len += length;
        out->str[out->len] = '\0';
    } else {
        g_string_set_size(out, start + length);
    }
    return out->str + start;
}

static inline void buffer_append(GString *out, const char *text, size_t length)
{
    memcpy(buffer_extend(out, length), text, length);
}

static inline void buffer_pad(GString *out, size_t spaces)
{
    memset(buffer_extend(out, spaces), ' ', spaces);
}

static inline void buffer_repeat(GString *out, const char *piece, size_t times)
{
    for (size_t i = 0; i < times; i++)
        g_string_append(out, piece);
}

/* Ends the line, without the padding at its end. */
static inline void buffer_end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        out->len--;
    buffer_append(out, "\n", 1);
}
