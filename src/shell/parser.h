/* What the parser of commands and the parser of words share. */
#pragma once

#include "shell/syntax.h"

typedef struct Document Document;

typedef struct {
    Arena *arena;
    const char *at;
    size_t *pieces;
    unsigned depth;
    unsigned substitutions; /* open parentheses around this place */
    bool past_limit;
    Document *documents; /* here-documents whose bodies follow the next line feed */
    Document *last_document;
} Parser;

typedef enum {
    WORD_BARE,     /* ends at white space or an operator */
    WORD_PATTERN,  /* the right side of =~, where ( ) and | belong to the word */
    WORD_DOCUMENT, /* the body of a here-document, to the end of the text */
} WordContext;

/* Zeroed memory that counts toward the limit. Past a limit, the parser jumps to the end. */
void *parser_make(Parser *parser, size_t size);

/* Goes one level deeper; false past the limit. The caller lowers `depth` afterwards either way. */
bool parser_descend(Parser *parser);

Word *parse_word(Parser *parser, WordContext context);

/* At "((": the expression, or NULL with nothing consumed if these are nested subshells. */
Word *parse_arithmetic(Parser *parser);

/* After "(": the commands, and the closing parenthesis. */
Node *parse_parenthesised(Parser *parser);

/* Reads `text`, which the arena owns, as a whole script. */
Node *parse_inner_script(Parser *parser, const char *text);

/* The redirection that starts here, or NULL. */
Redirect *parse_redirect(Parser *parser);

/* After a line feed: the bodies of the here-documents that wait for it. */
void parse_documents(Parser *parser);

/* Skips spaces, joined lines and a comment, but no line feed. */
void parser_skip_blanks(Parser *parser);

bool parser_take(Parser *parser, const char *spelling);

/* Whether a bare word ends before this character. */
bool parser_is_break(char c);
