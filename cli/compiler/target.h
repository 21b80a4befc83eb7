/*
 * What clang and cusim-ir compile device code for. It is the same for every simulated GPU, since
 * the engine takes every instruction on every device; only __CUDA_ARCH__ follows the device.
 */
#ifndef CLI_COMPILER_TARGET_H
#define CLI_COMPILER_TARGET_H

#define DEVICE_PROCESSOR "sm_80"
#define DEVICE_FEATURE "+ptx70"

#endif
