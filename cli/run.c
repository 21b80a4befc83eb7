/* `cusim run`. The program takes this process's place, so signals and streams are its own. */
#include "cli/commands.h"
#include "cli/program.h"

void run_help(FILE *stream) {
    fputs(
        "Compiles a CUDA program, runs it on the CPU, and reports its bugs on standard error.\n\n",
        stream);
    options_print_help(stream);
    fputs("\nThe compiler flags are nvcc's, such as -I, -D, -std and -l; see `cusim-cc --help`.\n"
          "The exit status is the program's; 66 if that is 0 and a finding is an error; 2 if\n"
          "cusim could not run it.\n",
          stream);
}

int run_command(char **words) {
    Program program;
    program_init(&program);
    while (*words)
        words += program_take(&program, words);
    program_build(&program);
    program_exec(&program);
}
