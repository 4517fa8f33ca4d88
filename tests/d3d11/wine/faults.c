// What Wine never does by itself. The linker puts these in front of the real functions, in a viewer that is
// built for the tests: it finds no GPU, and loses its device whenever a file named "lose-device" appears.
#ifdef _WIN32
#include "viewers/d3d11/windows/device.h"

__typeof__(D3D11CreateDevice) __real_D3D11CreateDevice, __wrap_D3D11CreateDevice;
__typeof__(device_present) __real_device_present, __wrap_device_present;

static bool is_lost;

HRESULT WINAPI __wrap_D3D11CreateDevice(IDXGIAdapter *adapter, D3D_DRIVER_TYPE driver, HMODULE software,
                                        UINT flags, const D3D_FEATURE_LEVEL *levels, UINT level_count,
                                        UINT version, ID3D11Device **gpu, D3D_FEATURE_LEVEL *level,
                                        ID3D11DeviceContext **context) {
    if (driver != D3D_DRIVER_TYPE_WARP) return DXGI_ERROR_UNSUPPORTED;
    is_lost = false;
    return __real_D3D11CreateDevice(adapter, driver, software, flags, levels, level_count, version, gpu,
                                    level, context);
}

bool __wrap_device_present(device *on, orr_error *error) {
    is_lost = is_lost || DeleteFileW(L"lose-device");
    return is_lost ? succeeded(DXGI_ERROR_DEVICE_REMOVED, "show a frame", error)
                   : __real_device_present(on, error);
}
#endif
