// The window: its size, its DPI, full screen, and turning its messages into keys and drags.
#include "viewers/d3d11/windows/window.h"

#include "base/error.h"
#include "viewers/d3d11/windows/display.h"

#include <stdlib.h>
#include <windowsx.h>

enum { MODAL_TIMER = 1, MODAL_FRAME_MS = 15 };

typedef struct window {
    display shown;
    bool full_screen, failed, closed;
    WINDOWPLACEMENT windowed;
    POINT pressed_at, mouse;
    bool has_dragged;
} window;

// A window with no frame that covers its monitor. With a flip chain that is as fast as an exclusive mode.
static void toggle_full_screen(window *self) {
    HWND handle = self->shown.window;
    MONITORINFO monitor = {sizeof monitor};
    self->full_screen = !self->full_screen;
    SetWindowLongPtrW(handle, GWL_STYLE, GetWindowLongPtrW(handle, GWL_STYLE) ^ WS_OVERLAPPEDWINDOW);
    if (self->full_screen) {
        self->windowed.length = sizeof self->windowed;
        GetWindowPlacement(handle, &self->windowed);
        GetMonitorInfoW(MonitorFromWindow(handle, MONITOR_DEFAULTTONEAREST), &monitor);
        RECT all = monitor.rcMonitor;
        SetWindowPos(handle, HWND_TOP, all.left, all.top, all.right - all.left, all.bottom - all.top,
                     SWP_FRAMECHANGED);
    } else {
        SetWindowPlacement(handle, &self->windowed);
        SetWindowPos(handle, NULL, 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE | SWP_NOZORDER | SWP_FRAMECHANGED);
    }
}

static int key_of(WPARAM virtual_key) {
    switch (virtual_key) {
    case VK_LEFT: return KEY_LEFT;
    case VK_RIGHT: return KEY_RIGHT;
    case VK_UP: return KEY_UP;
    case VK_DOWN: return KEY_DOWN;
    case VK_HOME: return KEY_HOME;
    case VK_END: return KEY_END;
    case VK_TAB: return KEY_TAB;
    case VK_SHIFT: return KEY_SHIFT;
    case VK_F1: return KEY_HELP;
    case VK_ADD:
    case VK_OEM_PLUS: return KEY_PLUS;
    case VK_SUBTRACT:
    case VK_OEM_MINUS: return KEY_MINUS;
    case VK_OEM_COMMA: return ',';
    case VK_OEM_PERIOD: return '.';
    default:
        return virtual_key == VK_SPACE || (virtual_key >= '0' && virtual_key <= 'Z') ? (int)virtual_key : 0;
    }
}

// False for a key that Windows should see, as with Alt+F4.
static bool on_key(window *self, UINT message, WPARAM key, LPARAM details) {
    bool down = message == WM_KEYDOWN || message == WM_SYSKEYDOWN, with_alt = HIWORD(details) & KF_ALTDOWN;
    bool pressed = down && !(HIWORD(details) & KF_REPEAT);
    if (pressed &&
        (key == VK_F11 || (key == VK_RETURN && with_alt) || (key == VK_ESCAPE && self->full_screen)))
        toggle_full_screen(self);
    if (pressed && key == VK_F5) display_drop_device(&self->shown);
    if (!down || !with_alt) controls_key(&self->shown.keys, self->shown.app, key_of(key), down);
    return message == WM_KEYDOWN || message == WM_KEYUP || key == VK_RETURN;
}

static void on_mouse(window *self, UINT message, WPARAM buttons, POINT at) {
    HWND handle = self->shown.window;
    RECT size = {0};
    GetClientRect(handle, &size);
    double width = ORR_MAX(size.right, 1), height = ORR_MAX(size.bottom, 1);
    bool any_held = buttons & (MK_LBUTTON | MK_MBUTTON | MK_RBUTTON), ours = GetCapture() == handle;
    if (message == WM_MOUSEMOVE && ours) {
        self->has_dragged |= labs(at.x - self->pressed_at.x) > GetSystemMetrics(SM_CXDRAG) ||
                             labs(at.y - self->pressed_at.y) > GetSystemMetrics(SM_CYDRAG);
        controls_drag(self->shown.app, !(buttons & MK_LBUTTON), (at.x - self->mouse.x) / height,
                      (at.y - self->mouse.y) / height);
    } else if (message != WM_MOUSEMOVE && any_held && !ours) {
        SetCapture(handle);
        self->pressed_at = at;
        self->has_dragged = false;
    } else if (!any_held && ours) {
        ReleaseCapture();
        if (message == WM_LBUTTONUP && !self->has_dragged)
            controls_click(self->shown.app, 2 * at.x / width - 1, 1 - 2 * at.y / height);
    }
    self->mouse = at;
}

static void draw(window *self) {
    self->failed = self->failed || !display_frame(&self->shown);
}

