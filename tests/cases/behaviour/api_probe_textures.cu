// Arrays, textures and surfaces, with arguments at the edges.
#include "probe.h"

constexpr cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind Across = cudaMemcpyDeviceToDevice, Bad = (cudaMemcpyKind)7;

static char host[1 << 16], *device, *pinned;
static cudaChannelFormatDesc floats, bytes;
static cudaArray_t array, plane, twin, narrow, line, cube, layers;
static cudaTextureObject_t texture;
static cudaSurfaceObject_t surface;

static cudaError_t make(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
    cudaError_t status = cudaMalloc3DArray(&(array = nullptr), &format, extent, flags);
    note(array ? "" : ", null");
    cudaFreeArray(array);
    return status;
}

static void arrays() {
    cudaChannelFormatDesc format;
    cudaExtent extent;
    ASK(cudaMallocArray(nullptr, &floats, 8, 8));
    ASK(cudaMallocArray(&array, nullptr, 8, 8));
    ASK(cudaMallocArray(&array, &floats, 0, 0));
    ASK(cudaMallocArray(&array, &floats, 0, 8));
    for (unsigned flags : {1, 2, 4, 8, 16, 32})
        ASK_AS(text("a plane with flags %u", flags), cudaMallocArray(&array, &floats, 8, 8, flags));
    for (int kind = 0; kind < 4; kind++)
        for (cudaChannelFormatDesc f : {cudaChannelFormatDesc{0},
                                        {8},
                                        {16},
                                        {24},
                                        {64},
                                        {-8},
                                        {8, 16},
                                        {8, 8, 8},
                                        {16, 16, 16, 16},
                                        {32, 0, 32},
                                        {32, 0, 0, 32},
                                        {0, 32}}) {
            f.f = (cudaChannelFormatKind)kind;
            ASK_AS(text("kind %d of %d %d %d %d", kind, f.x, f.y, f.z, f.w), make(f, {8, 8, 0}));
        }
    for (unsigned flags : {0, 1, 2, 4, 5, 8, 9})
        for (cudaExtent e : {cudaExtent{0, 0, 0},
                             {0, 8, 6},
                             {8, 0, 0},
                             {8, 8, 0},
                             {8, 0, 6},
                             {8, 8, 6},
                             {8, 4, 6},
                             {8, 8, 7},
                             {8, 8, 12},
                             {32769, 0, 0},
                             {131073, 0, 0},
                             {32769, 1, 0},
                             {1, 65537, 0},
                             {16385, 1, 1},
                             {1, 1, 2052},
                             {1, 1, 16385},
                             {1, 1, 32769}})
            ASK_AS(text("%zu %zu %zu with flags %u", e.width, e.height, e.depth, flags),
                   make(bytes, e, flags));
    ASK(cudaFreeArray(nullptr));
    ASK(cudaArrayGetInfo(nullptr, nullptr, nullptr, plane));
    ASK(cudaArrayGetInfo(&format, &extent, nullptr, nullptr));
    GET(extent.height * 10 + extent.depth, cudaArrayGetInfo(&format, &extent, nullptr, line));
    ASK(cudaGetChannelDesc(nullptr, plane));
    ASK(cudaGetChannelDesc(&format, nullptr));
}

#define COPY_3D(...)                                                                               \
    ASK_AS("3D with " #__VA_ARGS__, [] {                                                           \
        cudaMemcpy3DParms c = {nullptr, {}, {host, 64, 64, 8}, cube, {}, {}, {8, 8, 2}, Up};       \
        __VA_ARGS__;                                                                               \
        return cudaMemcpy3D(&c);                                                                   \
    }())

