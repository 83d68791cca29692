#include "result/codec.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

const Codec bool_codec = {.kind = CODEC_KIND_BOOL, .bytes = sizeof(bool)};
const Codec u32_codec = {.kind = CODEC_KIND_U32, .bytes = sizeof(uint32_t)};
const Codec i64_codec = {.kind = CODEC_KIND_I64, .bytes = sizeof(int64_t)};
const Codec double_codec = {.kind = CODEC_KIND_DOUBLE, .bytes = sizeof(double)};
const Codec text_codec = {.kind = CODEC_KIND_TEXT, .bytes = sizeof(const char *)};
const Codec path_codec = {.kind = CODEC_KIND_PATH, .bytes = sizeof(const char *)};
const Codec figure_codec = {.kind = CODEC_KIND_FIGURE, .bytes = sizeof(Figure)};
const Codec basis_codec = CODEC_ENUM(Basis, basis_names);

static const Field loc_fields[] = {FIELD_PATH(Loc, file), FIELD_U32(Loc, line),
                                   FIELD_U32(Loc, column)};
const Codec loc_codec = CODEC_STRUCT(Loc, loc_fields);

static void set_vec(const Field *field, void *record, AnyVec items)
{
    items.capacity = items.count;
    memcpy((char *)record + field->offset, &items, sizeof items);
}

static bool is_zero(const Codec *codec, const void *value);

static bool field_is_zero(const Field *field, const void *record)
{
    AnyVec items = field_items(field, record);
    for (size_t i = 0; i < items.count; i++)
        if (field->is_vec || !is_zero(field->codec, items.items + (i * field->codec->bytes)))
            return false;
    return true;
}

static bool is_zero(const Codec *codec, const void *value)
{
    if (codec->kind == CODEC_KIND_STRUCT) {
        for (size_t i = 0; i < codec->field_count; i++)
            if (!field_is_zero(&codec->fields[i], value))
                return false;
        return true;
    }
    if (codec->kind == CODEC_KIND_FIGURE) {
        const Figure *figure = value;
        return !figure_known(*figure) && figure->low == 0 && figure->high == 0;
    }
    static const char zeros[sizeof(int64_t)];
    return memcmp(value, zeros, codec->bytes) == 0;
}

/* JSON has no infinity and no NaN, so those are strings. */
static json_t *double_to_json(double value)
{
    if (isnan(value))
        return json_string("nan");
    if (isinf(value))
        return json_string(value > 0 ? "inf" : "-inf");
    return value == trunc(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

/* Text that is not UTF-8, such as a Latin-1 file name, is kept as the list of its bytes. */
static json_t *text_to_json(const char *text)
{
    if (!text)
        return json_null();
    json_t *json = json_string(text);
    if (json)
        return json;
    json = json_array();
    for (; *text; text++)
        json_array_append_new(json, json_integer((unsigned char)*text));
    return json;
}

/* [basis, value], then low and high if they differ from the value. */
static json_t *figure_to_json(const Figure *figure)
{
    json_t *json = json_pack("[so]", basis_names[figure->basis], double_to_json(figure->value));
    if (figure->low != figure->value || figure->high != figure->value) {
        json_array_append_new(json, double_to_json(figure->low));
        json_array_append_new(json, double_to_json(figure->high));
    }
    return json;
}

static json_t *to_json(const Codec *codec, const void *value);

static json_t *field_to_json(const Field *field, const void *record)
{
    AnyVec items = field_items(field, record);
    if (!field_is_list(field))
        return to_json(field->codec, items.items);
    json_t *list = json_array();
    for (size_t i = 0; i < items.count; i++)
        json_array_append_new(list, to_json(field->codec, items.items + (i * field->codec->bytes)));
    return list;
}

static json_t *struct_to_json(const Codec *codec, const void *record)
{
    json_t *object = json_object();
    for (const Field *field = codec->fields; field < codec->fields + codec->field_count; field++)
        if (!field_is_zero(field, record))
            json_object_set_new_nocheck(object, field->name, field_to_json(field, record));
    return object;
}

static json_t *to_json(const Codec *codec, const void *value)
{
    switch (codec->kind) {
    case CODEC_KIND_BOOL:
        return json_boolean(*(const bool *)value);
    case CODEC_KIND_U32:
        return json_integer(*(const uint32_t *)value);
    case CODEC_KIND_I64:
        return json_integer(*(const int64_t *)value);
    case CODEC_KIND_DOUBLE:
        return double_to_json(*(const double *)value);
    case CODEC_KIND_TEXT:
    case CODEC_KIND_PATH:
        return text_to_json(*(const char *const *)value);
    case CODEC_KIND_ENUM:
        return json_string(codec->names[*(const unsigned *)value]);
    case CODEC_KIND_FIGURE:
        return figure_to_json(value);
    case CODEC_KIND_STRUCT:
        break;
    }
    return struct_to_json(codec, value);
}

static int append_to_text(const char *bytes, size_t length, void *text)
{
    text_append_bytes(text, bytes, length);
    return 0;
}

const char *codec_encode(Arena *arena, const Codec *codec, const void *value)
{
    json_t *json = to_json(codec, value);
    Text text = text_new(arena);
    if (json_dump_callback(json, append_to_text, &text, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        error_out_of_memory();
    json_decref(json);
    return text.chars;
}

/* Replaces what the value borrows with copies. */
static void own(Arena *arena, const Codec *codec, void *value)
{
    if (codec->kind == CODEC_KIND_TEXT || codec->kind == CODEC_KIND_PATH)
        *(const char **)value = arena_strdup(arena, *(const char **)value);
    for (size_t f = 0; f < codec->field_count; f++) {
        const Field *field = &codec->fields[f];
        AnyVec items = field_items(field, value);
        if (field->is_vec) {
            items.items = arena_copy(arena, items.items, items.count, field->codec->bytes);
            set_vec(field, value, items);
        }
        for (size_t i = 0; i < items.count; i++)
            own(arena, field->codec, items.items + (i * field->codec->bytes));
    }
}

void codec_copy(Arena *arena, const Codec *codec, const void *from, void *to)
{
    memmove(to, from, codec->bytes);
    own(arena, codec, to);
}

void codec_change_paths(const Codec *codec, void *value,
                        const char *(*change)(const char *path, void *context), void *context)
{
    if (codec->kind == CODEC_KIND_PATH && *(const char **)value)
        *(const char **)value = change(*(const char **)value, context);
    for (size_t f = 0; f < codec->field_count; f++) {
        const Field *field = &codec->fields[f];
        if (field->codec->kind != CODEC_KIND_PATH && field->codec->kind != CODEC_KIND_STRUCT)
            continue;
        AnyVec items = field_items(field, value);
        for (size_t i = 0; i < items.count; i++)
            codec_change_paths(field->codec, items.items + (i * field->codec->bytes), change,
                               context);
    }
}
