#include "sim/exec/printf.h"

#include "sim/exec/access.h"

#include <stdlib.h>

/* No field is wider than a GPU's whole buffer for output. */
enum { MAX_FIELD = 1 << 20, MAX_FLAGS = 8 };

typedef struct Printer {
    const Caller *caller;
    FILE *stream;
    const char *format;
    uint64_t arguments, offset;
    int used;
} Printer;

typedef struct Conversion {
    char flags[MAX_FLAGS + 1];
    int width, precision; /* a negative precision is none */
    unsigned bytes;       /* of an integer */
    char letter;
} Conversion;

char *read_string(const Caller *caller, uint64_t address, size_t limit) {
    Region region;
    region_near(caller->gang, address, &region);
    size_t length = 0, room = 0;
    if (region_holds(&region, address, 1)) {
        room = region.size - (address - region.address);
        length = strnlen((const char *)region_bytes(caller->gang, &region, caller->lane) +
                             (address - region.address),
                         room < limit ? room : limit);
    }
    char *text = allocate(length + 1, 1);
    size_t readable = length < limit && length < room ? length + 1 : length;
    if (readable)
        memcpy(text,
               read_for_service(caller->gang, caller->instruction, caller->lane, address, readable),
               length);
    if (length == room && length < limit)
        read_for_service(caller->gang, caller->instruction, caller->lane, address + length, 1);
    return text;
}

static uint64_t next_argument(Printer *printer, unsigned bytes) {
    const Caller *caller = printer->caller;
    uint64_t offset = round_up(printer->offset, bytes), bits = 0;
    printer->offset = offset + bytes;
    printer->used++;
    /* A format with too few arguments prints rubbish on a GPU, but does not fault. */
    const uint8_t *at = printer->arguments
                            ? read_for_service(caller->gang, caller->instruction, caller->lane,
                                               printer->arguments + offset, bytes)
                            : NULL;
    if (at)
        memcpy(&bits, at, bytes);
    return bits;
}

static int read_field(Printer *printer) {
    long number = 0;
    if (*printer->format == '*') {
        printer->format++;
        number = (int32_t)next_argument(printer, 4);
    } else if (*printer->format >= '0' && *printer->format <= '9') {
        char *end = NULL;
        number = strtol(printer->format, &end, 10);
        printer->format = end;
    }
    return number > MAX_FIELD ? MAX_FIELD : number < -MAX_FIELD ? -MAX_FIELD : (int)number;
}

static Conversion read_conversion(Printer *printer) {
    Conversion conversion = {.precision = -1, .bytes = 4};
    size_t flags = strspn(printer->format, "-+ #0");
    memcpy(conversion.flags, printer->format, flags < MAX_FLAGS ? flags : MAX_FLAGS);
    printer->format += flags;
    conversion.width = read_field(printer);
    if (*printer->format == '.') {
        printer->format++;
        conversion.precision = read_field(printer);
    }
    for (; *printer->format && strchr("hlLzjt", *printer->format); printer->format++)
        conversion.bytes = *printer->format != 'h' ? 8 : conversion.bytes == 4 ? 2 : 1;
    conversion.letter = *printer->format;
    printer->format += conversion.letter != '\0';
    return conversion;
}

/* The host's printf does the formatting, from a specification that takes a known type. */
#define PRINT(printer, conversion, size, value)                                                    \
    do {                                                                                           \
        char specification[MAX_FLAGS + 8];                                                         \
        snprintf(specification, sizeof specification, "%%%s*.*%s%c", (conversion)->flags, size,    \
                 (conversion)->letter);                                                            \
        fprintf((printer)->stream, specification, (conversion)->width, (conversion)->precision,    \
                value);                                                                            \
    } while (0)

static void print_integer(Printer *printer, const Conversion *conversion) {
    unsigned bytes = conversion->bytes;
    uint64_t bits = next_argument(printer, bytes == 8 ? 8 : 4);
    bits = extend_bits(read_element(&bits, bytes), bytes, strchr("di", conversion->letter));
    PRINT(printer, conversion, "ll", (unsigned long long)bits);
}

static void print_real(Printer *printer, const Conversion *conversion) {
    uint64_t bits = next_argument(printer, 8);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    PRINT(printer, conversion, "", value);
}

static void print_string(Printer *printer, const Conversion *conversion) {
    uint64_t address = next_argument(printer, 8);
    size_t limit = conversion->precision < 0 ? MAX_FIELD : (size_t)conversion->precision;
    char *text = address ? read_string(printer->caller, address, limit) : copy_text("(null)");
    PRINT(printer, conversion, "", text);
    free(text);
}

static void print_conversion(Printer *printer) {
    const char *start = printer->format++;
    Conversion conversion = read_conversion(printer);
    char letter = conversion.letter;
    if (letter == '%')
        fputc('%', printer->stream);
    else if (letter == 's')
        print_string(printer, &conversion);
    else if (letter == 'c')
        PRINT(printer, &conversion, "", (int)next_argument(printer, 4));
    else if (letter == 'p')
        PRINT(printer, &conversion, "", (void *)(uintptr_t)next_argument(printer, 8));
    else if (letter && strchr("diouxX", letter))
        print_integer(printer, &conversion);
    else if (letter && strchr("aAeEfFgG", letter))
        print_real(printer, &conversion);
    else
        fwrite(start, 1, (size_t)(printer->format - start), printer->stream);
}

int device_printf(const Caller *caller, FILE *stream, uint64_t format, uint64_t arguments) {
    if (!format)
        return -1;
    char *text = read_string(caller, format, SIZE_MAX);
    Printer printer = {caller, stream, text, .arguments = arguments};
    while (*printer.format) {
        size_t plain = strcspn(printer.format, "%");
        fwrite(printer.format, 1, plain, stream);
        printer.format += plain;
        if (*printer.format)
            print_conversion(&printer);
    }
    free(text);
    return printer.used;
}
