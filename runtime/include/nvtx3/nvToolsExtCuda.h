/* Labels for streams and events; cusim declares them with the rest. */
#include "nvToolsExt.h"
