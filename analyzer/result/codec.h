/* Records to JSON and back, driven by a table of fields for each struct.
 *
 * This one encoding serves the worker's replies, the cache and the facts in the database. Zero
 * fields are left out and unknown keys are skipped, so fields can be added; a field's name and an
 * enum's names are stored in databases, so they must not change.
 *
 *     static const Field fields[] = {FIELD_TEXT(Pet, name), FIELD_VEC(Pet, toys, toy_codec)};
 *     const Codec pet_codec = CODEC_STRUCT(Pet, fields);
 */
#ifndef WARPLINT_RESULT_CODEC_H
#define WARPLINT_RESULT_CODEC_H

#include <string.h>

#include "base/error.h"
#include "base/figure.h"
#include "base/loc.h"
#include "base/vec.h"

typedef enum {
    CODEC_KIND_BOOL,
    CODEC_KIND_U32,
    CODEC_KIND_I64,
    CODEC_KIND_DOUBLE,
    CODEC_KIND_TEXT,
    CODEC_KIND_PATH, /* text that names a file */
    CODEC_KIND_ENUM,
    CODEC_KIND_FIGURE,
    CODEC_KIND_STRUCT,
} CodecKind;

typedef struct Codec Codec;

typedef struct {
    const char *name;
    size_t offset;
    const Codec *codec;
    size_t array_length; /* of a fixed array, else 0 */
    bool is_vec;
    bool required; /* text that may not be NULL */
} Field;

struct Codec {
    CodecKind kind;
    size_t bytes;
    const Field *fields;
    size_t field_count;
    const char *const *names; /* of an enum's values; ends in NULL */
};

extern const Codec bool_codec, u32_codec, i64_codec, double_codec, text_codec, path_codec;
extern const Codec figure_codec, basis_codec, loc_codec;

#define CODEC_STRUCT(Type, fields) {CODEC_KIND_STRUCT, sizeof(Type), fields, COUNT_OF(fields), NULL}
#define CODEC_ENUM(Type, names) {CODEC_KIND_ENUM, sizeof(Type), NULL, 0, names}

/* Fails to compile unless the member has the expected type. */
#define FIELD_OFFSET(Type, member, Expected)                                                       \
    _Generic(((Type *)0)->member, Expected: offsetof(Type, member)) // NOLINT(*-macro-parentheses)
#define FIELD_TYPED(Type, member, Expected, codec, required)                                       \
    {#member, FIELD_OFFSET(Type, member, Expected), &(codec), 0, false, required}

#define FIELD_BOOL(Type, member) FIELD_TYPED(Type, member, bool, bool_codec, false)
#define FIELD_U32(Type, member) FIELD_TYPED(Type, member, uint32_t, u32_codec, false)
#define FIELD_I64(Type, member) FIELD_TYPED(Type, member, int64_t, i64_codec, false)
#define FIELD_DOUBLE(Type, member) FIELD_TYPED(Type, member, double, double_codec, false)
#define FIELD_TEXT(Type, member) FIELD_TYPED(Type, member, const char *, text_codec, false)
#define FIELD_REQUIRED_TEXT(Type, member) FIELD_TYPED(Type, member, const char *, text_codec, true)
#define FIELD_PATH(Type, member) FIELD_TYPED(Type, member, const char *, path_codec, false)
#define FIELD_REQUIRED_PATH(Type, member) FIELD_TYPED(Type, member, const char *, path_codec, true)
#define FIELD_FIGURE(Type, member) FIELD_TYPED(Type, member, Figure, figure_codec, false)
#define FIELD_LOC(Type, member) FIELD_TYPED(Type, member, Loc, loc_codec, false)
/* A nested struct or an enum, a VEC of items, and a fixed array of items. */
#define FIELD(Type, member, codec) {#member, offsetof(Type, member), &(codec), 0, false, false}
#define FIELD_VEC(Type, member, codec) {#member, offsetof(Type, member), &(codec), 0, true, false}
#define FIELD_ARRAY(Type, member, codec)                                                           \
    {#member, offsetof(Type, member), &(codec), COUNT_OF(((Type *)0)->member), false, false}

/* Every VEC has this layout. It is moved with memcpy, since the item types differ. */
typedef VEC(char) AnyVec;

static inline bool field_is_list(const Field *field)
{
    return field->is_vec || field->array_length > 0;
}

/* A field's items: one, those of a fixed array, or those of a VEC. */
static inline AnyVec field_items(const Field *field, const void *record)
{
    char *member = (char *)record + field->offset;
    AnyVec items = {member, field->array_length ? field->array_length : 1, 0};
    if (field->is_vec)
        memcpy(&items, member, sizeof items);
    return items;
}

/* Compact JSON on one line. Equal records give equal text. */
const char *codec_encode(Arena *arena, const Codec *codec, const void *value);
/* `value` is overwritten. Damaged input is an error that names the field. */
bool codec_decode(Arena *arena, const Codec *codec, const char *text, size_t length, void *value,
                  Error *error);

/* A deep copy into the arena. */
void codec_copy(Arena *arena, const Codec *codec, const void *from, void *to);
/* Replaces, in place, every path in the record with what `change` returns for it. */
void codec_change_paths(const Codec *codec, void *value,
                        const char *(*change)(const char *path, void *context), void *context);

#endif
