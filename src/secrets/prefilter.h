/* Finds the few places in a text where some rule's literal stands, in one pass for all rules. */
#pragma once

#include "secrets/rule.h"

enum {
    PREFILTER_WIDTH = 4, /* bytes of each literal that the pass looks at */
    PREFILTER_BUCKETS = 64,
    PREFILTER_MAX_LITERALS = 384, /* asserted as the tables are read */
};

typedef struct {
    const SecretRule *rule;
    const char *text; /* an anchor, or the last word of a field's name */
    guint8 length;
    guint8 before; /* bytes of a field's name that come before `text` */
    guint16 next;  /* in the same bucket; 0 ends the chain */
} Literal;

/* Literals that begin alike share a bucket, and each bucket is a bit. */
typedef struct {
    guint64 buckets_with[PREFILTER_WIDTH][256]; /* this byte in this place */
    guint16 first[PREFILTER_BUCKETS];
    guint16 last[PREFILTER_BUCKETS];
    guint16 count;
    Literal literals[PREFILTER_MAX_LITERALS];
} Prefilter;

/* Fills a zeroed prefilter from the rule tables. It takes a few microseconds. */
void prefilter_init(Prefilter *prefilter);

/* `place` is the anchor, or the last word of the field's name. */
typedef void (*LiteralFound)(void *data, const SecretRule *rule, Span place);

/* Reports places in order, and the rules of one place in the order of the tables. */
void prefilter_scan(const Prefilter *prefilter, const Document *document, LiteralFound found,
                    void *data);
