#include "result/finding.h"

const char *const severity_names[] = {"note", "warning", "error", NULL};

static const Field finding_fields[] = {FIELD_REQUIRED_TEXT(Finding, rule)};
const Codec finding_codec = CODEC_STRUCT(Finding, finding_fields);
