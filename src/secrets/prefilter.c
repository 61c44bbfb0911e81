#include "secrets/prefilter.h"

#include <string.h>

enum { SHORTEST_LITERAL = 3, LONGEST_AMBIGUOUS_WORD = 4 };

static void add_literal(Prefilter *prefilter, Literal literal)
{
    const guchar *text = (const guchar *)literal.text;
    guint32 start = (text[0] | text[1] << 8 | text[2] << 16) | 0x202020;
    unsigned bucket = start * 0x9E3779B1U >> 26;
    guint64 bit = 1ULL << bucket;
    for (int place = 0; place < MIN(literal.length, PREFILTER_WIDTH); place++) {
        prefilter->buckets_with[place][text[place]] |= bit;
        if (!rule_has_prefix(literal.rule) && g_ascii_isalpha(text[place]))
            prefilter->buckets_with[place][text[place] ^ ' '] |= bit;
    }
    /* No literal holds a NUL, so its entry collects the buckets that take any last byte. */
    if (literal.length == SHORTEST_LITERAL)
        prefilter->buckets_with[SHORTEST_LITERAL][0] |= bit;

    guint16 index = ++prefilter->count;
    g_assert(index < PREFILTER_MAX_LITERALS && literal.length >= SHORTEST_LITERAL);
    prefilter->literals[index] = literal;
    if (prefilter->last[bucket])
        prefilter->literals[prefilter->last[bucket]].next = index;
    else
        prefilter->first[bucket] = index;
    prefilter->last[bucket] = index;
}

static void add_rule(Prefilter *prefilter, const SecretRule *rule)
{
    for (const char *word = rule->fields ? rule->fields : rule->anchors; word && *word;) {
        const char *start = word;
        const char *end = word;
        for (; *end && *end != ' '; end++) {
            if (*end == '_' && rule->fields)
                start = end + 1;
        }
        add_literal(prefilter, (Literal){rule, start, end - start, start - word, 0});
        word = *end ? end + 1 : end;
    }
}

void prefilter_init(Prefilter *prefilter)
{
    for (const SecretRule *rule = token_rules; rule->name; rule++)
        add_rule(prefilter, rule);
    for (const SecretRule *rule = credential_rules; rule->name; rule++)
        add_rule(prefilter, rule);
    guint64 *last_place = prefilter->buckets_with[SHORTEST_LITERAL];
    for (int byte = 1; byte < 256; byte++)
        last_place[byte] |= last_place[0];
}

static bool is_joiner(char c)
{
    return c == '_' || c == '-' || c == '.';
}

/* Whether the rest of the field's name stands before `at`. */
static bool name_precedes(const Literal *literal, const char *text, size_t at)
{
    if (literal->before == 0) {
        /* "bypass" and "compass" are no passwords, while "dbPass" is. */
        return literal->length > LONGEST_AMBIGUOUS_WORD || at == 0 ||
               !g_ascii_isalpha(text[at - 1]) ||
               (g_ascii_islower(text[at - 1]) && g_ascii_isupper(text[at]));
    }
    for (int back = 1; back <= literal->before; back++) {
        if (literal->text[-back] == '_') {
            while (at > 0 && is_joiner(text[at - 1]))
                at--;
        } else if (at == 0 || (text[--at] | ' ') != literal->text[-back]) {
            return false;
        }
    }
    return true;
}

static bool stands_at(const Literal *literal, const Document *document, size_t at)
{
    const char *text = document->text + at;
    size_t left = document->length - at;
    if (literal->length > left)
        return false;
    if (literal->rule->fields && literal->length < left && g_ascii_islower(text[literal->length]))
        return false;
    char fold = rule_has_prefix(literal->rule) ? 0 : ' ';
    for (int i = literal->length - 1; i >= 0; i--) {
        if ((text[i] | fold) != (literal->text[i] | fold))
            return false;
    }
    return !literal->rule->fields || name_precedes(literal, document->text, at);
}

static inline guint64 buckets_at(const Prefilter *prefilter, const guchar *text)
{
    return prefilter->buckets_with[0][text[0]] & prefilter->buckets_with[1][text[1]] &
           prefilter->buckets_with[2][text[2]] & prefilter->buckets_with[3][text[3]];
}

/* The first place from `at` where a literal may begin, or else `end`. */
static size_t next_place(const Prefilter *prefilter, const guchar *text, size_t at, size_t end)
{
    while (at + 4 <= end &&
           !(buckets_at(prefilter, text + at) | buckets_at(prefilter, text + at + 1) |
             buckets_at(prefilter, text + at + 2) | buckets_at(prefilter, text + at + 3)))
        at += 4;
    while (at < end && !buckets_at(prefilter, text + at))
        at++;
    return at;
}

void prefilter_scan(const Prefilter *prefilter, const Document *document, LiteralFound found,
                    void *data)
{
    const guchar *text = (const guchar *)document->text;
    /* A literal in the very last bytes has no secret after it. */
    size_t end = document->length - MIN(document->length, PREFILTER_WIDTH - 1);
    for (size_t at = 0; (at = next_place(prefilter, text, at, end)) < end; at++) {
        for (guint64 buckets = buckets_at(prefilter, text + at); buckets; buckets &= buckets - 1) {
            for (guint16 index = prefilter->first[__builtin_ctzll(buckets)]; index;) {
                const Literal *literal = &prefilter->literals[index];
                if (stands_at(literal, document, at))
                    found(data, literal->rule, (Span){at, literal->length});
                index = literal->next;
            }
        }
    }
}
