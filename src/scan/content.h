/* Finds the secrets in one file's bytes, a window at a time, so that its size does not matter. */
#pragma once

#include "scan/scan.h"

typedef struct {
    /* Like read(2): 0 at the end, or -1 with errno set. */
    gssize (*read)(void *data, char *buffer, size_t size);
    void *data;
} ByteSource;

/* One thread at a time may use it. */
typedef struct ContentScanner ContentScanner;

ContentScanner *content_scanner_new(void);
void content_scanner_free(ContentScanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContentScanner, content_scanner_free)

/* An array of Finding without path and commit, which the caller frees. */
GArray *content_scan(ContentScanner *scanner, const char *path, ByteSource source, GError **error);
