#include "sim/report/text/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

enum { USUAL_WIDTH = 100, NARROWEST = 60, WIDEST = 120, NARROWEST_COLUMN = 24, TAB_WIDTH = 4 };

static const char *const style_codes[] = {
    [PLAIN] = "0",       [STRONG] = "1",  [FAINT] = "2",     [BAD] = "1;31",
    [DOUBTFUL] = "1;35", [GOOD] = "1;32", [MARGIN] = "1;34",
};

void terminal_open(Terminal *terminal, FILE *destination) {
    *terminal = (Terminal){.destination = destination, .width = USUAL_WIDTH, .blank = true};
    terminal->out = open_memstream(&terminal->text, &terminal->size);
    if (!terminal->out)
        fatal("out of memory");
    const char *kind = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    struct winsize size;
    if (isatty(fileno(destination))) {
        terminal->colour = !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0);
        if (ioctl(fileno(destination), TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST)
            terminal->width = size.ws_col < WIDEST ? size.ws_col : WIDEST;
    }
    terminal->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    terminal->programs_locale = uselocale(terminal->locale);
}

void terminal_close(Terminal *terminal) {
    fclose(terminal->out);
    fwrite(terminal->text, 1, terminal->size, terminal->destination);
    fflush(terminal->destination);
    free(terminal->text);
    uselocale(terminal->programs_locale);
    if (terminal->locale)
        freelocale(terminal->locale);
}

/* One character of some text: its bytes, and the columns it takes, or -1 if it is unsafe. */
typedef struct Glyph {
    size_t length;
    int width;
} Glyph;

static bool reorders_text(wchar_t character) {
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

static Glyph glyph_at(const char *text, size_t size) {
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, size, &(mbstate_t){0});
    if (length == 0 || length > size)
        return (Glyph){1, -1};
    return (Glyph){length, reorders_text(character) ? -1 : wcwidth(character)};
}

/* Writes the text if there is a stream, and returns the columns that it takes. */
static size_t emit(FILE *out, const char *text, size_t size) {
    size_t width = 0;
    for (const char *end = text + size; text < end;) {
        Glyph glyph = glyph_at(text, (size_t)(end - text));
        if (*text == '\t') {
            width += TAB_WIDTH;
            if (out)
                fprintf(out, "%*s", TAB_WIDTH, "");
        } else if (glyph.width < 0) {
            width += glyph.length * strlen("\\xNN");
            for (size_t i = 0; out && i < glyph.length; i++)
                fprintf(out, "\\x%02X", (unsigned char)text[i]);
        } else {
            width += (size_t)glyph.width;
            if (out)
                fwrite(text, 1, glyph.length, out);
        }
        text += glyph.length;
    }
    return width;
}

static size_t width_of(const char *text) {
    return emit(NULL, text, strlen(text));
}

static void put_bytes(Terminal *terminal, Style style, const char *text, size_t size) {
    bool styled = terminal->colour && style != PLAIN && size;
    if (styled)
        fprintf(terminal->out, "\033[%sm", style_codes[style]);
    terminal->column += emit(terminal->out, text, size);
    if (styled)
        fprintf(terminal->out, "\033[%sm", style_codes[PLAIN]);
}

static char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal("out of memory");
    return text;
}

void put(Terminal *terminal, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    put_bytes(terminal, style, text, strlen(text));
    free(text);
}

void end_line(Terminal *terminal) {
    fputc('\n', terminal->out);
    terminal->blank = terminal->column == 0;
    terminal->column = 0;
}

void begin_section(Terminal *terminal) {
    if (!terminal->blank)
        end_line(terminal);
}

/* The length of the words that fit in the room; the first always does. */
static size_t words_that_fit(const char *text, size_t room) {
    size_t length = strcspn(text, " \n"), width = emit(NULL, text, length);
    while (text[length] == ' ') {
        size_t word = 1 + strcspn(text + length + 1, " \n");
        width += emit(NULL, text + length, word);
        if (width > room)
            break;
        length += word;
    }
    return length;
}

void put_paragraph(Terminal *terminal, Style style, size_t indent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    const char *rest = text;
    do {
        if (terminal->column == 0)
            put(terminal, PLAIN, "%*s", (int)indent, "");
        size_t room = terminal->column < terminal->width ? terminal->width - terminal->column : 0;
        size_t length = words_that_fit(rest, room);
        put_bytes(terminal, style, rest, length);
        end_line(terminal);
        rest += length + (rest[length] != 0);
    } while (*rest);
    free(text);
}

void put_omission(Terminal *terminal, size_t count, const char *noun) {
    if (count)
        put_paragraph(terminal, FAINT, 2,
                      "... and %s more %s%s; `cusim report --all` prints all of a --json record.",
                      figure_count((double)count).text, noun, count == 1 ? "" : "s");
}

void put_remark(Terminal *terminal, Style style, const char *label, const char *text) {
    if (!*text)
        return;
    put(terminal, style, "  %s: ", label);
    put_paragraph(terminal, PLAIN, terminal->column, "%s", text);
}

void put_source(Terminal *terminal, const char *line, const json_t *location) {
    put(terminal, MARGIN, "%6lld | ", integer_field(location, "line"));
    put(terminal, PLAIN, "%s", line + strspn(line, " \t"));
    end_line(terminal);
}

void put_caption(Terminal *terminal, const char *line, const json_t *location, Style style,
                 const char *caption) {
    if (!*caption)
        return;
    size_t indentation = strspn(line, " \t"), offset = 0;
    json_int_t column = integer_field(location, "column");
    if (column > (json_int_t)indentation && column <= (json_int_t)strlen(line))
        offset = emit(NULL, line + indentation, (size_t)column - 1 - indentation);
    put(terminal, MARGIN, "%6s | ", "");
    size_t indent = terminal->column + 2;
    put(terminal, style, "%*s^ ", (int)offset, "");
    put_paragraph(terminal, style, indent, "%s", caption);
}

void table_add(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    PUSH(table->cells, text);
}

/* Padding is only written before text, so that no line ends in spaces. */
static void put_row(Terminal *terminal, const Table *table, const size_t *widths, Style style,
                    const char *const *cells) {
    size_t start = 2;
    for (size_t i = 0; i < table->columns; i++) {
        if (widths[i] == 0)
            continue;
        bool numbers = table->headings[i][0] == '>';
        const char *text = cells[i] + (numbers && cells == table->headings);
        size_t at =
            start + (numbers && width_of(text) < widths[i] ? widths[i] - width_of(text) : 0);
        if (*text) {
            put(terminal, PLAIN, "%*s", at > terminal->column ? (int)(at - terminal->column) : 1,
                "");
            if (!numbers && i + 1 == table->columns && at + NARROWEST_COLUMN <= terminal->width) {
                put_paragraph(terminal, style, at, "%s", text);
                return;
            }
            put(terminal, style, "%s", text);
        }
        start += widths[i] + 2;
    }
    end_line(terminal);
}

void put_table(Terminal *terminal, Table *table) {
    size_t *widths = allocate(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % table->columns, width = width_of(table->cells.items[i]);
        size_t heading = strlen(table->headings[column]) - (table->headings[column][0] == '>');
        if (width && width < heading)
            width = heading;
        if (width > widths[column])
            widths[column] = width;
    }
    if (table->cells.count)
        put_row(terminal, table, widths, FAINT, table->headings);
    for (size_t i = 0; i + table->columns <= table->cells.count; i += table->columns)
        put_row(terminal, table, widths, PLAIN, (const char *const *)&table->cells.items[i]);
    EACH(cell, table->cells) {
        free(*cell);
    }
    free(table->cells.items);
    free(widths);
}
