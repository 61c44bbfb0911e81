/* sluice manual: the man page and bash completion, from the tables behind --help. */
#include "base/error.h"
#include "cli/help.h"
#include "cli/terminal.h"

#include <string.h>

/* Starts each line with a zero-width mark, so that none is taken for a request. */
static void append_roff(GString *out, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    g_string_append_printf(out, "\\&%s\n", escaped->str);
}

static void append_man_section(GString *out, const Command *command)
{
    g_string_append_printf(out, ".SS sluice %s %s\n", command->name,
                           command->operands ? command->operands : "");
    append_roff(out, command->summary);
    if (command->details)
        append_roff(g_string_append(out, ".PP\n"), command->details);
    g_autofree const Option **options = command_options(command);
    for (const Option **option = options; *option; option++) {
        g_autofree char *label = help_option_label(*option);
        append_roff(g_string_append(out, ".TP\n.B "), label);
        append_roff(out, (*option)->help);
    }
    append_roff(g_string_append(out, ".PP\n.EX\n"), command->example);
    g_string_append(out, ".EE\n");
}

static void append_man_page(GString *out)
{
    g_string_append(out, ".TH SLUICE 1 \"\" \"sluice " SLUICE_VERSION "\"\n"
                         ".SH NAME\nsluice \\- let AI agents work on a data warehouse safely\n"
                         ".SH SYNOPSIS\n.B sluice\n.I command\n.RI [ options ]\n"
                         ".SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++) {
        if ((*command)->group != GROUP_HIDDEN)
            append_man_section(out, *command);
    }
    g_string_append(out, ".SH EXIT STATUS\n0 done, 1 refused by a gate, 2 an error.\n"
                         ".SH FILES\n.TP\n.I sluice.yaml\nThe project's settings.\n"
                         ".TP\n.I /etc/sluice/\nSettings that no project can loosen.\n"
                         ".TP\n.I $XDG_STATE_HOME/sluice/\nThe audit log and approval requests.\n"
                         ".SH SEE ALSO\nThe manual in\n.IR share/doc/sluice/ .\n");
}

/* Bash offers file names wherever these cases offer nothing. */
static void append_completion_cases(GString *out, const Command *command)
{
    g_autoptr(GString) names = g_string_new("--help");
    g_autofree const Option **options = command_options(command);
    for (const Option **option = options; *option; option++) {
        g_string_append_printf(names, " --%s", (*option)->name);
        if (!(*option)->choices)
            continue;
        g_autofree char *choices = g_strdelimit(g_strdup((*option)->choices), "|", ' ');
        g_string_append_printf(out, "    %s,--%s,*) words='%s' ;;\n", command->name,
                               (*option)->name, choices);
    }
    g_string_append_printf(out, "    %s,*,-*) words='%s' ;;\n", command->name, names->str);
}

static void append_completion(GString *out)
{
    g_autoptr(GString) names = g_string_new("--help --version");
    g_string_append(out, "# shellcheck shell=bash\n_sluice() {\n    local words=\n"
                         "    case ${COMP_WORDS[1]},$3,$2 in\n");
    for (const Command *const *command = commands; *command; command++) {
        if ((*command)->group == GROUP_HIDDEN)
            continue;
        g_string_append_printf(names, " %s", (*command)->name);
        append_completion_cases(out, *command);
    }
    g_string_append_printf(out,
                           "    esac\n    ((COMP_CWORD > 1)) || words='%s'\n"
                           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                           "complete -o default -F _sluice sluice\n",
                           names->str);
}

static Status run(const Args *args, GError **error)
{
    const char *form = args_operands(args)[0];
    g_autoptr(GString) out = g_string_new(NULL);
    if (strcmp(form, "man") == 0)
        append_man_page(out);
    else if (strcmp(form, "bash") == 0)
        append_completion(out);
    else
        fail(error, ERROR_INPUT, "manual takes man or bash");
    terminal_write(out);
    return STATUS_DONE;
}

const Command manual_command = {
    .name = "manual",
    .group = GROUP_HIDDEN,
    .summary = "Print the man page or the bash completion",
    .operands = "man|bash",
    .min_operands = 1,
    .max_operands = 1,
    .example = "sluice manual man",
    .run = run,
};
