/* A scan as text, JSON or SARIF. No form holds any part of a secret. */
#pragma once

#include "scan/scan.h"

void scan_append_text(GString *out, const Scan *scan);
void scan_append_json(GString *out, const Scan *scan);
void scan_append_sarif(GString *out, const Scan *scan);
