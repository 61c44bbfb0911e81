#include "secrets/patterns.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MAX_GROUPS = 8,
    USES_BEFORE_JIT = 64, /* machine code costs about as much as this many interpreted matches */
};

typedef struct {
    pcre2_code *code;
    unsigned uses;
} Compiled;

struct Patterns {
    GHashTable *compiled[PATTERN_ANYWHERE + 1];
    pcre2_match_data *match;
    int groups;
};

static void compiled_free(void *data)
{
    Compiled *compiled = data;
    pcre2_code_free(compiled->code);
    g_free(compiled);
}

Patterns *patterns_new(void)
{
    return g_new0(Patterns, 1);
}

void patterns_free(Patterns *patterns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(patterns->compiled); i++)
        g_clear_pointer(&patterns->compiled[i], g_hash_table_unref);
    pcre2_match_data_free(patterns->match);
    g_free(patterns);
}

static const pcre2_code *code_of(Patterns *patterns, const char *pattern, PatternUse use)
{
    static const uint32_t options[] = {
        [PATTERN_AT] = PCRE2_ANCHORED,
        [PATTERN_AT_ANY_CASE] = PCRE2_ANCHORED | PCRE2_CASELESS,
        [PATTERN_WHOLE] = PCRE2_ANCHORED | PCRE2_ENDANCHORED,
        [PATTERN_ANYWHERE] = PCRE2_CASELESS,
    };
    if (!patterns->compiled[use])
        patterns->compiled[use] = g_hash_table_new_full(NULL, NULL, NULL, compiled_free);
    Compiled *compiled = g_hash_table_lookup(patterns->compiled[use], pattern);
    if (!compiled) {
        int problem;
        PCRE2_SIZE offset;
        compiled = g_new0(Compiled, 1);
        /* An anchored match must not search far ahead for a byte that it will need. */
        uint32_t search = use == PATTERN_ANYWHERE ? 0 : PCRE2_NO_START_OPTIMIZE;
        compiled->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                       options[use] | search, &problem, &offset, NULL);
        if (!compiled->code)
            g_error("cannot compile the secret pattern %s at %zu", pattern, offset);
        g_hash_table_insert(patterns->compiled[use], (char *)pattern, compiled);
    }
    if (++compiled->uses == USES_BEFORE_JIT)
        pcre2_jit_compile(compiled->code, PCRE2_JIT_COMPLETE);
    return compiled->code;
}

bool patterns_match(Patterns *patterns, const char *pattern, PatternUse use, const char *text,
                    size_t length, size_t start)
{
    if (!patterns->match)
        patterns->match = pcre2_match_data_create(MAX_GROUPS, NULL);
    const pcre2_code *code = code_of(patterns, pattern, use);
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    patterns->groups = pcre2_match(code, subject, length, start, 0, patterns->match, NULL);
    if (patterns->groups == PCRE2_ERROR_JIT_STACKLIMIT)
        patterns->groups =
            pcre2_match(code, subject, length, start, PCRE2_NO_JIT, patterns->match, NULL);
    return patterns->groups > 0;
}

Span patterns_group(const Patterns *patterns, unsigned number)
{
    if ((int)number >= patterns->groups)
        return (Span){0};
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(patterns->match) + 2 * number;
    return (Span){ends[0], ends[1] - ends[0]};
}
