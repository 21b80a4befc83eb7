#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <stdio.h>

#define COMMAND(name, arguments, summary)                                                          \
    int name##_command(char **words);                                                              \
    void name##_help(FILE *stream);
#include "cli/commands.def"
#undef COMMAND

#endif
