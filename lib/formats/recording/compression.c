// zstd frames, alone or as a patch.
#include "formats/recording/compression.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <zstd.h>

// A context costs far more to make than a small chunk does to compress, and too much memory for each match to
// have its own. So one of each is kept for whoever comes next.
static _Atomic(ZSTD_CCtx *) spare_compressor;
static _Atomic(ZSTD_DCtx *) spare_decompressor;

void orr_compress(orr_bytes plain, orr_bytes base, orr_buffer *out) {
    ZSTD_CCtx *context = atomic_exchange(&spare_compressor, NULL);
    if (!context) context = ZSTD_createCCtx();
    if (!context) abort(); // out of memory
    size_t room = ZSTD_compressBound(plain.size);
    // A patch needs a level whose tables can hold all of its base.
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, base.size ? 3 : 1);
    ZSTD_CCtx_refPrefix(context, base.data, base.size);
    size_t size = ZSTD_compress2(context, orr_buffer_extend(out, room), room, plain.data, plain.size);
    if (ZSTD_isError(size)) abort(); // with room enough, only memory can lack
    out->size -= room - size;
    ZSTD_freeCCtx(atomic_exchange(&spare_compressor, context));
}

bool orr_decompress(orr_bytes frame, orr_bytes base, size_t size, orr_buffer *out) {
    ZSTD_DCtx *context = atomic_exchange(&spare_decompressor, NULL);
    if (!context) context = ZSTD_createDCtx();
    if (!context) abort();
    out->size = 0;
    ZSTD_DCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_DCtx_refPrefix(context, base.data, base.size);
    size_t given = ZSTD_decompressDCtx(context, orr_buffer_extend(out, size), size, frame.data, frame.size);
    ZSTD_freeDCtx(atomic_exchange(&spare_decompressor, context));
    return given == size;
}

uint64_t orr_stated_size(orr_bytes frame) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    return size == ZSTD_CONTENTSIZE_ERROR ? UINT64_MAX : size;
}
