/* The steps of an approval, each of which is logged before it takes effect. */
#include "approval/approval.h"

#include "approval/approvers.h"
#include "approval/grant.h"
#include "approval/request.h"
#include "audit/audit.h"
#include "base/cancel.h"
#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

/* Far longer than a request is pending, or a grant could be replayed without its spent mark. */
enum { KEPT_DAYS = 7 };

static bool log_step(Audit *audit, AuditEvent event, const json_t *request, const char *approver,
                     GError **error)
{
    g_autoptr(json_t) details = approver ? json_pack("{ss}", "approver", approver) : NULL;
    AuditEntry entry = {
        .event = event,
        .source = json_text_at(request, "source"),
        .rule = json_text_at(request, "rule"),
        .reason = event == AUDIT_SUSPENDED ? json_text_at(request, "reason") : NULL,
        .target = json_text_at(request, "target"),
        .statement = json_text_at(request, "statement"),
        .folder = json_text_at(request, "folder"),
        .request = json_text_at(request, "id"),
        .details = details,
    };
    return audit_append(audit, &entry, error);
}

static void add_way_forward(Verdict *verdict, const char *id)
{
    g_auto(GStrv) approvers = approvers_list(NULL);
    const char *first_step = approvers && approvers[0] ? "" : "`sluice approver add` once, then ";
    g_autofree char *cause = verdict->reason;
    verdict->reason =
        g_strdup_printf("%s\nSuspended as request %s. A human can allow it once by running %s"
                        "`sluice approve %s` in their own terminal. Then repeat it unchanged "
                        "within %d minutes.",
                        cause, id, first_step, id, APPROVAL_GRANT_MINUTES);
}

bool approval_settle(const ApprovalCall *call, Verdict *verdict, ApprovalId *id, GError **error)
{
    g_autoptr(json_t) request = request_new(call, verdict);
    if (id)
        g_strlcpy(id->text, json_text_at(request, "id"), sizeof id->text);
    g_autoptr(Audit) audit = audit_open(NULL, error);
    g_autofree char *approver = NULL;
    if (!audit)
        return false;
    Spend spend = call->part_of && grant_was_just_spent(call->part_of)
                      ? SPEND_SAME_CALL
                      : grant_spend(request, call->call_id, &approver, error);
    if (spend == SPEND_FAILED)
        return false;
    if (spend == SPEND_NO_GRANT) {
        add_way_forward(verdict, json_text_at(request, "id"));
        return log_step(audit, AUDIT_SUSPENDED, request, NULL, error) &&
               request_file(request, error);
    }
    if (spend == SPEND_DONE && !log_step(audit, AUDIT_SPENT, request, approver, error))
        return false;
    verdict_clear(verdict);
    *verdict = verdict_pass();
    return true;
}

bool approval_wait(const ApprovalId *id, double seconds)
{
    gint64 start = g_get_monotonic_time();
    while (!grant_is_ready(id->text)) {
        if ((double)(g_get_monotonic_time() - start) >= seconds * G_USEC_PER_SEC)
            return false;
        g_usleep(CANCEL_POLL_MS * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

static void remove_old_files(const char *state_folder)
{
    g_autofree char *folder = files_state_path(state_folder);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    gint64 oldest = (g_get_real_time() - KEPT_DAYS * G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 && status.st_mtime < oldest)
            unlink(path);
    }
}

bool approval_grant(const json_t *request, const char *approver, GError **error)
{
    g_autoptr(Audit) audit = audit_open(NULL, error);
    g_autofree char *signed_text = audit ? grant_sign(request, approver, error) : NULL;
    if (!signed_text || !log_step(audit, AUDIT_APPROVED, request, approver, error) ||
        !grant_publish(request, signed_text, error))
        return false;
    request_remove(request);
    for (const char *const *folder = WORDS("requests", "grants", "spent"); *folder; folder++)
        remove_old_files(*folder);
    return true;
}
