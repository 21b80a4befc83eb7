#include "runtime/image/fatbin.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50U

typedef struct FatbinHeader {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entry_bytes; /* of all that follows the header */
} FatbinHeader;

enum { ENTRY_PTX = 1 };

enum { PACKED_WITH_LZ4 = 0x2000, PACKED_WITH_ZSTD = 0x8000 };

/* A header may be longer than this; the code follows it. */
typedef struct EntryHeader {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t packed_bytes, options_offset;
    uint16_t minor, major;
    uint32_t architecture, name_offset, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
} EntryHeader;

typedef struct FatbinEntry {
    EntryHeader header;
    const char *code; /* null if there is no such entry */
} FatbinEntry;

size_t fatbin_length(const void *bytes, size_t size) {
    FatbinHeader header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, bytes, sizeof header);
    bool whole = header.magic == FATBIN_MAGIC && header.header_bytes == sizeof header &&
                 header.entry_bytes <= size - sizeof header;
    return whole ? sizeof header + header.entry_bytes : 0;
}

static bool suits_better(unsigned candidate, unsigned chosen, unsigned wanted) {
    return candidate > chosen ? candidate <= wanted : chosen > wanted;
}

/* False if the fat binary is damaged. */
static bool choose_entry(const char *bytes, size_t size, unsigned architecture,
                         FatbinEntry *chosen) {
    size_t end = fatbin_length(bytes, size), at = sizeof(FatbinHeader);
    *chosen = (FatbinEntry){0};
    while (at + sizeof(EntryHeader) <= end) {
        EntryHeader header;
        memcpy(&header, bytes + at, sizeof header);
        if (header.header_bytes < sizeof header || header.header_bytes > end - at)
            return false;
        at += header.header_bytes;
        if (header.padded_bytes > end - at || header.packed_bytes > header.padded_bytes)
            return false;
        if (header.kind == ENTRY_PTX &&
            (!chosen->code ||
             suits_better(header.architecture, chosen->header.architecture, architecture)))
            *chosen = (FatbinEntry){header, bytes + at};
        at += header.padded_bytes;
    }
    return at == end;
}

bool fatbin_has_ptx(const void *bytes, size_t size) {
    FatbinEntry entry;
    return choose_entry(bytes, size, 0, &entry) && entry.code;
}

static char *unpack(const FatbinEntry *entry, Error *error) {
    bool packed = entry->header.flags & PACKED_WITH_ZSTD;
    size_t size = packed ? entry->header.unpacked_bytes : entry->header.padded_bytes;
    if (size > FATBIN_MAX_PTX_BYTES) {
        fail(error, "its PTX is larger than the limit of %d MiB", FATBIN_MAX_PTX_BYTES >> 20);
        return NULL;
    }
    char *text = allocate(size + 1, 1);
    if (!packed)
        return memcpy(text, entry->code, size);
    size_t result = ZSTD_decompress(text, size, entry->code, entry->header.packed_bytes);
    if (!ZSTD_isError(result))
        return text;
    fail(error, "its compressed PTX is damaged: %s", ZSTD_getErrorName(result));
    free(text);
    return NULL;
}

char *fatbin_ptx(const void *bytes, size_t size, unsigned architecture, Error *error) {
    FatbinEntry entry;
    if (!choose_entry(bytes, size, architecture, &entry))
        fail(error, "its device code is damaged");
    else if (!entry.code)
        fail(error,
             "it holds machine code for a GPU but no PTX; build it with "
             "`-gencode arch=compute_%u,code=compute_%u`",
             architecture, architecture);
    else if (entry.header.flags & PACKED_WITH_LZ4)
        fail(error, "its PTX is compressed with LZ4; build it with `--compress-mode=default`");
    else
        return unpack(&entry, error);
    return NULL;
}
