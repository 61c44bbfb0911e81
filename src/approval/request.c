#include "approval/request.h"

#include "audit/audit.h"
#include "base/error.h"
#include "base/files.h"
#include "secrets/secrets.h"

#include <string.h>
#include <unistd.h>

#define FOLDER "requests"

enum {
    VERSION = 1,
    PENDING_HOURS = 24, /* after which the agent that asked is surely gone */
};

static char *path_of(const char *id)
{
    g_autofree char *name = g_strconcat(FOLDER "/", id, NULL);
    return files_state_path(name);
}

static void set_masked(json_t *request, const char *key, const char *text)
{
    g_autofree char *masked = secrets_mask(text ? text : "");
    json_object_set_new(request, key, json_text(masked));
}

json_t *request_new(const ApprovalCall *call, const Verdict *verdict)
{
    g_autofree char *fingerprint =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, call->fingerprint, -1);
    json_t *request = json_pack("{si,ss,ss}", "version", VERSION, "time",
                                audit_time(g_get_real_time()).text, "fingerprint", fingerprint);
    set_masked(request, "source", call->source);
    set_masked(request, "folder", call->folder);
    set_masked(request, "target", call->target);
    set_masked(request, "statement", call->statement);
    set_masked(request, "rule", verdict->rule);
    set_masked(request, "reason", verdict->reason);
    g_autofree char *digest = request_digest(request);
    json_object_set_new(request, "id", json_stringn(digest, APPROVAL_ID_LENGTH));
    return request;
}

char *request_digest(const json_t *request)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const char *const *keys =
        WORDS("fingerprint", "source", "folder", "target", "statement", "rule");
    for (; *keys; keys++) {
        const char *text = json_text_at(request, *keys);
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static bool is_pending(json_t *request, const char *id)
{
    const char *const *keys = WORDS("id", "time", "fingerprint", "source", "folder", "target",
                                    "statement", "rule", "reason");
    for (; *keys; keys++) {
        if (!json_text_at(request, *keys))
            return false;
    }
    AuditTime oldest = audit_time(g_get_real_time() - PENDING_HOURS * G_TIME_SPAN_HOUR);
    g_autofree char *digest = request_digest(request);
    return json_integer_value(json_object_get(request, "version")) == VERSION &&
           strcmp(json_text_at(request, "time"), oldest.text) >= 0 &&
           strcmp(json_text_at(request, "id"), id) == 0 && g_str_has_prefix(digest, id);
}

static bool is_id(const char *text)
{
    return strlen(text) == APPROVAL_ID_LENGTH &&
           strspn(text, "0123456789abcdef") == APPROVAL_ID_LENGTH;
}

json_t *approval_find(const char *id, GError **error)
{
    g_autofree char *path = path_of(id);
    g_autoptr(json_t) request = is_id(id) ? json_load_file(path, 0, NULL) : NULL;
    if (is_pending(request, id))
        return g_steal_pointer(&request);
    fail(error, ERROR_INPUT, "no pending request has the id %s; `sluice approve` lists them", id);
    return NULL;
}

bool request_file(const json_t *request, GError **error)
{
    const char *id = json_text_at(request, "id");
    g_autoptr(json_t) filed = approval_find(id, NULL);
    if (filed)
        return true;
    g_autofree char *folder = files_state_path(FOLDER);
    g_autofree char *path = path_of(id);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, request);
    /* No wait for the disk: a request that a power cut loses is filed again by the next try. */
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return files_make_private_folder(folder, error) &&
           g_file_set_contents_full(path, text->str, (gssize)text->len, flags, 0600, error);
}

void request_remove(const json_t *request)
{
    g_autofree char *path = path_of(json_text_at(request, "id"));
    unlink(path);
}

static int compare_times(const void *a, const void *b)
{
    return strcmp(json_text_at(*(json_t *const *)a, "time"),
                  json_text_at(*(json_t *const *)b, "time"));
}

json_t *approval_pending(GError **error)
{
    g_autofree char *folder = files_state_path(FOLDER);
    if (access(folder, F_OK) != 0)
        return json_array();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(listing));) {
        json_t *request = approval_find(name, NULL);
        if (request)
            g_ptr_array_add(found, request);
    }
    g_ptr_array_sort(found, compare_times);
    json_t *requests = json_array();
    for (guint i = 0; i < found->len; i++)
        json_array_append_new(requests, found->pdata[i]);
    return requests;
}
