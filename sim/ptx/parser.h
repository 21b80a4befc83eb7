/* What the parser's two halves share: parse.c reads code, and parse_variable.c declarations. */
#ifndef SIM_PTX_PARSER_H
#define SIM_PTX_PARSER_H

#include "sim/ptx/lexer.h"
#include "sim/ptx/module.h"

enum { MAX_NESTING = 256 };

typedef struct Parser {
    Lexer lexer;
    PtxModule *module;
    Symbol *function; /* being read, or null */
    Namespace *names;
    unsigned depth;
    VECTOR(Location *) locations; /* of that function so far */
    const Location *location;
} Parser;

/* Adds a copy of the symbol to the innermost namespace. A definition replaces a declaration. */
Symbol *parser_declare(Parser *parser, const Symbol *symbol);

/* Whether the current token, such as .reg or .shared, begins a declaration. */
bool parser_at_variable(const Parser *parser);

/* Reads ".param .align 8 .b8 name[16]". `model` has the linkage. */
Symbol *parse_parameter(Parser *parser);
void parse_variables(Parser *parser, Symbol model);

Argument parse_number(Parser *parser);

#endif
