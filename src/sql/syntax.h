/* The table of how dialects differ. Internal to sql/ and guard/. */
#pragma once

#include "sql/dialect.h"

#include <stdint.h>

typedef enum {
    /* Comments */
    NESTED_COMMENTS = 1 << 0,
    HASH_COMMENTS = 1 << 1,
    SLASH_COMMENTS = 1 << 2,
    CR_ENDS_COMMENT = 1 << 3,
    CR_MAY_END_COMMENT = 1 << 4, /* versions or clients disagree, so a lone CR is refused */
    /* Strings */
    BACKSLASH_ESCAPES = 1 << 5,
    DOUBLE_QUOTED_STRINGS = 1 << 6,
    ESCAPE_STRINGS = 1 << 7,  /* E'…' */
    UNICODE_QUOTES = 1 << 8,  /* U&'…' and U&"…" */
    RAW_STRINGS = 1 << 9,     /* r'…' */
    DOLLAR_STRINGS = 1 << 10, /* $$…$$ */
    DOLLAR_TAGS = 1 << 11,    /* $tag$…$tag$ */
    /* Names */
    BACKTICK_NAMES = 1 << 12,
    BRACKET_NAMES = 1 << 13,
    DOLLAR_IN_NAMES = 1 << 14,
    DIGIT_LED_NAMES = 1 << 15,
    HIGH_BYTES_IN_NAMES = 1 << 16, /* any character beyond ASCII, and not only letters */
    UNICODE_SPACES = 1 << 17,
    AT_PARAMETERS = 1 << 18,
    FOLDS_TO_LOWER = 1 << 19,
    FOLDS_TO_UPPER = 1 << 20,
    CASE_SENSITIVE_TABLES = 1 << 21, /* after folding */
    /* Queries */
    FROM_FIRST = 1 << 22,
    RECURSIVE_IS_IMPLIED = 1 << 23,
    RECURSIVE_SEES_ALL = 1 << 24, /* a recursive WITH's names hold in all of its bodies */
    ANGLE_TYPES = 1 << 25,        /* ARRAY<INT> */
    COLON_PATHS = 1 << 26,        /* document:key */
    DUAL_TABLE = 1 << 27,
} SqlFeature;

typedef struct {
    char name[12];
    char default_schema[8]; /* where a bare name leads on a new database; may be empty */
    uint32_t features;
} SqlSyntax;

extern const SqlSyntax sql_syntaxes[];

static inline bool sql_has(SqlDialect dialect, SqlFeature feature)
{
    return sql_syntaxes[dialect].features & feature;
}
