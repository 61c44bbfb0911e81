#include "analyst/extract.h"

#include "base/text.h"
#include "sql/lexer.h"

#include <string.h>

#define QUERY_WORDS "select with from values pivot unpivot"
#define OTHER_WORDS                                                                                \
    "insert update delete drop create alter truncate merge replace copy attach detach pragma set " \
    "reset call grant revoke install load export import vacuum analyze explain show describe "     \
    "summarize begin start commit use table do execute prepare lock checkpoint rename"
#define CLAUSE_WORDS                                                                               \
    "select from where group order having limit offset join left right inner full cross union "    \
    "intersect except and or on qualify window case when then else end"

/* A reply has a handful. The bound keeps comparing them with each other linear. */
enum { MAX_BLOCKS = 64 };

/* From the least to the most like an answer. */
typedef enum { BLOCK_NONE, BLOCK_UNKNOWN, BLOCK_STATEMENT, BLOCK_QUERY } BlockKind;

typedef struct {
    SqlDialect dialect;
    const char *end;   /* of the text */
    const char *prose; /* where the text since the last block starts */
    int blocks;
    BlockKind kind;
    char *best;
} Search;

static SqlLexer lexer_at(const Search *search, const char *start, const char *end)
{
    return (SqlLexer){.text = start, .length = end - start, .dialect = search->dialect};
}

static bool token_listed(const SqlLexer *lexer, SqlToken token, const char *words)
{
    return token.kind == TOKEN_WORD && text_listed(lexer->text + token.offset, token.length, words);
}

static BlockKind kind_of(const Search *search, const char *start, const char *end)
{
    SqlLexer lexer = lexer_at(search, start, end);
    SqlToken token = sql_lexer_next(&lexer);
    while (token.kind == TOKEN_OPEN)
        token = sql_lexer_next(&lexer);
    return token.kind == TOKEN_END                    ? BLOCK_NONE
           : token_listed(&lexer, token, QUERY_WORDS) ? BLOCK_QUERY
           : token_listed(&lexer, token, OTHER_WORDS) ? BLOCK_STATEMENT
                                                      : BLOCK_UNKNOWN;
}

/* "If you also want…": what follows such words is an aside, and the answer came before. */
static bool introduces_aside(const char *start, const char *end)
{
    g_autofree char *prose = g_ascii_strdown(start, end - start);
    const char *const *cue = WORDS("alternative", "if you", "you could", "you can also", "optional",
                                   "for example", "to verify", "to check", "do not use", "avoid");
    while (*cue && !strstr(prose, *cue))
        cue++;
    return *cue && !strstr(prose, "final") && !strstr(prose, "corrected");
}

/* A later block is a correction, unless it is an aside or quotes a piece of the earlier one. */
static void offer(Search *search, const char *start, const char *end, BlockKind kind)
{
    g_autofree char *sql = g_strstrip(g_strndup(start, end - start));
    bool replaces = kind > search->kind ||
                    (kind == search->kind && search->best && !strstr(search->best, sql) &&
                     !introduces_aside(MIN(search->prose, start), start));
    search->prose = end;
    search->blocks++;
    if (replaces) {
        g_free(search->best);
        search->best = g_steal_pointer(&sql);
        search->kind = kind;
    }
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\n");
}

/* Marks inside a literal do not close a fence, so it closes only at an edge of a line, or on the
 * line that opened it. */
