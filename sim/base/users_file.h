/* Which code is the user's. Findings, counters and dependencies all go by this one answer. */
#ifndef SIM_BASE_USERS_FILE_H
#define SIM_BASE_USERS_FILE_H

#include <stdbool.h>

/* False for a file of the system's, a compiler's, cusim's, the CUDA toolkit's, Thrust's or CUB's,
 * wherever those are installed. Any thread may call it. */
bool is_users_file(const char *path);

#endif
