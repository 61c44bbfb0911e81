/* Whether a commit would be scanned for secrets, found from git's files without running git. */
#pragma once

#include <stdbool.h>

typedef enum { COMMIT_HOOK_MISSING, COMMIT_HOOK_IN_PLACE, COMMIT_HOOK_NO_REPOSITORY } CommitHook;

/* In place means an executable pre-commit hook, where core.hooksPath says, that holds "sluice" and
 * "scan --staged", or that hands over to husky or pre-commit whose own file does. */
CommitHook commit_hook_state(const char *folder, const char *const *environment);
