/* Long runs of base64's characters: either text in disguise, or a string that looks random. */
#pragma once

#include "secrets/secrets.h"

/* The first run at or after `from`, with the lines that carry it on. A length of 0 means none. */
Span runs_next(const Document *document, size_t from);

/* What the run decodes to, which the caller frees; NULL unless it begins as text. */
GString *runs_decode_text(const Document *document, Span run);

/* Whether it could be a key: random, and not a hash, an image, a certificate or the like. */
bool runs_is_suspect(const Document *document, Span run);

/* Whether `span` lies in the middle of a long run, where chance can spell a token's prefix. */
bool runs_surround(const Document *document, Span span);
