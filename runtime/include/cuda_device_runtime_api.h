/* Programs include this name. What it declares is always present in CUDA source. */
#include "cusim/device.h"
