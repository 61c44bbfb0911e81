/* The shell command that a host is given to run. The caller frees each result. */
#pragma once

#include "guard/write.h"

typedef struct {
    const char *host;
    const char *program; /* an absolute path, or NULL to find sluice on each teammate's PATH */
    const char *config;  /* may be NULL */
    DestructiveMode destructive;
    int wait; /* seconds */
} HookCommand;

char *hook_command_text(const HookCommand *command);

/* Whether this command runs `sluice hook`, whoever wrote it. */
bool hook_command_is_ours(const char *text);

/* Whether it is one that hook_command_text made with no `program`. */
bool hook_command_is_shared(const char *text);

/* Its words, without what hook_command_text put around them; NULL if they cannot be read. */
GStrv hook_command_words(const char *text);