// Whether the message is dealt with. The swap chain follows the window's size as each frame begins.
static bool on_message(window *self, UINT message, WPARAM word, LPARAM value) {
    HWND handle = self->shown.window;
    switch (message) {
    case WM_KEYDOWN:
    case WM_KEYUP:
    case WM_SYSKEYDOWN:
    case WM_SYSKEYUP: return on_key(self, message, word, value);
    case WM_SYSCHAR: return word == VK_RETURN; // which would beep
    case WM_KILLFOCUS: controls_release_all(&self->shown.keys); return true;
    case WM_MOUSEMOVE:
    case WM_LBUTTONDOWN:
    case WM_LBUTTONUP:
    case WM_MBUTTONDOWN:
    case WM_MBUTTONUP:
    case WM_RBUTTONDOWN:
    case WM_RBUTTONUP:
        on_mouse(self, message, word, (POINT){GET_X_LPARAM(value), GET_Y_LPARAM(value)});
        return true;
    case WM_MOUSEWHEEL:
        controls_wheel(self->shown.app, (double)GET_WHEEL_DELTA_WPARAM(word) / WHEEL_DELTA);
        return true;
    case WM_DPICHANGED: {
        const RECT *to = (const RECT *)value; // NOLINT(performance-no-int-to-ptr): that is what it is
        if (!self->full_screen)
            SetWindowPos(handle, NULL, to->left, to->top, to->right - to->left, to->bottom - to->top,
                         SWP_NOZORDER | SWP_NOACTIVATE);
        return true;
    }
    // While the user drags the frame or has its menu open, Windows runs a loop of its own, and only timers
    // get through.
    case WM_ENTERMENULOOP:
    case WM_ENTERSIZEMOVE: SetTimer(handle, MODAL_TIMER, MODAL_FRAME_MS, NULL); return true;
    case WM_EXITMENULOOP:
    case WM_EXITSIZEMOVE: KillTimer(handle, MODAL_TIMER); return true;
    case WM_TIMER: draw(self); return true;
    case WM_CLOSE: self->closed = true; return true;
    default: return false;
    }
}

static LRESULT CALLBACK window_procedure(HWND handle, UINT message, WPARAM word, LPARAM value) {
    window *self = (window *)GetWindowLongPtrW(handle, GWLP_USERDATA); // NOLINT(performance-no-int-to-ptr)
    return self && on_message(self, message, word, value) ? 0 : DefWindowProcW(handle, message, word, value);
}

// The size is in pixels of the default DPI, and the monitor's is known only once the window is on one.
static void size_window(HWND handle, const viewer_options *options) {
    UINT dpi = GetDpiForWindow(handle);
    RECT frame = {0, 0, MulDiv((int)options->width, (int)dpi, USER_DEFAULT_SCREEN_DPI),
                  MulDiv((int)options->height, (int)dpi, USER_DEFAULT_SCREEN_DPI)};
    AdjustWindowRectExForDpi(&frame, WS_OVERLAPPEDWINDOW, FALSE, 0, dpi);
    MONITORINFO monitor = {sizeof monitor};
    GetMonitorInfoW(MonitorFromWindow(handle, MONITOR_DEFAULTTONEAREST), &monitor);
    RECT room = monitor.rcWork;
    int width = ORR_MIN(frame.right - frame.left, room.right - room.left),
        height = ORR_MIN(frame.bottom - frame.top, room.bottom - room.top);
    SetWindowPos(handle, NULL, (room.left + room.right - width) / 2, (room.top + room.bottom - height) / 2,
                 width, height, SWP_NOZORDER);
}

static HWND create_window(void) {
    WNDCLASSW class = {
        .lpfnWndProc = window_procedure,
        .hInstance = GetModuleHandleW(NULL),
        .hIcon = LoadIconW(NULL, IDI_APPLICATION),
        .hCursor = LoadCursorW(NULL, IDC_ARROW),
        .lpszClassName = L"Orrery",
    };
    RegisterClassW(&class);
    return CreateWindowExW(0, class.lpszClassName, L"Orrery", WS_OVERLAPPEDWINDOW, CW_USEDEFAULT,
                           CW_USEDEFAULT, CW_USEDEFAULT, CW_USEDEFAULT, NULL, NULL, class.hInstance, NULL);
}

bool window_run(viewer *app, orr_error *error) {
    HWND handle = create_window();
    if (!handle)
        return orr_fail(error, ORR_SYSTEM_ERROR, "Windows would not open a window (error %lu)",
                        GetLastError());
    window self = {.shown = {.window = handle, .app = app}};
    SetWindowLongPtrW(handle, GWLP_USERDATA, (LONG_PTR)&self);
    size_window(handle, &app->options);
    ShowWindow(handle, SW_SHOWNORMAL);
    if (app->options.full_screen) toggle_full_screen(&self);
    while (!self.closed && !self.failed) {
        draw(&self);
        for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE);) {
            TranslateMessage(&message);
            DispatchMessageW(&message);
        }
    }
    display_drop_device(&self.shown);
    DestroyWindow(handle);
    if (self.failed) *error = self.shown.error;
    return !self.failed;
}
