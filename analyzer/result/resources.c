#include "result/resources.h"

static const Field usage_fields[] = {
    FIELD_FIGURE(Usage, registers),           FIELD_FIGURE(Usage, stack_bytes),
    FIELD_FIGURE(Usage, spill_store_bytes),   FIELD_FIGURE(Usage, spill_load_bytes),
    FIELD_FIGURE(Usage, static_shared_bytes),
};
const Codec usage_codec = CODEC_STRUCT(Usage, usage_fields);

static const Field resources_fields[] = {
    FIELD(Resources, usage, usage_codec),
    FIELD(Resources, estimate, usage_codec),
    FIELD_TEXT(Resources, measured_by),
    FIELD_BOOL(Resources, before_linking),
};
const Codec resources_codec = CODEC_STRUCT(Resources, resources_fields);
