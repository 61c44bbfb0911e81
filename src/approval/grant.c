#include "approval/grant.h"

#include "approval/approvers.h"
#include "approval/request.h"
#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    VERSION = 1,
    MAX_GRANT_BYTES = 1024,
    /* Two hooks on one call run within moments. Some models reuse call ids later on. */
    SAME_CALL_SECONDS = 60,
    /* Allows for a clock that was stepped back a little since the signing. */
    CLOCK_STEP_SECONDS = 60,
};

typedef struct {
    GString *text;
    json_t *fields; /* owns the strings below */
    const char *digest;
    const char *approver;
    char *mark; /* the path of the link that spends it */
} Grant;

static void grant_clear(Grant *grant)
{
    if (grant->text)
        g_string_free(grant->text, TRUE);
    json_decref(grant->fields);
    g_free(grant->mark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grant, grant_clear)

static char *state_file(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *relative = g_strconcat(folder, "/", name, suffix, NULL);
    return files_state_path(relative);
}

static gint64 seconds_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static bool is_current(gint64 signed_at)
{
    gint64 now = seconds_now();
    return signed_at <= now + CLOCK_STEP_SECONDS &&
           signed_at > now - APPROVAL_GRANT_MINUTES * G_TIME_SPAN_MINUTE / G_USEC_PER_SEC;
}

char *grant_sign(const json_t *request, const char *approver, GError **error)
{
    g_autofree char *digest = request_digest(request);
    g_autofree char *nonce = g_uuid_string_random();
    json_int_t signed_at = seconds_now();
    g_autoptr(json_t) fields = json_pack("{si,ss,ss,sI,ss}", "version", VERSION, "digest", digest,
                                         "approver", approver, "signed", signed_at, "nonce", nonce);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, fields);
    g_autofree char *folder = files_state_path("grants");
    g_autofree char *signature = state_file("grants", json_text_at(request, "id"), ".sig");
    bool done = files_make_private_folder(folder, error) &&
                approvers_sign(approver, text->str, signature, error) &&
                (is_current(signed_at) ||
                 fail(error, ERROR_TIMEOUT, "the grant expired at the prompt; approve it again"));
    return done ? g_strdup(text->str) : NULL;
}

bool grant_publish(const json_t *request, const char *signed_text, GError **error)
{
    g_autofree char *path = state_file("grants", json_text_at(request, "id"), NULL);
    return g_file_set_contents_full(path, signed_text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                    error);
}

/* False if the grant is missing, damaged or expired. */
static bool read_grant(const char *id, Grant *grant)
{
    g_autofree char *path = state_file("grants", id, NULL);
    grant->text = files_read(path, MAX_GRANT_BYTES, NULL);
    grant->fields = grant->text ? json_loadb(grant->text->str, grant->text->len, 0, NULL) : NULL;
    int version;
    json_int_t signed_at;
    const char *nonce;
    if (json_unpack(grant->fields, "{si,ss,ss,sI,ss}", "version", &version, "digest",
                    &grant->digest, "approver", &grant->approver, "signed", &signed_at, "nonce",
                    &nonce) != 0)
        return false;
    grant->mark = state_file("spent", nonce, NULL);
    return version == VERSION && g_uuid_string_is_valid(nonce) && is_current(signed_at);
}

static bool is_spent(const Grant *grant)
{
    struct stat status;
    return lstat(grant->mark, &status) == 0;
}

bool grant_is_ready(const char *id)
{
    g_auto(Grant) grant = {0};
    return read_grant(id, &grant) && !is_spent(&grant);
}

/* The text of a mark. A call with no id gets one that matches no other. */
static char *name_spender(const char *call_id)
{
    return call_id ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, call_id, -1)
                   : g_uuid_string_random();
}

static bool was_just_made_by(const char *mark, const char *spender)
{
    struct stat status;
    g_autofree char *marked = g_file_read_link(mark, NULL);
    return g_strcmp0(marked, spender) == 0 && lstat(mark, &status) == 0 &&
           seconds_now() - status.st_mtime <= SAME_CALL_SECONDS;
}

bool grant_was_just_spent(const char *call_id)
{
    g_autofree char *spender = name_spender(call_id);
    g_autofree char *folder = files_state_path("spent");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *nonce; listing && (nonce = g_dir_read_name(listing));) {
        g_autofree char *mark = g_build_filename(folder, nonce, NULL);
        if (was_just_made_by(mark, spender))
            return true;
    }
    return false;
}

/* So that a power cut cannot bring the grant back. */
static bool flush_folder(const char *folder, GError **error)
{
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    bool flushed = (fd >= 0 && fsync(fd) == 0) || fail_errno(error, "cannot write %s", folder);
    if (fd >= 0)
        close(fd);
    return flushed;
}

static Spend mark_spent(const Grant *grant, const char *spender, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(grant->mark);
    if (!files_make_private_folder(folder, error))
        return SPEND_FAILED;
    if (symlink(spender, grant->mark) == 0)
        return flush_folder(folder, error) ? SPEND_DONE : SPEND_FAILED;
    if (errno == EEXIST)
        return was_just_made_by(grant->mark, spender) ? SPEND_SAME_CALL : SPEND_NO_GRANT;
    fail_errno(error, "cannot write %s", grant->mark);
    return SPEND_FAILED;
}

Spend grant_spend(const json_t *request, const char *call_id, char **approver, GError **error)
{
    const char *id = json_text_at(request, "id");
    g_auto(Grant) grant = {0};
    if (!read_grant(id, &grant))
        return SPEND_NO_GRANT;
    g_autofree char *digest = request_digest(request);
    g_autofree char *spender = name_spender(call_id);
    if (strcmp(grant.digest, digest) != 0 ||
        (is_spent(&grant) && !was_just_made_by(grant.mark, spender)))
        return SPEND_NO_GRANT;

    g_autofree char *list = approvers_path();
    g_autofree char *signature = state_file("grants", id, ".sig");
    g_autoptr(GError) cause = NULL;
    if (!keygen_verify(list, grant.approver, grant.text->str, signature, &cause)) {
        if (g_error_matches(cause, SLUICE_ERROR, ERROR_INPUT))
            return SPEND_NO_GRANT;
        g_propagate_error(error, g_steal_pointer(&cause));
        return SPEND_FAILED;
    }
    Spend spend = mark_spent(&grant, spender, error);
    if (spend == SPEND_DONE)
        *approver = g_strdup(grant.approver);
    return spend;
}
