// The device, its target and its swap chain.
#include "viewers/d3d11/windows/device.h"

#include "base/error.h"
#include "base/memory.h"
#include "viewers/d3d11/convention.h"

#define COLOUR_FORMAT DXGI_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT DXGI_FORMAT_D32_FLOAT_S8X24_UINT
enum { WANTED_SAMPLES = 4 };

bool succeeded(HRESULT result, const char *what, orr_error *error) {
    if (SUCCEEDED(result)) return true;
    const char *why = "it was refused";
    if (result == E_OUTOFMEMORY) why = "there is too little graphics memory";
    if (result == DXGI_ERROR_DEVICE_REMOVED || result == DXGI_ERROR_DEVICE_RESET ||
        result == DXGI_ERROR_DEVICE_HUNG)
        why = "the device was lost";
    if (result == DXGI_ERROR_UNSUPPORTED) why = "this system does not support it";
    orr_fail(error, ORR_SYSTEM_ERROR, "Direct3D could not %s: %s (0x%08lX)", what, why,
             (unsigned long)result);
    return false;
}

static HRESULT create_device(device *opened, D3D_DRIVER_TYPE driver) {
    static const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_10_1,
                                               D3D_FEATURE_LEVEL_10_0};
    opened->is_warp = driver == D3D_DRIVER_TYPE_WARP;
    return D3D11CreateDevice(NULL, driver, NULL, 0, levels, ORR_COUNT_OF(levels), D3D11_SDK_VERSION,
                             &opened->gpu, NULL, &opened->context);
}

static bool can_multisample(const device *on, DXGI_FORMAT format) {
    UINT qualities = 0;
    return SUCCEEDED(
               ID3D11Device_CheckMultisampleQualityLevels(on->gpu, format, WANTED_SAMPLES, &qualities)) &&
           qualities > 0;
}

// A swap chain must come from the factory that made the device.
static HRESULT find_factory(const device *on, IDXGIFactory2 **factory) {
    IDXGIDevice *dxgi = NULL;
    IDXGIAdapter *adapter = NULL;
    HRESULT result = ID3D11Device_QueryInterface(on->gpu, &IID_IDXGIDevice, (void **)&dxgi);
    if (SUCCEEDED(result)) result = IDXGIDevice_GetAdapter(dxgi, &adapter);
    if (SUCCEEDED(result)) result = IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory2, (void **)factory);
    RELEASE(adapter);
    RELEASE(dxgi);
    return result;
}

// The flip model cannot multisample, so frames are drawn elsewhere and resolved into it.
static HRESULT create_swap_chain(device *on, HWND window) {
    DXGI_SWAP_CHAIN_DESC1 chain = {
        .Format = COLOUR_FORMAT,
        .SampleDesc = {.Count = 1},
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 2,
        .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
    };
    IDXGIFactory2 *factory = NULL;
    HRESULT result = find_factory(on, &factory);
    if (SUCCEEDED(result))
        result = IDXGIFactory2_CreateSwapChainForHwnd(factory, (IUnknown *)on->gpu, window, &chain, NULL,
                                                      NULL, &on->swap_chain);
    // The window fills the screen by itself, with no change of display mode.
    if (SUCCEEDED(result))
        IDXGIFactory2_MakeWindowAssociation(factory, window,
                                            DXGI_MWA_NO_WINDOW_CHANGES | DXGI_MWA_NO_ALT_ENTER);
    RELEASE(factory);
    return result;
}

bool device_open(device *opened, HWND window, bool warp_only, orr_error *error) {
    *opened = (device){.samples = 1};
    bool has_gpu = !warp_only && SUCCEEDED(create_device(opened, D3D_DRIVER_TYPE_HARDWARE));
    if (!has_gpu &&
        !succeeded(create_device(opened, D3D_DRIVER_TYPE_WARP), "start on the GPU or on WARP", error))
        return false;
    if (!window) return true;
    if (has_gpu && can_multisample(opened, COLOUR_FORMAT) && can_multisample(opened, DEPTH_FORMAT))
        opened->samples = WANTED_SAMPLES;
    return succeeded(create_swap_chain(opened, window), "draw in the window", error);
}

static void release_target(device *on) {
    if (on->context) ID3D11DeviceContext_ClearState(on->context);
    RELEASE(on->colour_view);
    RELEASE(on->depth_view);
    RELEASE(on->colour);
    on->width = on->height = 0;
}

