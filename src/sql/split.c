/* Finds where a statement ends, and loads its tokens. */
#include "sql/reader.h"
#include "sql/tokens.h"

typedef struct {
    uint32_t open[SQL_MAX_DEPTH]; /* indexes of the brackets not yet closed */
    size_t depth;
    size_t cases;  /* CASE … END */
    size_t blocks; /* BEGIN … END in a routine's body */
    SqlKeyword verb;
    bool has_source; /* an INSERT has its rows, an UPDATE its SET, an ALTER its action */
} Progress;

/* All reserved, so none can be a name. */
static const char tsql_statement_words[] =
    "select insert update delete merge create alter drop truncate exec execute declare set use "
    "grant deny revoke begin end if else while print raiserror waitfor commit rollback save dbcc "
    "backup restore kill shutdown reconfigure checkpoint bulk open close fetch deallocate return "
    "goto break continue revert setuser readtext writetext updatetext";

static Cursor last_token(const Tokens *tokens)
{
    return &tokens->items[tokens->count - 1];
}

static void push(Tokens *tokens, SqlToken token)
{
    if (tokens->count == tokens->capacity) {
        tokens->capacity = MAX(tokens->capacity * 2, 64);
        tokens->items = g_renew(SqlToken, tokens->items, tokens->capacity);
    }
    tokens->items[tokens->count++] = token;
}

static void note_problem(Tokens *tokens, const char *problem, Cursor token)
{
    if (!tokens->problem) {
        tokens->problem = problem;
        tokens->problem_span = token_span(token);
    }
}

/* Whether a word that can start a T-SQL statement is a clause of the one being read. */
static bool tsql_word_continues(const Tokens *tokens, Progress *progress, Cursor word)
{
    Cursor previous = last_token(tokens);
    SqlKeyword verb = progress->verb;
    bool lists_privileges = token_in(tokens, &tokens->items[1], "grant deny revoke");
    if (previous->kind == TOKEN_DOT || previous->kind == TOKEN_COMMA || progress->cases > 0 ||
        token_in(tokens, previous,
                 "union all except intersect as for then grant deny revoke with") ||
        (previous->keyword == KW_ON && (word->keyword == KW_UPDATE || word->keyword == KW_DELETE) &&
         verb != KW_SET))
        return word->keyword != KW_DROP || verb == KW_ALTER || previous->keyword == KW_AS;
    switch (word->keyword) {
    case KW_FETCH:
        return token_in(tokens, previous, "row rows");
    case KW_SET:
        return verb == KW_MERGE || (verb == KW_UPDATE && !progress->has_source) ||
               token_in(tokens, previous, "delete update") ||
               (verb == KW_ALTER && !progress->has_source);
    case KW_MERGE:
        if (token_in(tokens, previous, "inner left right full outer"))
            return true;
        break;
    case KW_INSERT:
        if (token_is(tokens, previous, "bulk"))
            return true;
        break;
    default:
        break;
    }
    if (token_is(tokens, word, "if"))
        return (verb == KW_DROP && tokens->count == 3) ||
               token_in(tokens, previous, "column constraint");
    if (verb == KW_ALTER)
        return (!progress->has_source && (word->keyword == KW_DROP || word->keyword == KW_ALTER));
    if (verb == KW_INSERT)
        return !progress->has_source && token_in(tokens, word, "select exec execute");
    return verb == KW_WITH || previous->keyword == KW_OR ||
           (lists_privileges && previous->keyword == KW_CREATE);
}

/* T-SQL needs no semicolon between statements. */
static bool starts_tsql_statement(const Tokens *tokens, Progress *progress, Cursor word)
{
    if (word->kind != TOKEN_WORD || progress->depth > 0 || tokens->defines_routine)
        return false;
    bool is_statement_word = token_in(tokens, word, tsql_statement_words);
    if (tokens->count > 1 && is_statement_word && !tsql_word_continues(tokens, progress, word))
        return true;
    if (tokens->count == 1 || (progress->verb == KW_WITH && is_statement_word))
        progress->verb = word->keyword;
    else if (is_statement_word || token_in(tokens, word, "values add"))
        progress->has_source = true;
    return false;
}

/* CREATE [OR REPLACE] [DEFINER = user@host] [TEMP] PROCEDURE, within the first few tokens. */
static bool names_routine(const Tokens *tokens, Cursor word)
{
    enum { LATEST = 12 };
    Cursor first = &tokens->items[1];
    if (tokens->count < 2 || tokens->count > LATEST ||
        (first->keyword != KW_CREATE && first->keyword != KW_ALTER) ||
        !token_in(tokens, word, "procedure proc function trigger event task"))
        return false;
    for (Cursor token = first + 1; token <= last_token(tokens); token++) {
        if (token_is(tokens, token, "definer"))
            return range_find_listed(tokens, (Range){token, last_token(tokens) + 1}, "view") >
                   last_token(tokens);
        if (!token_in(tokens, token, "or replace alter temp temporary secure aggregate constraint"))
            return false;
    }
    return first->keyword == KW_CREATE || tokens->lexer.dialect == SQL_TSQL;
}

