/* Any text is either refused with a reason, or runs without harming the simulator. */
#include "sim/exec/launch.h"
#include "sim/fast/fast.h"
#include "sim/isa/program.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 40, BUFFER_BYTES = 4096, MAX_INSTRUCTIONS = 2000, MAX_MEMORY = 1 << 24 };

static void run(Machine *machine, const Program *program, uint64_t seed) {
    uint64_t *arguments =
        allocate(program->parameter_bytes / sizeof *arguments + 1, sizeof *arguments);
    const Allocation *buffer = memory_allocate(machine->memory, MEMORY_GLOBAL, BUFFER_BYTES);
    arguments[0] = buffer ? buffer->address : 0;
    LaunchResult result;
    launch_run(machine,
               &(Launch){program, .grid = {2, 1, 1}, .block = {THREADS, 1, 1},
                         .arguments = arguments, .stack_limit = 256, .jobs = 1, .seed = seed,
                         .max_instructions = MAX_INSTRUCTIONS, .checked = true},
               &result);
    launch_result_free(&result);
    free(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = memcpy(allocate(size + 1, 1), bytes, size);
    Error error = {""};
    Machine *machine = machine_create(device_at(0), fast_executor(&error));
    memory_set_ceiling(machine->memory, MAX_MEMORY);
    Unit *unit = machine_add_unit(machine, text, NULL);
    const Program *program = machine_kernel(machine, unit, "k", FLAVOUR_CHECKED, &error);
    if (program)
        run(machine, program, size % 2);
    else if (!error.text[0])
        abort();
    machine_destroy(machine);
    free(text);
    return 0;
}
