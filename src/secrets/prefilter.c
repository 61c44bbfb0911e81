#include "secrets/prefilter.h"

#include <pthread.h>
#include <string.h>

enum {
    WIDTH = 4, /* bytes of each literal that the pass looks at */
    BUCKETS = 64,
    MAX_LITERALS = 384, /* asserted as the tables are read */
    SHORTEST_LITERAL = 3,
    /* A literal that short takes any last byte, which would dull a bucket that it shared. */
    SHORT_BUCKETS = 16,
    LONGEST_AMBIGUOUS_WORD = 4,
};

/* Links are indexes, and 0 ends a chain. */
typedef struct {
    const SecretRule *rule;
    const char *text; /* an anchor, or the last word of a field's name */
    guint8 length;
    guint8 before;     /* bytes of a field's name that come before `text` */
    guint16 next_word; /* in the same bucket */
    guint16 next_use;  /* of the same word by another field */
    guint16 last_use;
} Literal;

/* Literals that begin alike share a bucket, and each bucket is a bit. */
typedef struct {
    guint64 buckets_with[WIDTH][256]; /* this byte in this place */
    guint16 first[BUCKETS];
    guint16 count;
    Literal literals[MAX_LITERALS];
} Prefilter;

static unsigned bucket_of(const Literal *literal)
{
    const guchar *text = (const guchar *)literal->text;
    guint32 hash = ((text[0] | text[1] << 8 | text[2] << 16) | 0x202020) * 0x9E3779B1U >> 16;
    return literal->length == SHORTEST_LITERAL ? hash % SHORT_BUCKETS
                                               : SHORT_BUCKETS + hash % (BUCKETS - SHORT_BUCKETS);
}

static void mark_bytes(Prefilter *prefilter, const Literal *literal, guint64 bucket_bit)
{
    for (int place = 0; place < MIN(literal->length, WIDTH); place++) {
        guchar byte = (guchar)literal->text[place];
        prefilter->buckets_with[place][byte] |= bucket_bit;
        if (!rule_has_prefix(literal->rule) && g_ascii_isalpha(byte))
            prefilter->buckets_with[place][byte ^ ' '] |= bucket_bit;
    }
}

static void add_literal(Prefilter *prefilter, Literal literal)
{
    guint16 index = literal.last_use = ++prefilter->count;
    g_assert(index < MAX_LITERALS && literal.length >= SHORTEST_LITERAL);
    prefilter->literals[index] = literal;
    unsigned bucket = bucket_of(&literal);
    guint16 *link = &prefilter->first[bucket];
    for (; *link; link = &prefilter->literals[*link].next_word) {
        Literal *word = &prefilter->literals[*link];
        if (literal.rule->fields && word->rule->fields && word->length == literal.length &&
            memcmp(word->text, literal.text, literal.length) == 0) {
            prefilter->literals[word->last_use].next_use = index;
            word->last_use = index;
            return;
        }
    }
    *link = index;
    mark_bytes(prefilter, &literal, 1ULL << bucket);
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
        add_literal(prefilter, (Literal){rule, start, end - start, .before = start - word});
        word = *end ? end + 1 : end;
    }
}

/* Built on first use, in a few microseconds, and constant from then on. */
static Prefilter shared;
static pthread_once_t shared_once = PTHREAD_ONCE_INIT;

static void build_shared(void)
{
    for (const SecretRule *rule = token_rules; rule->name; rule++)
        add_rule(&shared, rule);
    for (const SecretRule *rule = credential_rules; rule->name; rule++)
        add_rule(&shared, rule);
    for (int byte = 0; byte < 256; byte++)
        shared.buckets_with[SHORTEST_LITERAL][byte] |= (1ULL << SHORT_BUCKETS) - 1;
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

static bool stands_at(const Literal *word, const Document *document, size_t at)
{
    const char *text = document->text + at;
    size_t left = document->length - at;
    /* No secret follows a word that ends the text, or a field's name that goes on. */
    if (word->length >= left || (word->rule->fields && g_ascii_islower(text[word->length])))
        return false;
    char fold = rule_has_prefix(word->rule) ? 0 : ' ';
    for (int i = word->length - 1; i >= 0; i--) {
        if ((text[i] | fold) != (word->text[i] | fold))
            return false;
    }
    return true;
}

static void report_bucket(const Prefilter *prefilter, int bucket, const Document *document,
                          size_t at, LiteralFound found, void *data)
{
    const Literal *literals = prefilter->literals;
    for (guint16 word = prefilter->first[bucket]; word; word = literals[word].next_word) {
        if (!stands_at(&literals[word], document, at))
            continue;
        for (guint16 use = word; use; use = literals[use].next_use) {
            const Literal *literal = &literals[use];
            if (!literal->rule->fields || name_precedes(literal, document->text, at))
                found(data, literal->rule, (Span){at, literal->length});
        }
    }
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

void prefilter_scan(const Document *document, LiteralFound found, void *data)
{
    pthread_once(&shared_once, build_shared);
    const Prefilter *prefilter = &shared;
    const guchar *text = (const guchar *)document->text;
    size_t end = document->length - MIN(document->length, WIDTH - 1);
    for (size_t at = 0; (at = next_place(prefilter, text, at, end)) < end; at++) {
        for (guint64 buckets = buckets_at(prefilter, text + at); buckets; buckets &= buckets - 1)
            report_bucket(prefilter, __builtin_ctzll(buckets), document, at, found, data);
    }
}
