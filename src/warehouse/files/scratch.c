#include "warehouse/files/scratch.h"

#include "base/error.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

void scratch_init(Scratch *scratch)
{
    char *parent = realpath(g_get_tmp_dir(), NULL);
    g_autofree char *unique = g_uuid_string_random();
    scratch->path = g_strdup_printf("%s/sluice-%s", parent ? parent : g_get_tmp_dir(), unique);
    free(parent);
}

void scratch_clear(Scratch *scratch)
{
    if (scratch->entries) {
        for (guint i = 0; i < scratch->entries->len; i++)
            g_unlink(scratch->entries->pdata[i]);
        g_rmdir(scratch->path);
        g_ptr_array_unref(scratch->entries);
    }
    g_free(scratch->path);
}

static const char *scratch_add(Scratch *scratch, GError **error)
{
    if (!scratch->entries && g_mkdir(scratch->path, 0700) != 0) {
        fail_errno(error, "cannot create %s", scratch->path);
        return NULL;
    }
    if (!scratch->entries)
        scratch->entries = g_ptr_array_new_with_free_func(g_free);
    char *path = g_strdup_printf("%s/%u", scratch->path, scratch->entries->len);
    g_ptr_array_add(scratch->entries, path);
    return path;
}

const char *scratch_save(Scratch *scratch, const FileText *text, GError **error)
{
    const char *copy = scratch_add(scratch, error);
    g_autoptr(GError) cause = NULL;
    if (copy && !g_file_set_contents_full(copy, text->start, text->end - text->start,
                                          G_FILE_SET_CONTENTS_NONE, 0600, &cause)) {
        fail(error, ERROR_FAILED, "%s", cause->message);
        return NULL;
    }
    return copy;
}

const char *scratch_link(Scratch *scratch, const char *target, GError **error)
{
    const char *link = scratch_add(scratch, error);
    if (link && symlink(target, link) != 0) {
        fail_errno(error, "cannot create %s", link);
        return NULL;
    }
    return link;
}
