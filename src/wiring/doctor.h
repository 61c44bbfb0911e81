/* `sluice doctor`: proves that each wired hook fires, and names what is missing, doubled or
 * untrusted. It changes nothing. */
#pragma once

#include "policy/policy.h"
#include "wiring/project.h"
#include "wiring/report.h"

/* Checks the hosts, the commit hook, the approvers and the state folder. */
void doctor_check_wiring(const Project *project, GPtrArray *report);

/* Checks sluice.yaml, and returns the policy unless it is broken. The caller frees it. */
Policy *doctor_check_policy(const Project *project, GPtrArray *report);
