/* `cusim run`. The program has our streams, gets our signals, and we end as it does. */
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/supervise.h"
#include "sim/report/publish.h"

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
    static UserProgram program;
    program_init(&program);
    while (*words)
        words += program_take(&program, words);
    outputs_claim(&program.options);
    program_build(&program);

    static Supervision run; /* left for the system to free, since a million launches take a while */
    supervision_start(&run, &program, &program.options, (Streams){0});
    bool signalled = supervision_attend(&run) && run.signal_number;
    json_t *record = supervision_conclude(&run);
    outputs_release();
    double due = signalled ? 0 : time_limit_ends(&program.options, run.hub->began);
    int status = publish(&program.options, record, record_launches(run.record), due);
    json_decref(record);
    if (run.signal_number)
        supervision_die_likewise(run.signal_number);
    return status;
}
