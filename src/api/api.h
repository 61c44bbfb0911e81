/* What the library's functions share: the insides of the public types. */
#pragma once

/* All else is compiled hidden, so the library exports just what its header declares. */
#pragma GCC visibility push(default)
#include <sluice.h>
#pragma GCC visibility pop

#include "analyst/answer.h"
#include "policy/verdict.h"

/* Counted with g_atomic_rc_box, as each warehouse keeps its policy alive. */
struct sluice_policy {
    Policy *settings;
    bool has_project;
};

/* Each of these takes what it is given. */
sluice_result *api_result_of_rows(ResultSet *rows);
sluice_result *api_result_of_answer(Answer *answer);

/* Takes `json`, which sluice_result_json will give. */
sluice_result *api_result_of_verdict(const Verdict *verdict, GString *json);

/* A refusal or a failure. `sql`, if given, places a refusal by line and column. */
sluice_result *api_result_of_error(const GError *error, const char *sql);

/* Sets `*failure`, unless that is NULL, and returns NULL. */
void *api_fail(sluice_result **failure, const GError *error);

/* Fails, naming the argument, if `value` is NULL. */
bool api_require(const void *value, const char *name, GError **error);
