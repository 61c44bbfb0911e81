/* A request: what a human is shown of a suspended call, kept as a JSON file until it is signed. */
#pragma once

#include "approval/approval.h"

/* A new request, with secrets masked. Its id is the start of its digest. */
json_t *request_new(const ApprovalCall *call, const Verdict *verdict);

/* The SHA-256 that a grant signs, which the caller frees. It covers the call's fingerprint and what
 * the human sees, so a request that is edited to look harmless earns a useless grant. */
char *request_digest(const json_t *request);

/* Stores the request, unless it is pending already. */
bool request_file(const json_t *request, GError **error);

void request_remove(const json_t *request);
