#include "warehouse/files/text.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"
#define DOS_END_OF_FILE '\x1A' /* Ctrl-Z */

/* `mark` is a literal, which may hold a NUL. */
#define BEGINS_WITH(text, mark) begins_with(text, mark, sizeof(mark) - 1)

static bool begins_with(const FileText *text, const char *mark, size_t length)
{
    return (size_t)(text->end - text->start) >= length && memcmp(text->start, mark, length) == 0;
}

static void hold(FileText *text, GBytes *bytes)
{
    g_clear_pointer(&text->bytes, g_bytes_unref);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    text->bytes = bytes;
    text->start = size ? data : "";
    text->end = text->start + size;
}

static bool convert(FileText *text, const char *encoding, GError **error)
{
    /* DuckDB's and Python's name for it, which iconv lacks. */
    if (g_ascii_strcasecmp(encoding, "latin-1") == 0)
        encoding = "latin1";
    gsize length = 0;
    g_autoptr(GError) cause = NULL;
    char *utf8 =
        g_convert(text->start, text->end - text->start, "UTF-8", encoding, NULL, &length, &cause);
    if (!utf8)
        return fail(error, ERROR_INPUT, "cannot read it as %s: %s", encoding, cause->message);
    hold(text, g_bytes_new_take(utf8, length));
    text->converted = true;
    return true;
}

/* A NUL is valid UTF-8, but among the first bytes it means UTF-16 with no mark. */
static bool validate(const FileText *text, GError **error)
{
    const char *at = text->start;
    while (!g_utf8_validate_len(at, text->end - at, &at)) {
        if (*at || at < text->start + 2)
            return fail(error, ERROR_INPUT,
                        "line %zu is not UTF-8; name the file's encoding, as in --encoding %s",
                        text_position(text->start, at - text->start).line,
                        *at ? "cp1252" : "utf-16le");
        at++;
    }
    return true;
}

static bool has_one_kind_of_line_end(const FileText *text)
{
    size_t returns = 0;
    for (const char *at = text->start; (at = memchr(at, '\r', text->end - at)); at++, returns++)
        if (at + 1 == text->end || at[1] != '\n')
            return false;
    size_t feeds = 0;
    for (const char *at = text->start; returns && (at = memchr(at, '\n', text->end - at)); at++)
        feeds++;
    return feeds == returns;
}

/* Between quotes a carriage return is part of a value. */
static void unify_line_ends(FileText *text)
{
    char *unified = g_malloc(text->end - text->start);
    size_t length = 0;
    bool quoted = false;
    for (const char *at = text->start; at < text->end; at++) {
        quoted ^= *at == '"';
        if (*at != '\r' || quoted)
            unified[length++] = *at;
        else if (at + 1 == text->end || at[1] != '\n')
            unified[length++] = '\n';
    }
    hold(text, g_bytes_new_take(unified, length));
    text->converted = true;
}

bool file_text_read(FileText *text, const char *path, const char *encoding, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &cause);
    if (!file)
        return fail(error, ERROR_INPUT, "%s", cause->message);
    hold(text, g_mapped_file_get_bytes(file));

    if (BEGINS_WITH(text, "\xFF\xFE\0\0"))
        encoding = "UTF-32";
    else if (BEGINS_WITH(text, "\xFF\xFE") || BEGINS_WITH(text, "\xFE\xFF"))
        encoding = "UTF-16";
    else if (BEGINS_WITH(text, UTF8_MARK))
        encoding = NULL;
    if (encoding ? !convert(text, encoding, error) : !validate(text, error))
        return false;
    text->has_mark = BEGINS_WITH(text, UTF8_MARK);
    text->start += text->has_mark ? strlen(UTF8_MARK) : 0;
    /* A tool that kept the mark as text adds another, and DuckDB passes over only one. */
    for (; BEGINS_WITH(text, UTF8_MARK); text->start += strlen(UTF8_MARK))
        text->converted = true;
    for (; text->end > text->start && text->end[-1] == DOS_END_OF_FILE; text->end--)
        text->converted = true;
    if (!has_one_kind_of_line_end(text))
        unify_line_ends(text);
    return true;
}

void file_text_clear(FileText *text)
{
    g_clear_pointer(&text->bytes, g_bytes_unref);
}