static void copies() {
    for (int kind : {0, 1, 2, 3, 4, 7}) {
        cudaMemcpyKind k = (cudaMemcpyKind)kind;
        ASK_AS(text("to an array, kind %d", kind),
               cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 8, k));
        ASK_AS(text("from an array, kind %d", kind),
               cudaMemcpy2DFromArray(device, 32, plane, 0, 0, 32, 8, k));
        ASK_AS(text("between arrays, kind %d", kind),
               cudaMemcpy2DArrayToArray(plane, 0, 0, twin, 0, 0, 32, 8, k));
        if (k != Bad)
            ASK_AS(text("a run, kind %d", kind), cudaMemcpyToArray(plane, 0, 0, pinned, 64, k));
    }
    ASK(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 8, Up));
    ASK(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 0, 0, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, nullptr, 32, 32, 8, Up));
    ASK(cudaMemcpy2DToArray(plane, 99, 0, host, 32, 0, 8, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 0, 8, Bad));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 16, 32, 8, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 16, 32, 1, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 0, 32, 1, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 16, 32, 0, Up));
    ASK(cudaMemcpy2DToArray(plane, 1, 0, host, 32, 4, 1, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 3, 1, Up));
    ASK(cudaMemcpy2DToArray(plane, 4, 0, host, 32, 32, 1, Up));
    ASK(cudaMemcpy2DToArray(plane, 0, 1, host, 32, 32, 8, Up));
    ASK(cudaMemcpy2DToArray(line, 0, 0, host, 32, 32, 1, Up));
    ASK(cudaMemcpy2DToArray(line, 0, 0, host, 32, 32, 2, Up));
    ASK(cudaMemcpy2DToArray(cube, 0, 0, host, 32, 32, 8, Up));
    ASK(cudaMemcpy2DToArray(layers, 0, 0, host, 32, 32, 8, Up));
    ASK(cudaMemcpy2DFromArrayAsync(host, 16, plane, 0, 0, 32, 8, Down));
    ASK(cudaMemcpy2DFromArrayAsync(host, 32, nullptr, 0, 0, 32, 8, Down));
    ASK(cudaMemcpy2DArrayToArray(plane, 0, 0, narrow, 0, 0, 8, 8));
    ASK(cudaMemcpy2DArrayToArray(plane, 0, 0, nullptr, 0, 0, 8, 8));
    ASK(cudaMemcpy2DArrayToArray(plane, 0, 0, plane, 0, 4, 8, 4));
    ASK(cudaMemcpyToArray(plane, 0, 0, host, 0, Up));
    ASK(cudaMemcpyToArray(nullptr, 0, 0, host, 4, Up));
    ASK(cudaMemcpyToArray(plane, 4, 0, host, 252, Up));
    ASK(cudaMemcpyToArray(plane, 4, 0, host, 256, Up));
    ASK(cudaMemcpyToArray(plane, 0, 0, host, 3, Up));
    ASK(cudaMemcpyToArray(plane, 32, 0, host, 4, Up));
    ASK(cudaMemcpyFromArray(host, plane, 0, 8, 4, Down));
    ASK(cudaMemcpyFromArray(host, cube, 0, 0, 4, Down));
    COPY_3D(c.dstPtr = {device, 64, 64, 8});
    COPY_3D(c.dstArray = nullptr);
    COPY_3D(c.kind = Down);
    COPY_3D(c.extent.width = 9);
    COPY_3D(c.extent.width = 0, c.dstPos.z = 99);
    COPY_3D(c.srcPtr.pitch = 16);
    COPY_3D(c.srcPtr.ysize = 4);
    COPY_3D(c.srcPos.x = 8);
    COPY_3D(c.srcPos.x = 9);
    for (int i = 0; i < 256; i++)
        host[i] = i;
    COPY_3D(c.srcPos.x = 4);
    GET(pinned[0], cudaMemcpy2DFromArray(pinned, 32, cube, 0, 0, 32, 1, Down));
    COPY_3D(c.srcPos.x = 32);
    COPY_3D(c.srcPos.x = 33);
    COPY_3D(c.dstPos.z = 7);
    COPY_3D(c.dstArray = plane);
    COPY_3D(c.dstArray = plane, c.extent.depth = 1);
    COPY_3D(c.dstArray = layers, c.dstPos.z = 1);
    COPY_3D(c.srcPtr = {}, c.srcArray = narrow, c.extent = {2, 2, 1}, c.kind = Across);
    COPY_3D(c.srcPtr = {}, c.srcArray = plane, c.extent = {2, 2, 1}, c.kind = Up);
}

static cudaResourceDesc of_array(cudaArray_t which) {
    cudaResourceDesc r = {cudaResourceTypeArray};
    r.res.array.array = which;
    return r;
}

static cudaResourceDesc of_line(void *memory, size_t size, cudaChannelFormatDesc format = floats) {
    cudaResourceDesc r = {cudaResourceTypeLinear};
    r.res.linear = {memory, format, size};
    return r;
}

static cudaResourceDesc of_rows(void *memory, size_t width, size_t height, size_t pitch) {
    cudaResourceDesc r = {cudaResourceTypePitch2D};
    r.res.pitch2D = {memory, floats, width, height, pitch};
    return r;
}

#define TEXTURE(...)                                                                               \
    ASK_AS("a texture with " #__VA_ARGS__, [] {                                                    \
        cudaResourceDesc r = of_array(plane);                                                      \
        cudaTextureDesc t = {};                                                                    \
        __VA_ARGS__;                                                                               \
        return cudaCreateTextureObject(&texture, &r, &t, nullptr);                                 \
    }())

