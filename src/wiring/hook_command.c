#include "wiring/hook_command.h"

#include <string.h>

#define UNLESS_MISSING                                                                             \
    "command -v sluice >/dev/null || { echo 'This project guards its databases with sluice, "      \
    "which is not on PATH. Install its package, or run make and make install in its source "       \
    "folder.' >&2; exit 2; }; "

/* A program that is missing or was killed would otherwise let the call run on most hosts. */
#define OR_BLOCK " || exit 2"

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+"

static void append_word(GString *out, const char *word)
{
    g_autofree char *quoted = word[strspn(word, PLAIN_CHARACTERS)] ? g_shell_quote(word) : NULL;
    g_string_append(out, quoted ? quoted : word);
}

char *hook_command_text(const HookCommand *command)
{
    GString *text = g_string_new(command->program ? NULL : UNLESS_MISSING);
    append_word(text, command->program ? command->program : "sluice");
    g_string_append_printf(text, " hook --host %s", command->host);
    if (command->config)
        append_word(g_string_append(text, " --config "), command->config);
    if (command->destructive == DESTRUCTIVE_NEEDS_TOKEN)
        g_string_append(text, " --allow-destructive");
    if (command->wait > 0)
        g_string_append_printf(text, " --wait %d", command->wait);
    return g_string_free(g_string_append(text, OR_BLOCK), FALSE);
}

bool hook_command_is_ours(const char *text)
{
    return g_regex_match_simple("(^|[/\\s'\"])sluice[^/\\s]*\\s+hook(\\s|$)", text, 0, 0);
}

bool hook_command_is_shared(const char *text)
{
    return g_str_has_prefix(text, UNLESS_MISSING);
}

GStrv hook_command_words(const char *text)
{
    g_autofree char *core =
        g_strdup(text + (hook_command_is_shared(text) ? strlen(UNLESS_MISSING) : 0));
    if (g_str_has_suffix(core, OR_BLOCK))
        core[strlen(core) - strlen(OR_BLOCK)] = '\0';
    GStrv words = NULL;
    g_shell_parse_argv(core, NULL, &words, NULL);
    return words;
}
