/*
 * What cusim-cc embeds in an object where nvcc puts a fat binary: five NUL-terminated strings.
 *
 *   IMAGE_MAGIC, clang's version, the checked PTX, the optimised PTX, and the PTX names of the
 *   __managed__ variables with a space between them.
 *
 * Either PTX may be empty, and the other then serves for both.
 */
#ifndef RUNTIME_IMAGE_IMAGE_H
#define RUNTIME_IMAGE_IMAGE_H

#define IMAGE_MAGIC "cusim-image-1"

#endif
