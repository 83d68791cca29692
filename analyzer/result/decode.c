/* The codec's way from JSON to records. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "result/codec.h"
#include "result/scanner.h"

typedef struct {
    Arena *arena; /* of the result */
    Scanner scanner;
    Error *error;
} Decoder;

static bool is_named(const char *name, Scanned key)
{
    return key.length > 0 && name[0] == key.chars[0] && strncmp(name, key.chars, key.length) == 0 &&
           name[key.length] == '\0';
}

static bool read_bool(Scanner *scanner, bool *value)
{
    *value = scanner_take_word(scanner, "true");
    return *value || scanner_take_word(scanner, "false");
}

static bool read_u32(Scanner *scanner, uint32_t *value)
{
    int64_t integer;
    if (!scanner_integer(scanner, &integer) || integer < 0 || integer > UINT32_MAX)
        return false;
    *value = (uint32_t)integer;
    return true;
}

/* A number, or a string for one that is not finite. */
static bool read_double(Scanner *scanner, double *value)
{
    if (scanner_peek(scanner) != '"')
        return scanner_number(scanner, value);
    Scanned word;
    if (!scanner_string(scanner, &word))
        return false;
    *value = strtod(arena_strndup(scanner->scratch, word.chars, word.length), NULL);
    return !isfinite(*value);
}

/* Text that is not UTF-8 is the list of its bytes. */
static bool read_bytes(Scanner *scanner, Scanned *text)
{
    AnyVec bytes = {0};
    do {
        int64_t byte;
        if (!scanner_integer(scanner, &byte))
            return false;
        VEC_PUSH(scanner->scratch, &bytes, (char)byte);
    } while (scanner_take(scanner, ','));
    *text = (Scanned){bytes.items, bytes.count};
    return scanner_take(scanner, ']');
}

static bool read_text(Decoder *decoder, const char **value)
{
    Scanner *scanner = &decoder->scanner;
    Scanned text;
    if (!(scanner_take(scanner, '[') ? read_bytes(scanner, &text) : scanner_string(scanner, &text)))
        return false;
    *value = arena_strndup(decoder->arena, text.chars, text.length);
    return true;
}

static bool read_enum(Scanner *scanner, const char *const *names, unsigned *value)
{
    Scanned name;
    if (!scanner_string(scanner, &name))
        return false;
    for (*value = 0; names[*value]; ++*value)
        if (is_named(names[*value], name))
            return true;
    return false;
}

/* [basis, value] or [basis, value, low, high]. */
static bool read_figure(Scanner *scanner, Figure *figure)
{
    unsigned basis;
    double value;
    if (!scanner_take(scanner, '[') || !read_enum(scanner, basis_names, &basis) ||
        !scanner_take(scanner, ',') || !read_double(scanner, &value))
        return false;
    *figure = figure_of(value, (Basis)basis);
    if (scanner_take(scanner, ',') &&
        !(read_double(scanner, &figure->low) && scanner_take(scanner, ',') &&
          read_double(scanner, &figure->high)))
        return false;
    return scanner_take(scanner, ']');
}

static bool read_value(Decoder *decoder, const Codec *codec, void *value);

/* A VEC grows in the scratch arena, so that the result holds no more than its items. */
static bool read_list(Decoder *decoder, const Field *field, char *member)
{
    static const char wrong[] = "not a list of the right length";
    Scanner *scanner = &decoder->scanner;
    size_t item_bytes = field->codec->bytes;
    AnyVec list = {field->is_vec ? NULL : member, 0, field->array_length};
    if (!scanner_take(scanner, '['))
        return FAIL(decoder->error, wrong);
    while (!scanner_take(scanner, ']')) {
        if ((list.count > 0 && !scanner_take(scanner, ',')) ||
            (!field->is_vec && list.count == list.capacity))
            return FAIL(decoder->error, wrong);
        list.items =
            vec_make_room(scanner->scratch, list.items, list.count, &list.capacity, item_bytes);
        if (!read_value(decoder, field->codec, list.items + (list.count++ * item_bytes)))
            return false;
    }
    if (field->is_vec) {
        list.items = arena_copy(decoder->arena, list.items, list.count, item_bytes);
        list.capacity = list.count;
        memcpy(member, &list, sizeof list);
    }
    return true;
}

/* Fields are written in their order, so the search starts at `*next`, after the last one found. */
static const Field *find_field(const Codec *codec, Scanned key, size_t *next)
{
    for (size_t tried = 0; tried < codec->field_count; tried++) {
        if (*next == codec->field_count)
            *next = 0;
        const Field *field = &codec->fields[(*next)++];
        if (is_named(field->name, key))
            return field;
    }
    return NULL;
}

static bool read_field(Decoder *decoder, const Field *field, char *record)
{
    Error *error = decoder->error;
    char *member = record + field->offset;
    bool ok = field_is_list(field) ? read_list(decoder, field, member)
                                   : read_value(decoder, field->codec, member);
    return ok || FAIL(error, "%s: %s", field->name, error ? error->message : "");
}

static bool read_struct(Decoder *decoder, const Codec *codec, char *record)
{
    Scanner *scanner = &decoder->scanner;
    if (!scanner_take(scanner, '{'))
        return FAIL(decoder->error, "not an object");
    memset(record, 0, codec->bytes);
    size_t next = 0;
    for (bool first = true; !scanner_take(scanner, '}'); first = false) {
        Scanned key;
        if (!(first || scanner_take(scanner, ',')) || !scanner_string(scanner, &key) ||
            !scanner_take(scanner, ':'))
            return FAIL(decoder->error, "not a whole object");
        const Field *field = find_field(codec, key, &next);
        if (field && !read_field(decoder, field, record))
            return false;
        if (!field && !scanner_skip(scanner))
            return FAIL(decoder->error, "an unknown field is not JSON");
    }
    for (const Field *field = codec->fields; field < codec->fields + codec->field_count; field++)
        if (field->required && !*(const char **)(record + field->offset))
            return FAIL(decoder->error, "%s: missing", field->name);
    return true;
}

static bool read_value(Decoder *decoder, const Codec *codec, void *value)
{
    Scanner *scanner = &decoder->scanner;
    Error *error = decoder->error;
    switch (codec->kind) {
    case CODEC_KIND_BOOL:
        return read_bool(scanner, value) || FAIL(error, "not true or false");
    case CODEC_KIND_U32:
        return read_u32(scanner, value) || FAIL(error, "not a 32-bit count");
    case CODEC_KIND_I64:
        return scanner_integer(scanner, value) || FAIL(error, "not an integer");
    case CODEC_KIND_DOUBLE:
        return read_double(scanner, value) || FAIL(error, "not a number");
    case CODEC_KIND_TEXT:
    case CODEC_KIND_PATH:
        return read_text(decoder, value) || FAIL(error, "not text");
    case CODEC_KIND_ENUM:
        return read_enum(scanner, codec->names, value) || FAIL(error, "not a known name");
    case CODEC_KIND_FIGURE:
        return read_figure(scanner, value) || FAIL(error, "not a figure");
    case CODEC_KIND_STRUCT:
        break;
    }
    return read_struct(decoder, codec, value);
}

bool codec_decode(Arena *arena, const Codec *codec, const char *text, size_t length, void *value,
                  Error *error)
{
    Decoder decoder = {arena, {arena_new(), text, text + length}, error};
    bool ok = read_value(&decoder, codec, value);
    scanner_peek(&decoder.scanner);
    arena_free(decoder.scanner.scratch);
    return ok && (decoder.scanner.at == decoder.scanner.end || FAIL(error, "more follows the end"));
}
