/*
 * Many programs include this header and use only the runtime API. cusim has no driver API: a call
 * of cuInit or its kin is a compile error.
 */
#ifndef CUSIM_CUDA_H
#define CUSIM_CUDA_H

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;

typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;

#ifdef __clang__
CUresult cuInit(unsigned flags)
    __attribute__((unavailable("cusim has no driver API; use the runtime API")));
#endif

#endif
