// Converting text, and lettering it with GDI.
#include "viewers/d3d11/windows/text.h"

#include "base/memory.h"

enum { LETTER_HEIGHT = 14, MARGIN = 8 }; // at the default DPI

const wchar_t *to_utf16(const char *text, orr_arena *arena) {
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *converted = orr_arena_alloc(arena, ((size_t)count + 1) * sizeof *converted);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, converted, count);
    return converted;
}

const char *to_utf8(const wchar_t *text, orr_arena *arena) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *converted = orr_arena_alloc(arena, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, converted, size, NULL, NULL);
    return converted;
}

static image_level letter_on(HDC canvas, const wchar_t *text, int margin, int widest) {
    const UINT layout = DT_NOPREFIX | DT_WORDBREAK;
    RECT box = {margin, margin, ORR_MAX(widest - margin, 2 * margin), margin};
    DrawTextW(canvas, text, -1, &box, layout | DT_CALCRECT);
    int width = ORR_MIN(box.right + margin, LARGEST_IMAGE_SIDE),
        height = ORR_MIN(box.bottom + margin, LARGEST_IMAGE_SIDE);
    // A negative height puts the top row first.
    BITMAPINFO format = {
        .bmiHeader = {sizeof format.bmiHeader, width, -height, .biPlanes = 1, .biBitCount = 32}};
    void *pixels = NULL;
    HBITMAP bitmap = CreateDIBSection(canvas, &format, DIB_RGB_COLORS, &pixels, NULL, 0);
    if (!bitmap) return (image_level){0};
    HGDIOBJ before = SelectObject(canvas, bitmap);
    PatBlt(canvas, 0, 0, width, height, BLACKNESS);
    SetBkMode(canvas, TRANSPARENT);
    SetTextColor(canvas, RGB(255, 255, 255));
    DrawTextW(canvas, text, -1, &box, layout);
    GdiFlush();
    size_t size = (size_t)width * height * 4;
    image_level lettering = {memcpy(orr_alloc(size), pixels, size), (uint32_t)width, (uint32_t)height};
    SelectObject(canvas, before);
    DeleteObject(bitmap);
    return lettering;
}

image_level letter(const char *text, UINT dpi, int widest) {
    HDC canvas = CreateCompatibleDC(NULL);
    if (!canvas) return (image_level){0};
    HFONT font = CreateFontW(-MulDiv(LETTER_HEIGHT, (int)dpi, USER_DEFAULT_SCREEN_DPI), 0, 0, 0, FW_NORMAL,
                             FALSE, FALSE, FALSE, DEFAULT_CHARSET, OUT_DEFAULT_PRECIS, CLIP_DEFAULT_PRECIS,
                             ANTIALIASED_QUALITY, FF_SWISS, L"Segoe UI");
    HGDIOBJ before = SelectObject(canvas, font);
    orr_arena arena = {0};
    image_level lettering =
        letter_on(canvas, to_utf16(text, &arena), MulDiv(MARGIN, (int)dpi, USER_DEFAULT_SCREEN_DPI), widest);
    orr_arena_free(&arena);
    SelectObject(canvas, before);
    DeleteObject(font);
    DeleteDC(canvas);
    return lettering;
}
