#include "shell/holes.h"

#include <string.h>

/* Enough to recognise a command by, and it keeps nested substitutions from growing. */
enum { LONGEST_LABEL = 160 };

#define HOLE_STARTS "\xFD\xFE"

/* Punctuation takes the overlong two-byte form, which no valid text holds. */
static void append_label_byte(GString *out, guchar c)
{
    if (c >= ELEMENT_END)
        return;
    if (c < 0x80 && !g_ascii_isalnum(c) && c != '_') {
        g_string_append_c(out, (char)(0xC0 | c >> 6));
        c = 0x80 | (c & 0x3F);
    }
    g_string_append_c(out, (char)c);
}

const char *hole_new(Arena *arena, HoleKind kind, const char *label, gssize length)
{
    size_t kept = strnlen(label, length < 0 ? LONGEST_LABEL : MIN(length, LONGEST_LABEL));
    GString *hole = g_string_sized_new(2 * kept + 2);
    g_string_append_c(hole, (char)kind);
    for (size_t i = 0; i < kept; i++)
        append_label_byte(hole, label[i]);
    g_string_append_c(hole, (char)HOLE_END);
    return arena_finish(arena, hole);
}

bool text_is_exact(const char *text)
{
    return !strchr(text, HOLE_PLAIN) && !text_is_unknown(text);
}

bool text_is_unknown(const char *text)
{
    return strchr(text, HOLE_ANY) != NULL;
}

static void append_label(GString *out, const char *at, const char *end, HoleSpelling spelling)
{
    for (; at < end; at++) {
        char c = *at;
        if ((c & 0xFE) == 0xC0 && at + 1 < end)
            c = (char)((c & 1) << 6 | (*++at & 0x3F));
        if (spelling == HOLES_AS_WORDS && !g_ascii_isalnum(c))
            c = '_';
        g_string_append_c(out, c ? c : ' ');
    }
}

const char *holes_spell(Arena *arena, const char *text, HoleSpelling spelling)
{
    if (text_is_exact(text))
        return text;
    GString *out = g_string_new(NULL);
    for (const char *hole; (hole = strpbrk(text, HOLE_STARTS));) {
        const char *end = strchrnul(hole, HOLE_END);
        g_string_append_len(out, text, hole - text);
        if (spelling == HOLES_AS_TYPED) {
            append_label(out, hole + 1, end, spelling);
        } else if ((guchar)*hole == HOLE_PLAIN) {
            g_string_append_c(out, '0');
        } else {
            append_label(out, hole + 1, end, spelling);
            g_string_append(out, HOLE_WORD_END);
        }
        text = *end ? end + 1 : end;
    }
    return arena_finish(arena, g_string_append(out, text));
}

const char *text_sole_unknown(Arena *arena, const char *text)
{
    text += strspn(text, " \t\n");
    const char *end = text_starts_unknown(text) ? strchr(text, HOLE_END) : NULL;
    if (!end || end[1 + strspn(end + 1, " \t\n")])
        return NULL;
    return holes_spell(arena, arena_copy(arena, text, end - text), HOLES_AS_TYPED);
}

void holes_disarm(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        /* One comparison finds both, as NUL wraps around to the top. */
        if ((guchar)(text[i] - 1) >= ELEMENT_END - 1)
            text[i] = text[i] ? '?' : ' ';
    }
}
