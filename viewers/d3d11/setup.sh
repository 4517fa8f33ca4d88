# What the Direct3D viewer needs; make/setup.sh sources this. The lint compiles it, and its tests run it under Wine.
if wants --d3d11 || wants --lint; then
    need_command x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
fi

if wants --d3d11; then
    need_command wine "wine wine64"
    need_command Xvfb xvfb
    need_command xdotool xdotool
    ls /usr/lib/*/dri/swrast_dri.so >/dev/null 2>&1 || missing="$missing libgl1-mesa-dri"
    ls /usr/lib/*/libGLX_mesa.so.0 >/dev/null 2>&1 || missing="$missing libglx-mesa0"
    ls /usr/lib/*/libGL.so.1 >/dev/null 2>&1 || missing="$missing libgl1"
    [ -d /usr/share/fonts/truetype/dejavu ] || missing="$missing fonts-dejavu-core"
fi
