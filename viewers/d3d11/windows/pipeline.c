// Compiling shader.hlsl, and the state objects that go with it.
#include "viewers/d3d11/windows/pipeline.h"

#include "base/error.h"
#include "viewers/d3d11/convention.h"
#include "viewers/d3d11/picture.h"

#include <d3dcompiler.h>

#define PER_VERTEX(name, format, member)                                                                     \
    { name, 0, format, 0, offsetof(mesh_vertex, member), D3D11_INPUT_PER_VERTEX_DATA, 0 }
#define PER_INSTANCE(name, index, format, member)                                                            \
    { name, index, format, 1, offsetof(instance, member), D3D11_INPUT_PER_INSTANCE_DATA, 1 }

static const D3D11_INPUT_ELEMENT_DESC shape_inputs[] = {
    PER_VERTEX("POSITION", DXGI_FORMAT_R32G32B32_FLOAT, position),
    PER_VERTEX("NORMAL", DXGI_FORMAT_R32G32B32_FLOAT, normal),
    PER_VERTEX("TEXCOORD", DXGI_FORMAT_R32G32B32_FLOAT, uv),
    PER_INSTANCE("TEXCOORD", 1, DXGI_FORMAT_R32G32B32A32_FLOAT, rotation),
    PER_INSTANCE("TEXCOORD", 2, DXGI_FORMAT_R32G32B32A32_FLOAT, position),
    PER_INSTANCE("TEXCOORD", 3, DXGI_FORMAT_R32G32B32A32_FLOAT, size),
    PER_INSTANCE("COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, colour),
    PER_INSTANCE("TEXCOORD", 4, DXGI_FORMAT_R32G32B32_FLOAT, repeats),
};
static const D3D11_INPUT_ELEMENT_DESC quad_inputs[] = {
    PER_VERTEX("POSITION", DXGI_FORMAT_R32G32_FLOAT, position)};

typedef struct vertex_stage {
    const char *entry;
    const D3D11_INPUT_ELEMENT_DESC *inputs;
    UINT input_count;
} vertex_stage;
static const vertex_stage shapes = {"place_shape", shape_inputs, ORR_COUNT_OF(shape_inputs)};
static const vertex_stage quads = {"place_quad", quad_inputs, ORR_COUNT_OF(quad_inputs)};

static const struct step_def {
    const vertex_stage *place;
    const char *shade;
    D3D11_BLEND of_new, of_old;
    bool tests_depth, writes_depth;
    D3D11_COMPARISON_FUNC stencil_test; // or 0, for no stencil
    D3D11_STENCIL_OP stencil_change;
} step_defs[STEP_COUNT] = {
    [SKY_STEP] = {&quads, "shade_sky", D3D11_BLEND_ONE, D3D11_BLEND_ZERO},
    [OPAQUE_STEP] = {&shapes, "shade_shape", D3D11_BLEND_ONE, D3D11_BLEND_ZERO, true, true,
                     D3D11_COMPARISON_ALWAYS, D3D11_STENCIL_OP_REPLACE},
    [SHADOW_STEP] = {&shapes, "shade_shadow", D3D11_BLEND_ZERO, D3D11_BLEND_SRC_COLOR, false, false,
                     D3D11_COMPARISON_EQUAL, D3D11_STENCIL_OP_ZERO},
    [TRANSLUCENT_STEP] = {&shapes, "shade_shape", D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA, true},
    [CAPTION_STEP] = {&quads, "shade_caption", D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA},
};

// NULL if it does not compile.
static ID3DBlob *compile(const char *entry, const char *profile, orr_error *error) {
    HRSRC source = FindResource(NULL, TEXT("SHADER"), RT_RCDATA);
    ID3DBlob *code = NULL, *complaints = NULL;
    HRESULT result = D3DCompile(LockResource(LoadResource(NULL, source)), SizeofResource(NULL, source),
                                "shader.hlsl", NULL, NULL, entry, profile, 0, 0, &code, &complaints);
    if (!succeeded(result, "compile its shader", error) && complaints)
        orr_fail(error, ORR_SYSTEM_ERROR, "the shader does not compile: %.*s",
                 (int)ID3D10Blob_GetBufferSize(complaints),
                 (const char *)ID3D10Blob_GetBufferPointer(complaints));
    RELEASE(complaints);
    return SUCCEEDED(result) ? code : NULL;
}

static bool create_shaders(struct step_state *state, const struct step_def *def, ID3D11Device *gpu,
                           orr_error *error) {
    ID3DBlob *code = compile(def->place->entry, "vs_4_0", error);
    if (!code) return false;
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    size_t size = ID3D10Blob_GetBufferSize(code);
    HRESULT result = ID3D11Device_CreateVertexShader(gpu, bytes, size, NULL, &state->place);
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateInputLayout(gpu, def->place->inputs, def->place->input_count, bytes, size,
                                                &state->layout);
    RELEASE(code);
    if (!succeeded(result, "load a vertex shader", error)) return false;

    code = compile(def->shade, "ps_4_0", error);
    if (!code) return false;
    result = ID3D11Device_CreatePixelShader(gpu, ID3D10Blob_GetBufferPointer(code),
                                            ID3D10Blob_GetBufferSize(code), NULL, &state->shade);
    RELEASE(code);
    return succeeded(result, "load a pixel shader", error);
}

// Every member gets a valid value, even where it is switched off: 0 is none of these enums' values.
static HRESULT create_states(struct step_state *state, const struct step_def *def, ID3D11Device *gpu) {
    D3D11_DEPTH_STENCILOP_DESC stencil = {
        .StencilFailOp = D3D11_STENCIL_OP_KEEP,
        .StencilDepthFailOp = D3D11_STENCIL_OP_KEEP,
        .StencilPassOp = def->stencil_test ? def->stencil_change : D3D11_STENCIL_OP_KEEP,
        .StencilFunc = def->stencil_test ? def->stencil_test : D3D11_COMPARISON_ALWAYS,
    };
    D3D11_DEPTH_STENCIL_DESC depth = {
        .DepthEnable = def->tests_depth,
        .DepthWriteMask = def->writes_depth ? D3D11_DEPTH_WRITE_MASK_ALL : D3D11_DEPTH_WRITE_MASK_ZERO,
        .DepthFunc = FARTHEST_DEPTH ? D3D11_COMPARISON_LESS_EQUAL : D3D11_COMPARISON_GREATER_EQUAL,
        .StencilEnable = def->stencil_test != 0,
        .StencilReadMask = D3D11_DEFAULT_STENCIL_READ_MASK,
        .StencilWriteMask = D3D11_DEFAULT_STENCIL_WRITE_MASK,
        .FrontFace = stencil,
        .BackFace = stencil,
    };
    D3D11_BLEND_DESC blend = {.RenderTarget[0] = {
                                  .BlendEnable = def->of_old != D3D11_BLEND_ZERO,
                                  .SrcBlend = def->of_new,
                                  .DestBlend = def->of_old,
                                  .BlendOp = D3D11_BLEND_OP_ADD,
                                  .SrcBlendAlpha = D3D11_BLEND_ZERO,
                                  .DestBlendAlpha = D3D11_BLEND_ONE,
                                  .BlendOpAlpha = D3D11_BLEND_OP_ADD,
                                  .RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_ALL,
                              }};
    HRESULT result = ID3D11Device_CreateDepthStencilState(gpu, &depth, &state->depth);
    return FAILED(result) ? result : ID3D11Device_CreateBlendState(gpu, &blend, &state->blend);
}

static HRESULT create_shared_states(pipeline *opened, ID3D11Device *gpu) {
    static const D3D11_CULL_MODE culled[SIDE_COUNT] = {
        [FRONT_SIDE] = D3D11_CULL_BACK, [BACK_SIDE] = D3D11_CULL_FRONT, [EITHER_SIDE] = D3D11_CULL_NONE};
    D3D11_SAMPLER_DESC sampler = {
        .Filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR,
        .AddressU = D3D11_TEXTURE_ADDRESS_WRAP,
        .AddressV = D3D11_TEXTURE_ADDRESS_WRAP,
        .AddressW = D3D11_TEXTURE_ADDRESS_WRAP,
        .MaxAnisotropy = 1,
        .ComparisonFunc = D3D11_COMPARISON_NEVER,
        .MaxLOD = D3D11_FLOAT32_MAX,
    };
    HRESULT result = ID3D11Device_CreateSamplerState(gpu, &sampler, &opened->sampler);
    for (int i = 0; i < SIDE_COUNT && SUCCEEDED(result); i++) {
        D3D11_RASTERIZER_DESC rasterizer = {
            .FillMode = D3D11_FILL_SOLID,
            .CullMode = culled[i],
            .FrontCounterClockwise = FRONTS_ARE_ANTICLOCKWISE,
            .DepthClipEnable = TRUE,
            .MultisampleEnable = TRUE,
        };
        result = ID3D11Device_CreateRasterizerState(gpu, &rasterizer, &opened->sides[i]);
    }
    return result;
}

bool pipeline_open(pipeline *opened, ID3D11Device *gpu, orr_error *error) {
    for (int i = 0; i < STEP_COUNT; i++)
        if (!create_shaders(&opened->steps[i], &step_defs[i], gpu, error) ||
            !succeeded(create_states(&opened->steps[i], &step_defs[i], gpu), "set up depth and blending",
                       error))
            return false;
    return succeeded(create_shared_states(opened, gpu), "set up sampling and culling", error);
}

void pipeline_close(pipeline *closed) {
    for (struct step_state *state = closed->steps; state < closed->steps + STEP_COUNT; state++) {
        RELEASE(state->place);
        RELEASE(state->layout);
        RELEASE(state->shade);
        RELEASE(state->depth);
        RELEASE(state->blend);
    }
    for (int i = 0; i < SIDE_COUNT; i++) RELEASE(closed->sides[i]);
    RELEASE(closed->sampler);
}

void pipeline_set_step(const pipeline *states, ID3D11DeviceContext *context, step chosen, bool ground) {
    const struct step_state *state = &states->steps[chosen];
    ID3D11SamplerState *samplers[MAP_COUNT] = {states->sampler, states->sampler, states->sampler};
    ID3D11DeviceContext_IASetInputLayout(context, state->layout);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(context, state->place, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, state->shade, NULL, 0);
    ID3D11DeviceContext_PSSetSamplers(context, 0, MAP_COUNT, samplers);
    ID3D11DeviceContext_OMSetDepthStencilState(context, state->depth, ground);
    ID3D11DeviceContext_OMSetBlendState(context, state->blend, NULL, UINT32_MAX);
}
