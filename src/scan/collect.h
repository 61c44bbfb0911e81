/* What the three kinds of scan share while they gather findings. */
#pragma once

#include "policy/policy.h"
#include "scan/scan.h"

Scan *scan_new(void);

/* Copies `findings` into the scan, under this path and commit. */
void scan_add(Scan *scan, const GArray *findings, const char *path, const char *commit);

/* Sets the verdict from the findings. */
void scan_decide(Scan *scan);

/* Whether scan.exclude names `path`, or a folder above it. It is relative to the policy's folder.
 */
bool scan_excludes(const ScanPolicy *policy, const char *path);

/* The same for any path, relative to the working folder or absolute. */
bool scan_excludes_file(const Policy *policy, const char *path);
