// The Direct3D device, what it draws into, and the way from there to a window or to memory.
#pragma once

#include "viewers/d3d11/image.h"

#define COBJMACROS
#include <d3d11.h>
#include <dxgi1_2.h>

// Releases a COM object, if there is one, and forgets it.
#define RELEASE(object) ((object) ? (void)(object)->lpVtbl->Release(object) : (void)0, (object) = NULL)

typedef struct device {
    ID3D11Device *gpu;
    ID3D11DeviceContext *context;
    IDXGISwapChain1 *swap_chain; // or NULL, without a window
    bool is_warp;
    UINT samples, width, height;
    ID3D11Texture2D *colour;
    ID3D11RenderTargetView *colour_view;
    ID3D11DepthStencilView *depth_view;
} device;

// Gives true for a success. Otherwise it says "Direct3D could not `what`", and why.
bool succeeded(HRESULT result, const char *what, orr_error *error);

// Takes the GPU, or else WARP. With a window, a GPU multisamples. Close it even if this fails.
bool device_open(device *opened, HWND window, bool warp_only, orr_error *error);
// Release all that was made with it first.
void device_close(device *closed);

// Sizes, clears and binds the target.
bool device_begin(device *on, UINT width, UINT height, orr_error *error);
// Waits for the display. A flip chain never says that its window is covered.
bool device_present(device *on, orr_error *error);
// Copies the target of a device with no window. Release the texels with orr_free.
bool device_read(device *on, image_level *read, orr_error *error);