static void objects() {
    cudaResourceDesc resource = of_array(plane), in_line = of_line(device, 64),
                     no_array = of_array(nullptr);
    cudaTextureDesc sampling = {};
    ASK(cudaCreateTextureObject(nullptr, &resource, &sampling, nullptr));
    ASK(cudaCreateTextureObject(&texture, nullptr, &sampling, nullptr));
    ASK(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
    TEXTURE(r = of_array(nullptr));
    TEXTURE(r.resType = (cudaResourceType)7);
    TEXTURE(r.flags = 1);
    TEXTURE(r = of_line(nullptr, 64));
    TEXTURE(r = of_line(host, 64));
    TEXTURE(r = of_line(pinned, 64));
    TEXTURE(r = of_line(device, 0));
    TEXTURE(r = of_line(device, 3));
    TEXTURE(r = of_line(device, 6));
    TEXTURE(r = of_line(device + 4, 64));
    TEXTURE(r = of_line(device + 256, 64));
    TEXTURE(r = of_line(device + 512, 64));
    TEXTURE(r = of_line(device, 1 << 17));
    TEXTURE(r = of_line(device, size_t(1) << 34));
    TEXTURE(r = of_line(device, 64, {32, 32, 32, 0, cudaChannelFormatKindFloat}));
    TEXTURE(r = of_line(device, 64), t.filterMode = cudaFilterModeLinear);
    TEXTURE(r = of_line(device, 64, bytes), t.filterMode = cudaFilterModeLinear);
    TEXTURE(r = of_line(device, 64), t.normalizedCoords = 1);
    TEXTURE(r = of_line(device, 64), t.addressMode[0] = (cudaTextureAddressMode)7);
    TEXTURE(r = of_rows(nullptr, 8, 8, 32));
    TEXTURE(r = of_rows(device, 8, 8, 48));
    TEXTURE(r = of_rows(device + 32, 8, 8, 32));
    TEXTURE(r = of_rows(device, 8, 1, 1 << 21));
    TEXTURE(t.addressMode[0] = (cudaTextureAddressMode)7);
    TEXTURE(t.addressMode[2] = (cudaTextureAddressMode)7);
    TEXTURE(t.filterMode = (cudaTextureFilterMode)2);
    TEXTURE(t.mipmapFilterMode = (cudaTextureFilterMode)2);
    TEXTURE(t.readMode = (cudaTextureReadMode)2);
    TEXTURE(t.readMode = cudaReadModeNormalizedFloat);
    TEXTURE(r = of_line(device, 64, cudaCreateChannelDescHalf()),
            t.readMode = cudaReadModeNormalizedFloat);
    TEXTURE(r = of_line(device, 64, cudaCreateChannelDesc<int>()),
            t.readMode = cudaReadModeNormalizedFloat);
    TEXTURE(r = of_array(narrow), t.filterMode = cudaFilterModeLinear);
    TEXTURE(r = of_array(narrow), t.mipmapFilterMode = cudaFilterModeLinear);
    TEXTURE(t.maxAnisotropy = 99);
    TEXTURE(t.sRGB = 1);
    ASK(cudaGetTextureObjectResourceDesc(nullptr, texture));
    ASK(cudaGetTextureObjectResourceDesc(&resource, 0));
    ASK(cudaGetTextureObjectTextureDesc(&sampling, 0));
    GET(sampling.addressMode[0], cudaGetTextureObjectTextureDesc(&sampling, texture));
    ASK(cudaDestroyTextureObject(0));
    ASK(cudaDestroyTextureObject(texture));
    ASK(cudaDestroyTextureObject(texture));
    ASK(cudaCreateSurfaceObject(nullptr, &(resource = of_array(plane))));
    ASK(cudaCreateSurfaceObject(&surface, nullptr));
    ASK(cudaCreateSurfaceObject(&surface, &in_line));
    ASK(cudaCreateSurfaceObject(&surface, &no_array));
    ASK(cudaCreateSurfaceObject(&surface, &resource));
    ASK(cudaGetSurfaceObjectResourceDesc(&resource, 0));
    ASK(cudaDestroySurfaceObject(0));
    ASK(cudaDestroySurfaceObject(surface));
    ASK(cudaDestroySurfaceObject(surface));
}

static void questions() {
    floats = cudaCreateChannelDesc<float>();
    bytes = cudaCreateChannelDesc<unsigned char>();
    cudaMalloc(&device, 1 << 16);
    cudaMallocHost(&pinned, 1 << 16);
    cudaMallocArray(&plane, &floats, 8, 8);
    cudaMallocArray(&twin, &floats, 8, 8);
    cudaMallocArray(&narrow, &bytes, 8, 8);
    cudaMallocArray(&line, &floats, 8);
    cudaMalloc3DArray(&cube, &floats, {8, 8, 8});
    cudaMalloc3DArray(&layers, &floats, {8, 8, 3}, cudaArrayLayered);
    arrays();
    copies();
    objects();
}
