/* Finds the few places in a text where some rule's literal stands, in one pass for all rules. */
#pragma once

#include "secrets/rule.h"

/* `place` is the anchor, or the last word of the field's name. */
typedef void (*LiteralFound)(void *data, const SecretRule *rule, Span place);

/* Reports places in order, and the rules of one word in the order of the tables. */
void prefilter_scan(const Document *document, LiteralFound found, void *data);
