/* Programs include this name. */
#include "../host_defines.h"
