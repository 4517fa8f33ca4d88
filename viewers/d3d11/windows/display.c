// One frame of the window.
#include "viewers/d3d11/windows/display.h"

#include "proto/c/socket.h"
#include "viewers/d3d11/windows/text.h"

#include <math.h>
#include <stdio.h>

#define CAPTION_EVERY_S 0.1
#define LONGEST_STEP_S 0.1
#define SHORTEST_FRAME_S 0.002 // where presenting does not wait for the display
enum { TRIES_ON_GPU = 3, TRIES_IN_ALL = 6, IDLE_MS = 50, RETRY_MS = 250, CAPTION_MARGIN = 10 };

static bool update_caption(display *shown, double now_s, int width) {
    caption_count_frame(&shown->words, shown->app->state, now_s);
    if (now_s < shown->caption_due_s) return true;
    shown->caption_due_s = now_s + CAPTION_EVERY_S;
    caption_write(&shown->words, shown->app, &shown->keys, shown->renderer.draw_calls,
                  shown->renderer.device.is_warp);

    char title[sizeof shown->words.headline + 16];
    snprintf(title, sizeof title, "%s - Orrery", shown->words.headline);
    orr_arena arena = {0};
    SetWindowTextW(shown->window, to_utf16(title, &arena));
    orr_arena_free(&arena);

    UINT dpi = GetDpiForWindow(shown->window);
    int margin = MulDiv(CAPTION_MARGIN, (int)dpi, USER_DEFAULT_SCREEN_DPI);
    image_level lettering = letter(shown->words.text, dpi, width - 2 * margin);
    bool good = !lettering.texels ||
                renderer_set_caption(&shown->renderer, lettering, (uint32_t)margin, &shown->error);
    orr_free(lettering.texels);
    return good;
}

static bool present(display *shown, const picture *frame, RECT size, double now_s) {
    renderer *drawing = &shown->renderer;
    bool warp_only = shown->app->options.warp || shown->failures >= TRIES_ON_GPU;
    return (drawing->device.gpu || renderer_open(drawing, shown->window, warp_only, &shown->error)) &&
           update_caption(shown, now_s, size.right) &&
           renderer_draw(drawing, frame, (uint32_t)size.right, (uint32_t)size.bottom, &shown->error) &&
           device_present(&drawing->device, &shown->error);
}

void display_drop_device(display *shown) {
    renderer_close(&shown->renderer);
    shown->caption_due_s = 0;
}

bool display_frame(display *shown) {
    viewer *app = shown->app;
    RECT size = {0};
    GetClientRect(shown->window, &size);
    bool visible = size.right > 0 && size.bottom > 0 && !IsIconic(shown->window);
    if (!visible || orr_steady_time_s() < shown->drawn_at_s + SHORTEST_FRAME_S) Sleep(visible ? 1 : IDLE_MS);

    viewer_receive(app, 0);
    double now_s = orr_steady_time_s(), aspect = visible ? (double)size.right / size.bottom : app->aspect;
    const picture *frame = viewer_draw(app, orr_client_sample(app->client), aspect);
    controls_advance(&shown->keys, app, fmin(now_s - shown->drawn_at_s, LONGEST_STEP_S));
    shown->drawn_at_s = now_s;
    if (!visible) return true;
    if (present(shown, frame, size, now_s)) {
        shown->failures = 0;
        return true;
    }
    // A driver that was updated or has crashed takes the device with it, and needs a moment to come back.
    viewer_notify(app, &shown->error);
    display_drop_device(shown);
    Sleep(RETRY_MS * shown->failures++);
    return shown->failures < TRIES_IN_ALL;
}
