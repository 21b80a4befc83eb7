#include "sim/maths/bits.h"
#include "sim/texture/texture.h"
#include "tests/unit/unit.h"

static float texels[8];
static Allocation memory = {.address = 0x7000, .size = sizeof texels, .bytes = (uint8_t *)texels};
static Textures *textures;

static uint64_t cube_of_eight(bool surface) {
    textures = textures_create();
    return texture_create(textures, &(Texture){.allocation = &memory,
                                               .pitch = 2 * sizeof(float),
                                               .size = {2, 2, 2},
                                               .geometry = TEXTURE_3D,
                                               .kind = TEXEL_FLOAT,
                                               .channels = 1,
                                               .channel_bytes = sizeof(float),
                                               .filtered = !surface,
                                               .surface = surface});
}

/* In 256ths: a place between eight texels, and the weight that an NVIDIA H200 gave each. */
static const struct {
    float place[3], weights[8];
} blends[] = {
    {{37, 91, 53}, {112, 19, 62, 10, 29, 5, 16, 3}},
    {{111, 17, 159}, {51, 39, 4, 3, 84, 64, 6, 5}},
    {{148, 108, 212}, {11, 14, 8, 11, 51, 71, 38, 52}},
    {{228, 28, 36}, {21, 175, 3, 21, 4, 28, 0, 4}},
};

START_TEST(a_filter_has_the_weights_of_a_gpu) {
    uint64_t handle = cube_of_eight(false);
    uint32_t coordinates[4] = {0}, result[4];
    for (size_t axis = 0; axis < 3; axis++)
        coordinates[axis] = maths_bits32(0.5F + blends[_i].place[axis] / 256);
    for (size_t corner = 0; corner < COUNT_OF(texels); corner++) {
        texels[corner] = 256;
        ck_assert(!texture_access(textures, handle, TEXTURE_3D, coordinates, result, NULL, NULL));
        ck_assert_float_eq(maths_float(result[0]), blends[_i].weights[corner]);
        texels[corner] = 0;
    }
    textures_destroy(textures);
}

static const struct {
    int x, y, z;
    SurfaceEdge edge;
    TextureFault fault;
    uint32_t address;
} accesses[] = {
    {4, 0, 1, SURFACE_TRAP, TEXTURE_FINE, 0x7014},
    {8, 0, 0, SURFACE_TRAP, TEXTURE_OUTSIDE, 0},
    {-4, 0, 0, SURFACE_ZERO, TEXTURE_FINE, 0},
    {40, -3, 9, SURFACE_CLAMP, TEXTURE_FINE, 0x7014},
    {1, 0, 0, SURFACE_TRAP, TEXTURE_MISALIGNED, 0},
};

START_TEST(a_surface_gives_an_address) {
    uint64_t handle = cube_of_eight(true);
    uint32_t variant = TEXTURE_3D | TEXTURE_SURFACE | accesses[_i].edge << SURFACE_EDGE_SHIFT |
                       sizeof(float) << SURFACE_BYTES_SHIFT;
    uint32_t result[4];
    const uint32_t point[4] = {(uint32_t)accesses[_i].x, (uint32_t)accesses[_i].y,
                               (uint32_t)accesses[_i].z};
    ck_assert_int_eq(texture_access(textures, handle, variant, point, result, NULL, NULL),
                     accesses[_i].fault);
    ck_assert_uint_eq(result[0], accesses[_i].address);
    textures_destroy(textures);
}

static TextureFault fetch(uint64_t handle, uint32_t variant) {
    uint32_t origin[4] = {0}, result[4];
    return texture_access(textures, handle, variant, origin, result, NULL, NULL);
}

START_TEST(a_failed_fetch_says_why) {
    uint64_t handle = cube_of_eight(false), name = 0x9000;
    ck_assert_int_eq(fetch(0, TEXTURE_3D), TEXTURE_UNKNOWN);
    ck_assert_int_eq(fetch(handle, TEXTURE_CUBE), TEXTURE_WRONG_SHAPE);
    ck_assert_int_eq(fetch(name, TEXTURE_3D), TEXTURE_UNKNOWN);
    texture_alias(textures, name, handle);
    ck_assert_int_eq(fetch(name, TEXTURE_3D), TEXTURE_FINE);
    memory.freed = true;
    ck_assert_int_eq(fetch(handle, TEXTURE_3D), TEXTURE_FREED);
    memory.freed = false;
    ck_assert(texture_destroy(textures, handle));
    ck_assert_int_eq(fetch(name, TEXTURE_3D), TEXTURE_UNKNOWN);
    textures_destroy(textures);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("texture");
    TCase *tests = tcase_create("texture");
    tcase_add_loop_test(tests, a_filter_has_the_weights_of_a_gpu, 0, COUNT_OF(blends));
    tcase_add_loop_test(tests, a_surface_gives_an_address, 0, COUNT_OF(accesses));
    tcase_add_test(tests, a_failed_fetch_says_why);
    suite_add_tcase(suite, tests);
    return suite;
}
