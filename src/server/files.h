/* The files that are built into the program for the HTTP server to serve. */
#pragma once

typedef struct {
    const char *type;
    const char *text;
} ServedFile;

/* `text` is NULL if there is no file at this path of a URL. */
ServedFile served_file_at(const char *path);
