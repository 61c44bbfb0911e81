/* The byte order mark that some editors and hosts put before UTF-8. */
#pragma once

#include <string.h>

/* The bytes to skip at the start of `text`: 0 if it has no mark. */
static inline size_t bom_length(const char *text, size_t length)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
