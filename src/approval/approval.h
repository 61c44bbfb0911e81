/* Approve once: a suspended call files a request, a human signs it, and the same call then passes
 * one time. Requests and grants live under the state folder. */
#pragma once

#include "policy/verdict.h"

enum {
    APPROVAL_ID_LENGTH = 12,
    APPROVAL_GRANT_MINUTES = 10, /* time to tell the agent to retry, but no standing approval */
};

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
    const char *part_of;   /* the id of a call that this one only carries out, or NULL */
} ApprovalCall;

/* Settles a verdict of DECISION_APPROVE, and logs the outcome. If a valid grant is spent, `verdict`
 * becomes a pass. Otherwise a request is filed, and the reason gains the human's way forward.
 * `id`, if given, names the request either way. After an error the call must not go ahead. */
bool approval_settle(const ApprovalCall *call, Verdict *verdict, ApprovalId *id, GError **error);

/* Returns true as soon as the request has an unspent grant, or false after `seconds`. The caller
 * then judges its call afresh, since files may have changed meanwhile, and settles it again. */
bool approval_wait(const ApprovalId *id, double seconds);

/* The pending requests, oldest first, as a new JSON array of objects with the strings "id", "time",
 * "source", "folder", "target", "statement", "rule" and "reason". */
json_t *approval_pending(GError **error);

/* The same object for one request. */
json_t *approval_find(const char *id, GError **error);

/* Has an approver from approvers_choose sign that request, with a prompt on the terminal. */
bool approval_grant(const json_t *request, const char *approver, GError **error);
