#include "backfill/lock.h"

#include "backfill/backfill.h"
#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int open_lock_file(const char *job, GError **error)
{
    g_autofree char *folder = files_state_path("backfills");
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, job, -1);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!files_make_private_folder(folder, error))
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, "cannot open the lock %s", path);
    return fd;
}

int lock_job(const char *job, LockUse use, Verdict *verdict, GError **error)
{
    int fd = open_lock_file(job, error);
    if (fd < 0)
        return -1;
    struct flock lock = {.l_type = F_WRLCK};
    bool taken = use == LOCK_TAKE && fcntl(fd, F_SETLK, &lock) == 0;
    bool broken = use == LOCK_TAKE && !taken && errno != EAGAIN && errno != EACCES;
    if (broken || fcntl(fd, F_GETLK, &lock) != 0) {
        fail_errno(error, "cannot lock the job %s", job);
        close(fd);
        return -1;
    }
    *verdict = taken || (use == LOCK_LOOK && lock.l_type == F_UNLCK)
                   ? verdict_pass()
                   : verdict_deny(RULE_BACKFILL_RUNNING, (Span){0},
                                  "another backfill of %s is already running and holds its lock "
                                  "(process %d); wait for it to end",
                                  job, (int)lock.l_pid);
    return fd;
}
