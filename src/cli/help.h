/* The text of --help. */
#pragma once

#include "cli/command.h"

void help_print_overview(void);
void help_print_command(const Command *command);

/* "--max-rows N" or "--format table|csv|json". The caller frees it. */
char *help_option_label(const Option *option);
