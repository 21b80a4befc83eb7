/* Programs include this name. */
#include "cuda_runtime.h"
