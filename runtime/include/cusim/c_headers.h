/* NVIDIA's libcu++ and cooperative groups bring these in, and programs rely on it. */
#include <cassert>
#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
