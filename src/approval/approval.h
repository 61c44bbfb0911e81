/* Approve once: a suspended call files a request, a human signs it, and the same call then passes
 * one time. Requests and grants live under the state folder. */
#pragma once

#include "policy/verdict.h"

enum { APPROVAL_ID_LENGTH = 12 };

typedef struct {
    char text[APPROVAL_ID_LENGTH + 1];
} ApprovalId;

/* Borrows all that it points to. A grant is bound to the fingerprint and to what the human is
 * shown, so `folder`, `target` and `statement` must be the same when the call is tried again. */
typedef struct {
    const char *fingerprint; /* any text that changes when what the call would do changes */
    const char *source;      /* the command: "hook", "scan", "backfill" */
    const char *folder;
    const char *target;    /* may be NULL */
    const char *statement; /* in full; secrets are masked before it is stored */
    const char *call_id;   /* the host's name for this attempt, or NULL if each is a new call */
    double wait;           /* seconds to hold the call while the human decides */
} ApprovalCall;

/* Settles a verdict of DECISION_APPROVE, and logs the outcome. If a valid grant is spent, `verdict`
 * becomes a pass. Otherwise a request is filed, and the reason gains the human's way forward.
 * `id`, if given, names the request either way. After an error the call must not go ahead. */
bool approval_settle(const ApprovalCall *call, Verdict *verdict, ApprovalId *id, GError **error);

/* The pending requests, oldest first, as a new JSON array of objects with the strings "id", "time",
 * "source", "folder", "target", "statement", "rule" and "reason". */
json_t *approval_pending(GError **error);
