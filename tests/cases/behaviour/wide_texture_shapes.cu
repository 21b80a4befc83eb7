// Textures of every shape and format, surfaces, the copies of arrays, and what the API refuses.
#include <cstdio>
#include <vector>

cudaResourceDesc over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

cudaTextureObject_t textureOf(cudaResourceDesc resource, cudaTextureDesc description) {
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);
    return texture;
}

cudaTextureDesc sampling(cudaTextureAddressMode edge, bool filtered, bool unit = false) {
    cudaTextureDesc description = {};
    description.addressMode[0] = description.addressMode[1] = description.addressMode[2] = edge;
    description.filterMode = filtered ? cudaFilterModeLinear : cudaFilterModePoint;
    description.normalizedCoords = unit;
    return description;
}

// Texel i holds i * i, so that a wrong weight shows.
cudaArray_t squares(size_t width, size_t height, size_t depth, unsigned flags = 0) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags);
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
    std::vector<float> values(width * copy.extent.height * copy.extent.depth);
    for (size_t i = 0; i < values.size(); i++)
        values[i] = i * i;
    copy.srcPtr = make_cudaPitchedPtr(values.data(), width * 4, width, copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return array;
}

__global__ void line(cudaTextureObject_t texture, float first, float step) {
    for (int i = 0; i < 12; i++)
        printf(" %.9g", tex1D<float>(texture, first + i * step));
    printf("\n");
}

__global__ void plane(cudaTextureObject_t texture) {
    float4 four = tex2Dgather<float4>(texture, 1.75f, 1.25f);
    printf("2D %.9g %.9g, level %.9g, gather %g %g %g %g\n", tex2D<float>(texture, 1.75f, 1.25f),
           tex2D<float>(texture, 0.25f, 2.75f), tex2DLod<float>(texture, 1, 1, 0), four.x, four.y,
           four.z, four.w);
}

__global__ void volume(cudaTextureObject_t texture) {
    printf("3D %.9g %.9g\n", tex3D<float>(texture, 1.25f, 0.75f, 1),
           tex3D<float>(texture, 9, 9, 9));
}

__global__ void layers(cudaTextureObject_t lines, cudaTextureObject_t planes) {
    for (int layer = -1; layer < 4; layer++)
        printf("layer %d: %g %g\n", layer, tex1DLayered<float>(lines, 2, layer),
               tex2DLayered<float>(planes, 1, 1.5f, layer));
}

__global__ void cube(cudaTextureObject_t one, cudaTextureObject_t many) {
    for (float s : {1.0f, -1.0f})
        printf("cube %g %g %g, layered %g\n", texCubemap<float>(one, s, 0.6f, -0.3f),
               texCubemap<float>(one, 0.6f, s, -0.3f), texCubemap<float>(one, 0.6f, -0.3f, s),
               texCubemapLayered<float>(many, s, 0.6f, -0.3f, 1));
}

void shapes() {
    cudaResourceDesc four = over(squares(4, 0, 0));
    for (int edge = 0; edge < 4; edge++) {
        for (int unit = 0; unit < 2; unit++) {
            cudaTextureDesc description = sampling((cudaTextureAddressMode)edge, true, unit);
            description.borderColor[0] = 100;
            float scale = unit ? 0.25f : 1;
            line<<<1, 1>>>(textureOf(four, description), -1.3f * scale, 0.61f * scale);
        }
    }
    cudaTextureDesc smooth = sampling(cudaAddressModeClamp, true);
    cudaTextureDesc nearest = sampling(cudaAddressModeClamp, false, true);
    plane<<<1, 1>>>(textureOf(over(squares(4, 3, 0, cudaArrayTextureGather)), smooth));
    volume<<<1, 1>>>(textureOf(over(squares(3, 2, 2)), smooth));
    layers<<<1, 1>>>(textureOf(over(squares(4, 0, 3, cudaArrayLayered)), smooth),
                     textureOf(over(squares(2, 2, 3, cudaArrayLayered)), smooth));
    cube<<<1, 1>>>(
        textureOf(over(squares(4, 4, 6, cudaArrayCubemap)), nearest),
        textureOf(over(squares(4, 4, 12, cudaArrayCubemap | cudaArrayLayered)), nearest));
}

__global__ void formats(cudaTextureObject_t bytes, cudaTextureObject_t unit,
                        cudaTextureObject_t signedUnit, cudaTextureObject_t halves,
                        cudaTextureObject_t pitched) {
    char4 c = tex1Dfetch<char4>(bytes, 1), past = tex1Dfetch<char4>(bytes, 1000);
    float4 u = tex1Dfetch<float4>(unit, 1);
    float2 s = tex1Dfetch<float2>(signedUnit, 1);
    printf("char4 %d %d %d %d, past the end %d\n", c.x, c.y, c.z, c.w, past.x);
    printf("unit %.6f %.6f, signed %.6f %.6f\n", u.x, u.w, s.x, s.y);
    printf("half %g, pitched %u\n", tex1Dfetch<float>(halves, 3),
           tex2D<unsigned short>(pitched, 2, 1));
}