static const char *find_closing(const char *body, const char *marks, const char *end)
{
    const char *first_line_end = line_end(body);
    for (const char *at = strstr(body, marks); at; at = strstr(at, marks)) {
        const char *before = at;
        while (before > body && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        const char *after = at + strspn(at, (char[]){*marks, '\0'});
        char next = after[strspn(after, " \t\r")];
        if (at < first_line_end || before[-1] == '\n' || next == '\n' || next == '\0')
            return at;
        at = after;
    }
    return end;
}

static void search_fences(Search *search, const char *text, const char *marks)
{
    const char *const mark = (char[]){*marks, '\0'};
    const char *at = strstr(text, marks);
    for (int fences = 0; at && fences < MAX_BLOCKS; fences++) {
        const char *label = at + strspn(at, mark);
        label += strspn(label, " ");
        const char *body = label;
        while (g_ascii_isalnum(*body) || *body == '-')
            body++;
        if (text_listed(label, body - label, QUERY_WORDS " " OTHER_WORDS))
            body = label;
        g_autofree char *language = g_ascii_strdown(label, body - label);
        const char *close = find_closing(body, marks, search->end);
        BlockKind kind = kind_of(search, body, close);
        bool says_sql =
            strstr(language, "sql") || text_among(language, WORDS("duckdb", "postgres", "trino"));
        bool says_nothing = text_among(language, WORDS("", "text", "plaintext"));
        if (says_sql || (says_nothing && kind > BLOCK_UNKNOWN))
            offer(search, body, close, kind);
        at = strstr(close + strspn(close, mark), marks);
    }
}

static void search_tags(Search *search, const char *text, const char *open, const char *close)
{
    for (const char *at = text; search->blocks < MAX_BLOCKS && (at = strcasestr(at, open));) {
        const char *body = at + strlen(open);
        at = strcasestr(body, close);
        at = at ? at : search->end;
        offer(search, body, at, kind_of(search, body, at));
    }
}

static bool is_capitalised(const char *word)
{
    return g_ascii_isupper(word[0]) && !g_ascii_isupper(word[1]);
}

/* Whether the line that `token` opens is prose. `gap` is the text since the token before it. */
static bool opens_prose(const SqlLexer *lexer, SqlToken token, const char *gap, size_t length)
{
    const char *at = lexer->text + token.offset;
    const char *newline = memchr(gap, '\n', length);
    if (!newline)
        return false;
    bool after_blank = memchr(newline + 1, '\n', gap + length - newline - 1) != NULL;
    if (token.kind != TOKEN_WORD)
        return g_str_has_prefix(at, "**") ||
               (after_blank && token.kind != TOKEN_SEMICOLON && *at != '(');
    const char *last = line_end(at) - 1;
    while (g_ascii_isspace(*last))
        last--;
    bool is_sentence =
        strchr(".:!?", *last) || (at[token.length] == ':' && at[token.length + 1] != ':');
    return is_capitalised(at) &&
           (is_sentence || (after_blank && !token_listed(lexer, token, CLAUSE_WORDS)));
}

/* Where the unfenced SQL that starts at `start` ends. Further statements are part of it. */
static const char *find_end(const Search *search, const char *start)
{
    SqlLexer lexer = lexer_at(search, start, search->end);
    SqlToken before = sql_lexer_next(&lexer);
    for (int depth = 0;;) {
        const char *gap = start + before.offset + before.length;
        SqlToken token = sql_lexer_next(&lexer);
        if (token.kind == TOKEN_END)
            return before.kind == TOKEN_DOT ? gap - 1 : gap;
        const char *at = start + token.offset;
        bool expects_more = depth > 0 || before.kind == TOKEN_COMMA ||
                            token_listed(&lexer, before, CLAUSE_WORDS " by as");
        bool ends = before.kind == TOKEN_SEMICOLON
                        ? !token_listed(&lexer, token, QUERY_WORDS " " OTHER_WORDS) ||
                              opens_prose(&lexer, token, gap, at - gap)
                        : !expects_more && opens_prose(&lexer, token, gap, at - gap);
        if (ends || (before.kind == TOKEN_DOT && at > gap))
            return before.kind == TOKEN_DOT ? gap - 1 : gap;
        if (token.kind == TOKEN_BROKEN)
            return search->end;
        depth += (token.kind == TOKEN_OPEN) - (token.kind == TOKEN_CLOSE);
        before = token;
    }
}

/* "With this query you can…" and "Use the orders table." start as statements do. */
static bool reads_as_sql(const char *start, const char *end, bool opens_clause)
{
    g_autofree char *sql = g_ascii_strdown(start, end - start);
    bool selects_from = strstr(sql, "select") && (strstr(sql, "from ") || strstr(sql, "from\n"));
    if (!opens_clause)
        return selects_from &&
               (g_str_has_prefix(start, "SELECT") || g_str_has_prefix(start, "WITH"));
    if (!is_capitalised(start))
        return strpbrk(sql, " \t\r\n") != NULL || g_ascii_isupper(*start);
    return g_str_has_prefix(sql, "select") && selects_from && !strstr(sql, " the ");
}

/* Returns where to look next. */
static const char *try_inline_code(Search *search, const char *tick)
{
    const char *close = strchr(tick + 1, '`');
    if (!close)
        return tick + 1;
    BlockKind kind = kind_of(search, tick + 1, close);
    /* `DROP TABLE` or `FROM orders` in a sentence only names a piece of SQL. */
    int spaces = 0;
    for (const char *at = tick; at < close; at++)
        spaces += g_ascii_isspace(*at);
    bool is_whole = spaces >= 2 ||
                    (spaces == 1 && g_ascii_strncasecmp(tick, "`select", strlen("`select")) == 0);
    if (kind > BLOCK_UNKNOWN && is_whole && !search->best)
        offer(search, tick + 1, close, kind);
    return close + 1;
}

static void search_prose(Search *search, const char *text)
{
    bool opens_clause = true; /* at the start of a line, or after a colon */
    for (const char *at = text; *at && search->blocks < MAX_BLOCKS;) {
        const char *word = at + (opens_clause ? strspn(at, "(") : 0);
        const char *next = word;
        while (g_ascii_isalnum(*next) || *next == '_')
            next++;
        BlockKind kind = text_listed(word, next - word, QUERY_WORDS)   ? BLOCK_QUERY
                         : text_listed(word, next - word, OTHER_WORDS) ? BLOCK_STATEMENT
                                                                       : BLOCK_NONE;
        if (kind != BLOCK_NONE && (opens_clause || (kind == BLOCK_QUERY && !is_capitalised(word) &&
                                                    g_ascii_isupper(*word)))) {
            const char *end = find_end(search, at);
            search->blocks++;
            if (reads_as_sql(word, end, opens_clause)) {
                offer(search, at, end, kind);
                next = end;
            }
        } else if (*at == '`') {
            next = try_inline_code(search, at);
        }
        opens_clause =
            next == at && (strchr("\n:", *at) || (opens_clause && strchr(" \t\r*", *at)));
        at = next > at ? next : at + 1;
    }
}

char *extract_sql(const char *text, SqlDialect dialect)
{
    Search search = {.dialect = dialect, .end = text + strlen(text), .prose = text};
    search_fences(&search, text, "```");
    if (!search.best)
        search_fences(&search, text, "~~~");
    if (!search.best)
        search_tags(&search, text, "<sql>", "</sql>");
    if (!search.best)
        search_tags(&search, text, "[SQL]", "[/SQL]");
    if (!search.best)
        search_prose(&search, text);
    return search.best;
}
