/* Any bytes are either refused with a reason, or give PTX. */
#include "runtime/image/fatbin.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error = {""};
    char *ptx = fatbin_ptx(bytes, size, 90, &error);
    if (ptx ? !fatbin_has_ptx(bytes, size) : !error.text[0])
        abort();
    if (fatbin_length(bytes, size) > size)
        abort();
    free(ptx);
    return 0;
}
