// Checking images, with stb_image. Its functions are private here, so a program may have its own copy.
#include "formats/image.h"

#include "base/error.h"
#include "schema/text.h"

#pragma GCC diagnostic ignored "-Wunused-function"
// The analyser would go through all of the library.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#include <stb/stb_image.h>

bool orr_check_image(orr_bytes file, bool thorough, orr_error *error) {
    int width = 0, height = 0, channels = 0;
    if (!file.size || !stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels))
        return orr_fail(error, ORR_INVALID,
                        "this is no image that viewers can read; expected a PNG or JPEG file");
    if (width > ORR_MAX_IMAGE_SIDE || height > ORR_MAX_IMAGE_SIDE)
        return orr_fail(error, ORR_LIMIT, "the image is %d by %d; expected at most %d pixels a side", width,
                        height, ORR_MAX_IMAGE_SIDE);
    if (!thorough) return true;
    stbi_uc *pixels = stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 0);
    bool decoded = pixels != NULL;
    stbi_image_free(pixels);
    if (decoded) return true;
    // The reason may be missing, and may hold bytes of the file.
    char reason[64];
    orr_escape(reason, sizeof reason, stbi_failure_reason() ? stbi_failure_reason() : "");
    return orr_fail(error, ORR_INVALID, "the image is damaged or cut short (%s)", reason);
}
