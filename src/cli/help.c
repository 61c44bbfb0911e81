#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 24 };

static const char *const group_titles[] = {
    [GROUP_ANALYST] = "Ask and query",
    [GROUP_SERVERS] = "Serve agents and people",
    [GROUP_GATES] = "Gate an agent's actions",
};

void help_print_overview(void)
{
    puts("sluice lets AI agents work on a data warehouse safely.\n\n"
         "Usage: sluice COMMAND [OPTIONS]");
    for (size_t group = 0; group < G_N_ELEMENTS(group_titles); group++) {
        printf("\n%s:\n", group_titles[group]);
        for (const Command *const *command = commands; *command; command++) {
            if ((*command)->group == group)
                printf("  %-10s %s\n", (*command)->name, (*command)->summary);
        }
    }
    puts("\nStart with `sluice demo`. `sluice COMMAND --help` shows options and an example.\n"
         "Exit status: 0 done, 1 refused by a gate, 2 an error.");
}

char *help_option_label(const Option *option)
{
    const char *value = option->choices ? option->choices : option->value;
    return g_strconcat("--", option->name, value ? " " : NULL, value, NULL);
}

static void print_option(const Option *option)
{
    g_autofree char *label = help_option_label(option);
    if (strlen(label) > LABEL_WIDTH)
        printf("  %s\n  %*s  %s\n", label, LABEL_WIDTH, "", option->help);
    else
        printf("  %-*s  %s\n", LABEL_WIDTH, label, option->help);
}

void help_print_command(const Command *command)
{
    printf("%s\n\nUsage: sluice %s [OPTIONS]%s%s\n", command->summary, command->name,
           command->operands ? " " : "", command->operands ? command->operands : "");
    if (command->details)
        printf("\n%s\n", command->details);
    if (command->options[0])
        puts("\nOptions:");
    g_autofree const Option **options = command_options(command);
    for (const Option **option = options; *option; option++)
        print_option(*option);
    puts("\nExample:");
    g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("  %s\n", *line);
}
