/* The literal that is assigned to a name, in any of the languages that data teams write. */
#pragma once

#include "secrets/patterns.h"
#include "secrets/rule.h"

/* A quote, perhaps escaped, as in a notebook's cell. */
#define QUOTE "\\\\{0,3}[\"']"

/* `word` is the last word of the name. The grade is GRADE_REFERENCE if no literal follows. */
Candidate field_value(Patterns *patterns, const Document *document, Span word);
