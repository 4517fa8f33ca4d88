// Windows's text: UTF-16 for its functions, and letters as pixels.
#pragma once

#include "base/arena.h"
#include "viewers/d3d11/image.h"

#include <windows.h>

const wchar_t *to_utf16(const char *text, orr_arena *arena);
const char *to_utf8(const wchar_t *text, orr_arena *arena);

// White on black, with a margin, and wrapped to fit. Release the texels with orr_free. They are NULL if GDI
// fails.
image_level letter(const char *text, UINT dpi, int widest);
