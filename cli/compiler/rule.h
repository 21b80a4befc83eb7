/* The rules for make that -M, -MD and their kin ask for. */
#ifndef CLI_COMPILER_RULE_H
#define CLI_COMPILER_RULE_H

#include "cli/compiler/build.h"

/* Does nothing unless the flags ask for a rule. Failing to write is fatal. */
void write_rule(const Build *build, const char *target, const Words *inputs);

#endif
