#include "sim/profile/cycles.h"

#include "sim/exec/observer.h"
#include "sim/profile/hardware/request.h"
#include "sim/profile/ptxas/work.h"

unsigned instruction_cycles(const Device *device, const Instruction *instruction) {
    if (instruction->opcode == OP_BARRIER)
        return (unsigned)barrier_cycles(GANG_WARPS);
    MachineWork work = instruction_work(architecture_of(device), instruction);
    return (unsigned)(work.latency > work.instructions ? work.latency : work.instructions);
}

/* No cache is followed here, so global memory is taken to answer from L2. */
unsigned access_cycles(const Device *device, const Access *access, unsigned warp) {
    const Instruction *instruction = access->instruction;
    if (!access->pattern->lanes.warp[warp] || instruction->memory.call_frame ||
        access->region->space == SPACE_PARAMETER)
        return 0;
    const Architecture *architecture = architecture_of(device);
    Request request = {.action = instruction_action(access->gang->block->program, instruction),
                       .width = instruction->memory.bytes};
    request_gather(&request, access, warp, 0);
    Cost cost = request_cost(architecture, &request);
    double cycles = REPLAY_LATENCY * request_cycles(architecture, &request, &cost);
    if (instruction->outputs)
        cycles += request.space == SPACE_GLOBAL  ? architecture->latencies.l2
                  : request.space == SPACE_LOCAL ? architecture->latencies.l1
                                                 : architecture->latencies.shared;
    return (unsigned)cycles;
}
