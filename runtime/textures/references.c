#include "runtime/textures/references.h"

#include "runtime/modules/registry.h"
#include "runtime/textures/objects.h"
#include "sim/texture/texture.h"

typedef struct TextureBinding {
    const void *variable; /* the host's */
    bool surface, unit_values;
    unsigned long long object; /* 0 while it is not bound */
    cudaResourceDesc resource;
    textureReference settings; /* when it was bound */
} TextureBinding;

typedef struct BindingTable {
    VECTOR(TextureBinding) all;
} BindingTable;

static cudaTextureDesc sampling_of(const TextureBinding *reference) {
    const textureReference *settings = &reference->settings;
    cudaTextureDesc sampling = {.filterMode = settings->filterMode,
                                .readMode = reference->unit_values ? cudaReadModeNormalizedFloat
                                                                   : cudaReadModeElementType,
                                .sRGB = settings->sRGB,
                                .normalizedCoords = settings->normalized};
    memcpy(sampling.addressMode, settings->addressMode, sizeof sampling.addressMode);
    return sampling;
}

static TextureBinding *binding_of(Context *context, const HostSymbol *symbol) {
    BindingTable *bindings = context->bindings;
    EACH(known, bindings->all)
        if (known->variable == symbol->address)
            return known;
    PUSH(bindings->all, (TextureBinding){.variable = symbol->address,
                                         .surface = symbol->kind == HOST_SURFACE,
                                         .unit_values = symbol->unit_values});
    return &bindings->all.items[bindings->all.count - 1];
}

cudaError_t reference_bind(Context *context, const void *variable,
                           const cudaResourceDesc *resource) {
    const HostSymbol *symbol = registry_find(variable);
    REQUIRE(symbol && symbol->kind >= HOST_TEXTURE, cudaErrorInvalidTexture,
            "the reference is not a variable at file scope");
    TextureBinding *reference = binding_of(context, symbol);
    Allocation *name = NULL;
    TRY(symbol_find(context, variable, &name));
    TRY(sampler_destroy(context, reference->object, reference->surface));
    reference->object = 0;
    if (!resource)
        return cudaSuccess;
    reference->resource = *resource;
    if (!reference->surface)
        reference->settings = *(const textureReference *)variable;
    cudaTextureDesc sampling = sampling_of(reference);
    TRY(sampler_create(context, &reference->object, resource,
                       reference->surface ? NULL : &sampling));
    texture_alias(context->machine->textures, name->address, reference->object);
    return cudaSuccess;
}

cudaError_t references_refresh(Context *context) {
    EACH(reference, context->bindings->all)
        if (reference->object && !reference->surface && registry_can_read(reference->variable) &&
            memcmp(&reference->settings, reference->variable, sizeof reference->settings) != 0)
            TRY(reference_bind(context, reference->variable, &reference->resource));
    return cudaSuccess;
}

void references_start(Context *context) {
    context->bindings = allocate(1, sizeof(BindingTable));
}

void references_end(Context *context) {
    free(context->bindings->all.items);
    free(context->bindings);
}