static void track_word(Tokens *tokens, Progress *progress, Cursor word)
{
    Cursor previous = last_token(tokens);
    if (!tokens->defines_routine && tokens->items[1].keyword != KW_SELECT)
        tokens->defines_routine = names_routine(tokens, word);
    if (previous->kind == TOKEN_QUOTED && token_is(tokens, word, "uescape"))
        note_problem(tokens, "UESCAPE can disguise a name; spell the name out", word);
    if (word->keyword == KW_CASE && previous->keyword != KW_END && previous->keyword != KW_AS) {
        tokens->too_deep |= ++progress->cases > SQL_MAX_DEPTH;
    } else if (word->keyword == KW_END && progress->cases > 0 &&
               previous->kind != TOKEN_SEMICOLON) {
        progress->cases--;
    } else if (word->keyword == KW_BEGIN && tokens->defines_routine && progress->depth == 0) {
        /* Only the outermost counts in SQLite, where BEGIN may also be a name. */
        progress->blocks = tokens->lexer.dialect == SQL_SQLITE ? 1 : progress->blocks + 1;
    }
}

/* A block closes at "; END", unless that is the END of an IF or a loop. */
static void track_block_end(const Tokens *tokens, Progress *progress, Cursor next)
{
    Cursor end = last_token(tokens);
    if (progress->blocks > 0 && end->keyword == KW_END &&
        (end[-1].kind == TOKEN_SEMICOLON || token_in(tokens, end - 1, "begin atomic")) &&
        !token_in(tokens, next, "if loop while repeat case for"))
        progress->blocks--;
}

static void track_bracket(Tokens *tokens, Progress *progress, SqlToken *bracket)
{
    if (bracket->kind == TOKEN_OPEN && progress->depth < SQL_MAX_DEPTH) {
        progress->open[progress->depth++] = (uint32_t)tokens->count;
        return;
    }
    SqlToken *open = progress->depth ? &tokens->items[progress->open[progress->depth - 1]] : NULL;
    char opener = open ? token_first_byte(tokens, open) : '\0';
    if (bracket->kind == TOKEN_CLOSE &&
        token_first_byte(tokens, bracket) == (opener == '(' ? ')' : opener + 2)) {
        open->enclosed = (uint32_t)tokens->count - progress->open[--progress->depth];
        return;
    }
    tokens->too_deep |= bracket->kind == TOKEN_OPEN;
    note_problem(tokens, "this bracket has no partner", bracket);
    bracket->kind = TOKEN_BROKEN;
}

static bool ends_statement(const Tokens *tokens, const Progress *progress, Cursor token)
{
    if (token->kind != TOKEN_SEMICOLON)
        return token->kind == TOKEN_END;
    /* A T-SQL routine is the rest of its batch. */
    if (tokens->defines_routine && tokens->lexer.dialect == SQL_TSQL)
        return token_is(tokens, token, "go");
    return progress->blocks == 0;
}

static void load_tokens(Tokens *tokens, Progress *progress)
{
    SqlLexer *lexer = &tokens->lexer;
    for (;;) {
        SqlToken token = sql_lexer_next(lexer);
        if (token.kind == TOKEN_WORD && last_token(tokens)->kind != TOKEN_DOT)
            token.keyword = sql_keyword(lexer->text + token.offset, token.length);
        track_block_end(tokens, progress, &token);
        if (ends_statement(tokens, progress, &token)) {
            if (tokens->count > 1 || token.kind == TOKEN_END)
                return;
            continue;
        }
        if (lexer->dialect == SQL_TSQL && starts_tsql_statement(tokens, progress, &token)) {
            lexer->offset = token.offset;
            return;
        }
        if (token.kind == TOKEN_WORD)
            track_word(tokens, progress, &token);
        else if (token.kind == TOKEN_OPEN || token.kind == TOKEN_CLOSE)
            track_bracket(tokens, progress, &token);
        else if (token.kind == TOKEN_BROKEN)
            note_problem(tokens, lexer->complaint, &token);
        push(tokens, token);
    }
}

bool tokens_load_statement(Tokens *tokens)
{
    size_t code_comments = tokens->lexer.code_comments - tokens->lexer.in_code_comment;
    *tokens =
        (Tokens){.lexer = tokens->lexer, .items = tokens->items, .capacity = tokens->capacity};
    push(tokens, (SqlToken){0});
    tokens->items[1] = (SqlToken){0};

    Progress progress;
    progress.depth = progress.cases = progress.blocks = 0;
    progress.verb = KW_NONE;
    progress.has_source = false;
    load_tokens(tokens, &progress);

    size_t count = tokens->count;
    if (progress.blocks > 0 && tokens->lexer.dialect != SQL_TSQL)
        note_problem(tokens, "this routine's BEGIN has no END", &tokens->items[1]);
    while (progress.depth > 0) {
        SqlToken *open = &tokens->items[progress.open[--progress.depth]];
        note_problem(tokens, "this bracket is never closed", open);
        open->kind = TOKEN_BROKEN;
    }
    uint32_t end = last_token(tokens)->offset + last_token(tokens)->length;
    for (int i = 0; i <= TOKENS_LOOKAHEAD; i++)
        push(tokens, (SqlToken){.offset = end});
    tokens->range = (Range){tokens->items + 1, tokens->items + count};
    tokens->has_code_comment = tokens->lexer.code_comments > code_comments;
    return count > 1;
}

void tokens_clear(Tokens *tokens)
{
    g_free(tokens->items);
}
