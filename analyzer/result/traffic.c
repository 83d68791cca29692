#include "result/traffic.h"

const char *const memory_names[] = {"global", "shared", "constant", "local", "texture", NULL};
const char *const access_kind_names[] = {"load", "store", "atomic", NULL};

static const Field traffic_fields[] = {FIELD_VEC(Traffic, caveats, text_codec)};
const Codec traffic_codec = CODEC_STRUCT(Traffic, traffic_fields);
