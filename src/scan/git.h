/* A git process, with its input and output. Lists of arguments are ended by NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct Git Git;

/* Starts git in `folder` and does not wait. */
Git *git_start(const char *folder, const char *const *arguments, GError **error);

/* Owned by `git`. */
FILE *git_output(Git *git);

/* Sends one line. If git has ended, its output ends too, and git_finish says why. */
void git_send(Git *git, const char *line);

/* Waits for the end. Unless git succeeded, the error holds its own words. */
bool git_finish(Git *git, GError **error);

void git_free(Git *git);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Git, git_free)

/* Runs git to its end, and returns its output without the last newline. The caller frees it. */
char *git_run(const char *folder, const char *const *arguments, GError **error);
