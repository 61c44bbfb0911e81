/* Regular expressions, each compiled when it is first used. */
#pragma once

#include "base/text.h"

typedef struct Patterns Patterns;

Patterns *patterns_new(void);
void patterns_free(Patterns *patterns);

typedef enum {
    PATTERN_AT,          /* from exactly `start`; case matters */
    PATTERN_AT_ANY_CASE, /* from exactly `start` */
    PATTERN_WHOLE,       /* from `start` to the end of the text; case matters */
    PATTERN_ANYWHERE,    /* at or after `start`, in any case */
} PatternUse;

/* `pattern` is static, and known by its address. */
bool patterns_match(Patterns *patterns, const char *pattern, PatternUse use, const char *text,
                    size_t length, size_t start);

/* Group `number` of the last match; a length of 0 if it took no part. */
Span patterns_group(const Patterns *patterns, unsigned number);