void linearMemory() {
    unsigned char values[1024], *memory;
    for (int i = 0; i < 1024; i++)
        values[i] = 37 * i + i / 256;
    cudaMalloc(&memory, sizeof values);
    cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice);
    auto linear = [&](cudaChannelFormatDesc format, cudaTextureReadMode mode) {
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {memory, format, 64};
        cudaTextureDesc description = {};
        description.readMode = mode;
        return textureOf(resource, description);
    };
    cudaResourceDesc rows = {};
    rows.resType = cudaResourceTypePitch2D;
    rows.res.pitch2D = {memory, cudaCreateChannelDesc<unsigned short>(), 5, 2, 512};
    cudaTextureObject_t pitched = textureOf(rows, sampling(cudaAddressModeClamp, false));
    formats<<<1, 1>>>(linear(cudaCreateChannelDesc<char4>(), cudaReadModeElementType),
                      linear(cudaCreateChannelDesc<uchar4>(), cudaReadModeNormalizedFloat),
                      linear(cudaCreateChannelDesc<short2>(), cudaReadModeNormalizedFloat),
                      linear(cudaCreateChannelDescHalf(), cudaReadModeElementType), pitched);
    cudaDestroyTextureObject(pitched); // before the kernel has run
    cudaDeviceSynchronize();
}

__global__ void paint(cudaSurfaceObject_t surface) {
    int x = threadIdx.x, y = threadIdx.y;
    surf2Dwrite(surf2Dread<float>(surface, 4 * x, y) + 0.5f, surface, 4 * x, y);
    surf2Dwrite(-1.0f, surface, 4 * x, y + 100, cudaBoundaryModeZero);
}

__global__ void inspect(cudaSurfaceObject_t flat, cudaSurfaceObject_t stack) {
    float2 pair;
    surf2Dread(&pair, flat, 8, 1);
    surf2DLayeredwrite(7.0f, stack, 4, 1, 2);
    printf("surface %g %g, byte %u, clamped %g %g, outside %g, layer %g\n", pair.x, pair.y,
           surf2Dread<unsigned char>(flat, 7, 0),
           surf2Dread<float>(flat, 400, 1, cudaBoundaryModeClamp),
           surf2Dread<float>(flat, -4, -1, cudaBoundaryModeClamp),
           surf2Dread<float>(flat, 16, 0, cudaBoundaryModeZero),
           surf2DLayeredread<float>(stack, 0, 1, 1));
}

void surfacesAndCopies() {
    cudaArray_t array = squares(4, 3, 0, cudaArraySurfaceLoadStore), other = squares(4, 3, 0);
    cudaResourceDesc resources[] = {
        over(array), over(squares(2, 2, 3, cudaArrayLayered | cudaArraySurfaceLoadStore))};
    cudaSurfaceObject_t flat, stack;
    cudaCreateSurfaceObject(&flat, &resources[0]);
    cudaCreateSurfaceObject(&stack, &resources[1]);
    paint<<<1, dim3(4, 3)>>>(flat);
    inspect<<<1, 1>>>(flat, stack);
    cudaDeviceSynchronize();

    float run[6] = {-1, -2, -3, -4, -5, -6}, all[12];
    cudaMemcpyToArray(other, 12, 0, run, sizeof run, cudaMemcpyHostToDevice);
    cudaMemcpy2DArrayToArray(other, 0, 0, array, 4, 1, 8, 2);
    cudaMemcpy2DFromArray(all, 16, other, 0, 0, 16, 3, cudaMemcpyDeviceToHost);
    for (float value : all)
        printf(" %g", value);
    cudaMemcpy3DParms copy = {};
    copy.srcArray = resources[1].res.array.array;
    copy.srcPos = make_cudaPos(1, 1, 1);
    copy.dstPtr = make_cudaPitchedPtr(all, 4, 1, 1);
    copy.extent = make_cudaExtent(1, 1, 2);
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy);
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    cudaArrayGetInfo(&format, &extent, &flags, array);
    printf("\nlayers %g %g; info %d %d %zu %zu %zu %u\n", all[0], all[1], format.x, format.f,
           extent.width, extent.height, extent.depth, flags);
}

void show(const char *label, cudaError_t status) {
    printf("%s: %s\n", label, cudaGetErrorName(status));
    cudaGetLastError();
}

void refusals() {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
    show("three channels", cudaMallocArray(&array, &format, 4, 4));
    format = cudaCreateChannelDesc<double>();
    show("double", cudaMallocArray(&array, &format, 4, 4));
    format = cudaCreateChannelDesc<int>();
    show("no width", cudaMallocArray(&array, &format, 0, 4));
    show("too wide", cudaMallocArray(&array, &format, 1 << 20, 4));
    show("five faces",
         cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 4, 5), cudaArrayCubemap));
    show("depth without height", cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 0, 5)));
    cudaMallocArray(&array, &format, 4, 4);
    int host[64] = {};
    show("copy past a row",
         cudaMemcpy2DToArray(array, 4, 0, host, 16, 16, 1, cudaMemcpyHostToDevice));
    show("copy past the end", cudaMemcpyToArray(array, 0, 0, host, 68, cudaMemcpyHostToDevice));
    show("narrow pitch", cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 2, cudaMemcpyHostToDevice));
    show("wrong way", cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 2, cudaMemcpyDeviceToHost));

    cudaTextureObject_t texture;
    cudaResourceDesc resource = over(array);
    cudaTextureDesc description = sampling(cudaAddressModeClamp, true);
    show("filtered integers", cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    description = {};
    description.readMode = cudaReadModeNormalizedFloat;
    show("32 bits as a fraction",
         cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    cudaSurfaceObject_t surface;
    show("surface without its flag", cudaCreateSurfaceObject(&surface, &resource));
    description = {};
    char *memory;
    cudaMalloc(&memory, 4096);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memory + 4, format, 64};
    show("unaligned", cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {memory, format, 5, 2, 20};
    show("unaligned pitch", cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    show("no texture", cudaDestroyTextureObject(0));
    show("no array", cudaFreeArray(nullptr));
    show("free", cudaFreeArray(array));
}

int main() {
    shapes();
    linearMemory();
    surfacesAndCopies();
    refusals();
    show("at the end", cudaDeviceReset());
}
