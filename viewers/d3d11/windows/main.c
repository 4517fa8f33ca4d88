// orrery-viewer.exe: a window on a match, or one frame of it in a file.
#include "base/error.h"
#include "schema/text.h"
#include "viewers/d3d11/windows/renderer.h"
#include "viewers/d3d11/windows/text.h"
#include "viewers/d3d11/windows/window.h"

#include <errno.h>
#include <stdio.h>

enum { EXIT_BAD_USAGE = 2 };

static bool save_png(const char *path, image_level pixels, orr_error *error) {
    orr_buffer png = {0};
    image_write_png(pixels, &png);
    orr_arena arena = {0};
    FILE *file = _wfopen(to_utf16(path, &arena), L"wb");
    bool good = file && fwrite(png.data, 1, png.size, file) == png.size;
    good = file && fclose(file) == 0 && good;
    if (!good)
        orr_fail(error, ORR_SYSTEM_ERROR, "Cannot write %s: %s", orr_quote(path).text, strerror(errno));
    orr_arena_free(&arena);
    orr_buffer_free(&png);
    return good;
}

static bool take_screenshot(viewer *app, orr_error *error) {
    const viewer_options *options = &app->options;
    const picture *frame = viewer_draw_still(app, error);
    renderer drawing;
    if (!frame || !renderer_open(&drawing, NULL, options->warp, error)) return false;
    image_level pixels = {0};
    bool good = renderer_draw(&drawing, frame, options->width, options->height, error) &&
                device_read(&drawing.device, &pixels, error) && save_png(options->screenshot, pixels, error);
    if (good)
        printf("tick %.0f, %u bodies, %u draw calls, on %s\n", app->world.tick, app->world.body_count,
               drawing.draw_calls, drawing.device.is_warp ? "WARP" : "the GPU");
    orr_free(pixels.texels);
    renderer_close(&drawing);
    return good;
}

// A console takes UTF-16, and a file or a pipe gets UTF-8.
static int complain(const orr_error *error, int status) {
    char shown[2 * sizeof error->message];
    orr_escape(shown, sizeof shown, error->message);
    orr_arena arena = {0};
    const wchar_t *utf16 = to_utf16(shown, &arena);
    DWORD ignored = 0;
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    bool on_console = WriteConsoleW(errors, utf16, (DWORD)wcslen(utf16), &ignored, NULL);
    fprintf(stderr, "%s\n", on_console ? "" : shown);
    orr_arena_free(&arena);
    return status;
}

static int run(const char *const *arguments) {
    viewer_options options;
    orr_error error = {0};
    if (!viewer_read_options(arguments, &options, &error)) return complain(&error, EXIT_BAD_USAGE);
    if (options.help || options.version) {
        fputs(options.help ? viewer_usage : "orrery-viewer " ORR_RELEASE "\n", stdout);
        return EXIT_SUCCESS;
    }
    viewer app;
    if (!viewer_open(&app, &options, &error)) return complain(&error, EXIT_BAD_USAGE);
    bool good = options.screenshot ? take_screenshot(&app, &error) : window_run(&app, &error);
    viewer_close(&app);
    return good ? EXIT_SUCCESS : complain(&error, EXIT_FAILURE);
}

int wmain(int count, wchar_t **wide_arguments);
int wmain(int count, wchar_t **wide_arguments) {
    orr_arena arena = {0};
    const char **arguments = orr_arena_alloc(&arena, ((size_t)count + 1) * sizeof *arguments);
    for (int i = 1; i < count; i++) arguments[i - 1] = to_utf8(wide_arguments[i], &arena);
    int status = run(arguments);
    orr_arena_free(&arena);
    return status;
}
