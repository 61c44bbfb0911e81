/* Adding an approver at the terminal, for `approver add` and for `init`. */
#pragma once

#include "approval/approvers.h"

/* A NULL name or sponsor in `wanted` is chosen. */
bool enrol_approver(NewApprover wanted, GError **error);
