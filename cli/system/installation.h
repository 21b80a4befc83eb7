/* Where the parts of cusim are. They are found from the running command, so a prefix may move. */
#ifndef CLI_SYSTEM_INSTALLATION_H
#define CLI_SYSTEM_INSTALLATION_H

typedef struct Installation {
    const char *compiler;  /* cusim-cc */
    const char *ir_tool;   /* cusim-ir */
    const char *headers;   /* the folder of cuda_runtime.h */
    const char *libraries; /* the folder of libcusim */
    const char *toolkit;   /* laid out like NVIDIA's: bin/nvcc, include, lib64 */
    const char *clang;
} Installation;

const Installation *installation(void);

#endif
