// zstd frames, alone or as a patch to bytes that the reader already has. Any thread may call these.
#pragma once

#include "orrery/common.h"

// Appends a frame, which may refer to `base`. That may be empty.
void orr_compress(orr_bytes plain, orr_bytes base, orr_buffer *out);
// Replaces what is in `out`. False unless the frame gives exactly `size` bytes.
bool orr_decompress(orr_bytes frame, orr_bytes base, size_t size, orr_buffer *out);
// The size that a frame says it gives, or UINT64_MAX.
uint64_t orr_stated_size(orr_bytes frame);