// A window can have only one flip chain, and the old one lives on until the context is flushed.
void device_close(device *closed) {
    release_target(closed);
    RELEASE(closed->swap_chain);
    if (closed->context) ID3D11DeviceContext_Flush(closed->context);
    RELEASE(closed->context);
    RELEASE(closed->gpu);
}

static HRESULT create_target(device *on, UINT width, UINT height) {
    D3D11_TEXTURE2D_DESC texture = {
        .Width = width,
        .Height = height,
        .MipLevels = 1,
        .ArraySize = 1,
        .Format = COLOUR_FORMAT,
        .SampleDesc = {.Count = on->samples},
        .BindFlags = D3D11_BIND_RENDER_TARGET,
    };
    HRESULT result = ID3D11Device_CreateTexture2D(on->gpu, &texture, NULL, &on->colour);
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateRenderTargetView(on->gpu, (ID3D11Resource *)on->colour, NULL,
                                                     &on->colour_view);
    ID3D11Texture2D *depth = NULL;
    texture.Format = DEPTH_FORMAT;
    texture.BindFlags = D3D11_BIND_DEPTH_STENCIL;
    if (SUCCEEDED(result)) result = ID3D11Device_CreateTexture2D(on->gpu, &texture, NULL, &depth);
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateDepthStencilView(on->gpu, (ID3D11Resource *)depth, NULL, &on->depth_view);
    RELEASE(depth);
    if (SUCCEEDED(result) && on->swap_chain)
        result = IDXGISwapChain1_ResizeBuffers(on->swap_chain, 0, width, height, DXGI_FORMAT_UNKNOWN, 0);
    return result;
}

bool device_begin(device *on, UINT width, UINT height, orr_error *error) {
    if (width != on->width || height != on->height) {
        release_target(on);
        if (!succeeded(create_target(on, width, height), "make a picture of that size", error)) return false;
        on->width = width;
        on->height = height;
    }
    ID3D11DeviceContext_ClearRenderTargetView(on->context, on->colour_view, ((const float[]){0, 0, 0, 1}));
    ID3D11DeviceContext_ClearDepthStencilView(on->context, on->depth_view,
                                              D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, FARTHEST_DEPTH, 0);
    ID3D11DeviceContext_OMSetRenderTargets(on->context, 1, &on->colour_view, on->depth_view);
    D3D11_VIEWPORT whole = {.Width = (float)width, .Height = (float)height, .MaxDepth = 1};
    ID3D11DeviceContext_RSSetViewports(on->context, 1, &whole);
    return true;
}

bool device_present(device *on, orr_error *error) {
    ID3D11Resource *back = NULL, *drawn = (ID3D11Resource *)on->colour;
    HRESULT result = IDXGISwapChain1_GetBuffer(on->swap_chain, 0, &IID_ID3D11Texture2D, (void **)&back);
    if (!succeeded(result, "reach the window", error)) return false;
    if (on->samples > 1)
        ID3D11DeviceContext_ResolveSubresource(on->context, back, 0, drawn, 0, COLOUR_FORMAT);
    else
        ID3D11DeviceContext_CopyResource(on->context, back, drawn);
    RELEASE(back);
    return succeeded(IDXGISwapChain1_Present(on->swap_chain, 1, 0), "show a frame", error);
}

bool device_read(device *on, image_level *read, orr_error *error) {
    D3D11_TEXTURE2D_DESC texture;
    ID3D11Texture2D_GetDesc(on->colour, &texture);
    texture.Usage = D3D11_USAGE_STAGING;
    texture.BindFlags = 0;
    texture.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ID3D11Resource *copy = NULL;
    D3D11_MAPPED_SUBRESOURCE rows;
    HRESULT result = ID3D11Device_CreateTexture2D(on->gpu, &texture, NULL, (ID3D11Texture2D **)&copy);
    if (SUCCEEDED(result)) {
        ID3D11DeviceContext_CopyResource(on->context, copy, (ID3D11Resource *)on->colour);
        result = ID3D11DeviceContext_Map(on->context, copy, 0, D3D11_MAP_READ, 0, &rows);
    }
    if (SUCCEEDED(result)) {
        size_t row_bytes = (size_t)on->width * 4;
        *read = (image_level){orr_alloc(row_bytes * on->height), on->width, on->height};
        for (size_t y = 0; y < on->height; y++)
            memcpy(read->texels + y * row_bytes, (const uint8_t *)rows.pData + y * rows.RowPitch, row_bytes);
        ID3D11DeviceContext_Unmap(on->context, copy, 0);
    }
    RELEASE(copy);
    return succeeded(result, "read the picture back", error);
}
