#include "secrets/field.h"

#include <string.h>

#define QUOTE "\\\\{0,3}[\"']"
#define BLANK "[ \\t]{0,60}+"
#define SPACE "(?:\\s|\\\\n){0,80}+"

enum { GROUP_QUOTED = 2, GROUP_BARE = 3, LONGEST_NAME = 80 };

/* name = v, "name": v, env["name"] = v, name: str = v, ${name:-v}; v may be on the next line. */
#define BY_SIGN                                                                                    \
    "(?:" QUOTE "\\]?)?" BLANK "(?:: ?(?:str|string) ?=|:[-=]|=>|<-|[?]?=(?!=)|:(?!:))" BLANK      \
    "(?:[>|]-?\\r?\\n" SPACE "|\\(?\\r?\\n" SPACE "(?=[\"'][^\\n:]{0,256}+\\n))?"

/* name: NAME, and then value: v, in YAML, JSON or XML; <name>v</name>; a variable of Terraform. */
#define BY_PAIR                                                                                    \
    "(?:" QUOTE ",?)?" SPACE "(?:" QUOTE ")?value(?:" QUOTE ")?" BLANK "[:=]" BLANK                \
    "|</name>" SPACE "<value>|>(?=[^<\\s]{1,128}+</)"                                              \
    "|\" \\{[^{}]{0,300}?\\bdefault" BLANK "=" BLANK

/* option("name", "v"), Name("v"), and SQL's NAME 'v'. */
#define BY_ARGUMENT                                                                                \
    QUOTE "," SPACE "(?=" QUOTE "[^\\s\"']{1,128}+" QUOTE SPACE "\\))"                             \
          "|(?:(?<=fernet|password)\\(|\\s{1,40}+)(?=[bne]?" QUOTE ")"

/* --name v, and name v at the end of a line. */
#define BY_SPACE                                                                                   \
    "(?<=-password) (?!-)|[ \\t]{1,60}+(?!0x)(?=[^\\s\"',:]{8,256}+" BLANK "(?:[\\r\\n]|$))"

/* Only keys are this long. Other values are bounded, so that a run of names takes linear time. */
#define LONG_VALUE "[\\w+/.-]{200,}+=*+"

/* It holds spaces only between plain words, so that a mask cannot hide a command from the person
 * who approves it. */
#define QUOTED_VALUE                                                                               \
    "[bnre]?\\\\{0,3}([\"'])(" LONG_VALUE                                                          \
    "|(?:[^\\s\\0\"'\\\\]{1,200}+(?![^\\s\"'\\\\])|(?!\\1)[\"']|\\1\\1|\\\\(?![\"'\\\\])){1,8}+"   \
    "|[\\w!.-][\\w !@#%^*+.-]{0,128}+)\\\\{0,3}\\1"

/* It ends where the next setting or command begins. ODBC puts braces around one with marks. */
#define PLAIN "[^\\s\\0\"'`\\\\;&,<]"
#define BARE_VALUE                                                                                 \
    "(" LONG_VALUE "|\\{[^\\s{}\"']{1,128}+\\}(?=[;\"'\\s]|$)|(?:" PLAIN "{1,200}+(?!" PLAIN ")"   \
    "|[;&,](?![\\w ]{1,30}=|&?[a-z]{2,20} |&?[\\s\"'\\\\]|$)|<(?!/)){1,8}+)"

static const char assignment[] =
    "(?:\\d{1,2}|_(?:prod|production|staging|dev|wo|ro|rw))?(?!\\w)"
    "(?:" BY_SIGN "|" BY_PAIR "|" BY_ARGUMENT "|" BY_SPACE ")(?:" QUOTED_VALUE "|" BARE_VALUE ")";

/* Files in which a value needs no quotes, and text that is no file. */
static const char settings_file[] =
    "^$|(?:^|/)(?:\\.env|dockerfile|credentials$)|\\.(?:env|ini|cfg|cnf|conf|properties|ya?ml|xml)"
    "(?:\\.\\w+)?$";

/* An attribute, a call or a subscript. */
static const char expression[] = "[(!*&]*[A-Za-z_$][\\w$]*(?:(?:\\.|->|::)[A-Za-z_][\\w$]*)*(?:[("
                                 "\\[].*|(?:\\.|->|::)[A-Za-z_]\\w*[)}\\]]*)";

/* What follows an unquoted value, when it is not the first word of a sentence or of code. */
static const char line_end[] = "[ \\t]*+(?:[\\r\\n#,;}\"'<]|\\\\n|$)";

static size_t name_start(const Document *document, Span word)
{
    size_t start = word.offset;
    while (start > 0 && word.offset - start < LONGEST_NAME &&
           (g_ascii_isalnum(document->text[start - 1]) || document->text[start - 1] == '_' ||
            document->text[start - 1] == '-'))
        start--;
    return start;
}

/* NAME=value and host=h password=p, but not a keyword argument. */
static bool is_setting(const Document *document, Span word, Span value)
{
    const char *text = document->text;
    size_t name = name_start(document, word);
    if (text[name] == '-' && text[name + 1] == '-')
        return true;
    if (text[value.offset - 1] != '=' || g_ascii_isspace(text[value.offset - 2]))
        return false;
    size_t end = value.offset + value.length;
    if (text[end - 1] == ')' || (end < document->length && text[end] == ','))
        return false;
    if (name < 2 || g_ascii_isupper(text[word.offset]))
        return true;
    return strchr(";&?\"'\n", text[name - 1]) ||
           (text[name - 1] == ' ' && !strchr(" ,\n", text[name - 2]));
}

static bool is_bare_literal(Patterns *patterns, const Candidate *value, Span word)
{
    const Document *document = value->document;
    size_t end = value->secret.offset + value->secret.length;
    bool is_random = value->grade == GRADE_RANDOM;
    bool is_code = patterns_match(patterns, expression, PATTERN_WHOLE, document->text, end,
                                  value->secret.offset);
    /* The marks in a random password can mimic an expression. */
    if (is_setting(document, word, value->secret))
        return is_random || !is_code;
    if (!patterns_match(patterns, line_end, PATTERN_AT, document->text, document->length, end))
        return false;
    bool needs_no_quotes = patterns_match(patterns, settings_file, PATTERN_ANYWHERE, document->path,
                                          strlen(document->path), 0);
    /* With only white space after it, the name may be part of a sentence, unless it is in capitals.
     */
    const char *after = document->text + word.offset + word.length;
    if (after + strspn(after, " \t") == document->text + value->secret.offset &&
        !g_ascii_isupper(after[-1]))
        needs_no_quotes = false;
    return needs_no_quotes ? is_random || !is_code : is_random && !is_code;
}

Candidate field_value(Patterns *patterns, const Document *document, Span word)
{
    Candidate value = {.document = document};
    if (!patterns_match(patterns, assignment, PATTERN_AT_ANY_CASE, document->text, document->length,
                        word.offset + word.length))
        return value;
    Span bare = patterns_group(patterns, GROUP_BARE);
    value.secret = bare.length ? bare : patterns_group(patterns, GROUP_QUOTED);
    value.grade = value_grade(document->text + value.secret.offset, value.secret.length);
    if (bare.length && value.grade > GRADE_REFERENCE && !is_bare_literal(patterns, &value, word))
        value.grade = GRADE_REFERENCE;
    return value;
}
