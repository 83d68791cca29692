#include "result/rating.h"

static const Field rating_fields[] = {FIELD_FIGURE(Rating, score)};
const Codec rating_codec = CODEC_STRUCT(Rating, rating_fields);
