// Draws pictures. It keeps nothing that a picture cannot give again, so a lost device costs only a reopening.
#pragma once

#include "viewers/d3d11/picture.h"
#include "viewers/d3d11/windows/pipeline.h"

typedef struct gpu_mesh {
    ID3D11Buffer *vertices, *indices;
} gpu_mesh;

typedef struct renderer {
    device device;
    pipeline pipeline;
    ID3D11Buffer *constants, *quad, *instances;
    size_t instance_capacity;

    // The picture's meshes and images, each copied when it is first drawn.
    uint64_t edition;
    ORR_ARRAY(gpu_mesh) meshes;
    ORR_ARRAY(ID3D11ShaderResourceView *) maps;

    ID3D11ShaderResourceView *caption;
    uint32_t caption_width, caption_height, caption_margin;

    uint32_t draw_calls; // of the last frame
} renderer;

// The window may be NULL. One that fails is left closed.
bool renderer_open(renderer *opened, HWND window, bool warp_only, orr_error *error);
void renderer_close(renderer *closed);

// Lettering for the top left corner of every frame from now on, `margin` pixels in.
bool renderer_set_caption(renderer *on, image_level lettering, uint32_t margin, orr_error *error);
// Follow it with device_present or device_read.
bool renderer_draw(renderer *on, const picture *frame, uint32_t width, uint32_t height, orr_error *error);
