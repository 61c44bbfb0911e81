/* A private folder for converted copies of data files. It exists only once one is needed. */
#pragma once

#include "warehouse/files/text.h"

typedef struct {
    char *path;
    GPtrArray *entries; /* their paths; NULL until the folder is made */
} Scratch;

void scratch_init(Scratch *scratch);

/* Removes the folder. */
void scratch_clear(Scratch *scratch);

/* Each returns the path of a new entry, which the scratch owns. */
const char *scratch_save(Scratch *scratch, const FileText *text, GError **error);
const char *scratch_link(Scratch *scratch, const char *target, GError **error);
