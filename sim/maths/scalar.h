/* SLEEF's scalar functions that give the same bits on every host, under short names. */
#ifndef SIM_MATHS_SCALAR_H
#define SIM_MATHS_SCALAR_H

#include <math.h>
#include <sleef.h>

#define SCALAR(name) Sleef_cinz_##name##d1_u10purec
#define SCALAR_ERFC Sleef_cinz_erfcd1_u15purec

#define SQRT_PI 1.7724538509055160273

#endif
