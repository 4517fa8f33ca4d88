// The compiled shaders, and the fixed state of each step of a frame.
#pragma once

#include "viewers/d3d11/windows/device.h"

typedef enum step { SKY_STEP, OPAQUE_STEP, SHADOW_STEP, TRANSLUCENT_STEP, CAPTION_STEP, STEP_COUNT } step;

// Which side of the triangles is drawn.
typedef enum side { FRONT_SIDE, BACK_SIDE, EITHER_SIDE, SIDE_COUNT } side;

typedef struct pipeline {
    struct step_state {
        ID3D11VertexShader *place;
        ID3D11InputLayout *layout;
        ID3D11PixelShader *shade;
        ID3D11DepthStencilState *depth;
        ID3D11BlendState *blend;
    } steps[STEP_COUNT];
    ID3D11RasterizerState *sides[SIDE_COUNT];
    ID3D11SamplerState *sampler;
} pipeline;

// Fills one that is {0}. Close it even if this fails.
bool pipeline_open(pipeline *opened, ID3D11Device *gpu, orr_error *error);
void pipeline_close(pipeline *closed);

// An opaque step marks each pixel as ground or not. A shadow darkens a pixel of the ground, and unmarks it.
void pipeline_set_step(const pipeline *states, ID3D11DeviceContext *context, step chosen, bool ground);
