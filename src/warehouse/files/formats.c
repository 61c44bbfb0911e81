#include "warehouse/files/formats.h"

#include <glib.h>
#include <string.h>

static const struct {
    char ending[9];
    DataFormat format;
} endings[] = {
    {".csv", FORMAT_CSV},   {".tsv", FORMAT_TSV},    {".parquet", FORMAT_PARQUET},
    {".json", FORMAT_JSON}, {".jsonl", FORMAT_JSON}, {".ndjson", FORMAT_JSON},
    {".txt", FORMAT_TXT},
};

DataFormat data_format_of(const char *path, size_t *ending_length)
{
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(endings); i++) {
        if (g_ascii_strcasecmp(ending, endings[i].ending) == 0) {
            if (ending_length)
                *ending_length = strlen(ending);
            return endings[i].format;
        }
    }
    return FORMAT_NONE;
}
