// A frame in the order of viewers/README.md: sky, planes, shadows, opaque shapes, translucent shapes.
#include "viewers/d3d11/windows/renderer.h"

#include "base/error.h"
#include "viewers/d3d11/convention.h"

// The constant buffer of shader.hlsl, where each vector takes four floats.
typedef struct constants {
    hlsl_matrix to_clip;
    vec4s light_direction, diffuse, ambient, side, quad, ray_right, ray_up, ray_forward;
} constants;

// With `data` it never changes, and without it is rewritten each frame.
static HRESULT create_buffer(renderer *on, UINT use, const void *data, size_t size, ID3D11Buffer **made) {
    if (size > UINT32_MAX) return E_OUTOFMEMORY;
    D3D11_BUFFER_DESC buffer = {
        .ByteWidth = (UINT)size,
        .Usage = data ? D3D11_USAGE_IMMUTABLE : D3D11_USAGE_DYNAMIC,
        .BindFlags = use,
        .CPUAccessFlags = data ? 0 : D3D11_CPU_ACCESS_WRITE,
    };
    return ID3D11Device_CreateBuffer(on->device.gpu, &buffer, data ? &(D3D11_SUBRESOURCE_DATA){data} : NULL,
                                     made);
}

static HRESULT create_map(renderer *on, const image *map, ID3D11ShaderResourceView **made) {
    D3D11_SUBRESOURCE_DATA levels[MOST_IMAGE_LEVELS];
    for (uint32_t i = 0; i < map->level_count; i++)
        levels[i] = (D3D11_SUBRESOURCE_DATA){map->levels[i].texels, 4 * map->levels[i].width};
    D3D11_TEXTURE2D_DESC desc = {
        .Width = map->levels[0].width,
        .Height = map->levels[0].height,
        .MipLevels = map->level_count,
        .ArraySize = 1,
        .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc = {.Count = 1},
        .Usage = D3D11_USAGE_IMMUTABLE,
        .BindFlags = D3D11_BIND_SHADER_RESOURCE,
    };
    ID3D11Texture2D *texture = NULL;
    HRESULT result = ID3D11Device_CreateTexture2D(on->device.gpu, &desc, levels, &texture);
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateShaderResourceView(on->device.gpu, (ID3D11Resource *)texture, NULL, made);
    RELEASE(texture);
    return result;
}

static HRESULT create_buffers(renderer *on) {
    static const float corners[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    HRESULT result = create_buffer(on, D3D11_BIND_VERTEX_BUFFER, corners, sizeof corners, &on->quad);
    return FAILED(result)
               ? result
               : create_buffer(on, D3D11_BIND_CONSTANT_BUFFER, NULL, sizeof(constants), &on->constants);
}

bool renderer_open(renderer *opened, HWND window, bool warp_only, orr_error *error) {
    *opened = (renderer){0};
    bool good = device_open(&opened->device, window, warp_only, error) &&
                pipeline_open(&opened->pipeline, opened->device.gpu, error) &&
                succeeded(create_buffers(opened), "make a buffer", error);
    if (!good) renderer_close(opened);
    return good;
}

static void release_copies(renderer *on) {
    for (gpu_mesh *copy = on->meshes.items; on->meshes.count; copy++, on->meshes.count--) {
        RELEASE(copy->vertices);
        RELEASE(copy->indices);
    }
    for (uint32_t i = 0; i < on->maps.count; i++) RELEASE(on->maps.items[i]);
    ORR_RELEASE_ARRAY(&on->meshes);
    ORR_RELEASE_ARRAY(&on->maps);
}

void renderer_close(renderer *closed) {
    release_copies(closed);
    RELEASE(closed->caption);
    RELEASE(closed->constants);
    RELEASE(closed->quad);
    RELEASE(closed->instances);
    pipeline_close(&closed->pipeline);
    device_close(&closed->device);
}

bool renderer_set_caption(renderer *on, image_level lettering, uint32_t margin, orr_error *error) {
    RELEASE(on->caption);
    on->caption_width = lettering.width;
    on->caption_height = lettering.height;
    on->caption_margin = margin;
    return succeeded(create_map(on, &(image){{lettering}, 1}, &on->caption), "load the caption", error);
}

static HRESULT copy_mesh(renderer *on, const picture *frame, uint32_t index) {
    while (on->meshes.count <= index) *ORR_APPEND(&on->meshes) = (gpu_mesh){0};
    gpu_mesh *copy = &on->meshes.items[index];
    const mesh *from = &frame->meshes[index];
    if (copy->vertices) return S_OK;
    HRESULT result = create_buffer(on, D3D11_BIND_VERTEX_BUFFER, from->vertices.items,
                                   from->vertices.count * sizeof(mesh_vertex), &copy->vertices);
    return FAILED(result) ? result
                          : create_buffer(on, D3D11_BIND_INDEX_BUFFER, from->indices.items,
                                          from->indices.count * sizeof(uint32_t), &copy->indices);
}

static HRESULT copy_map(renderer *on, const picture *frame, uint32_t index) {
    while (on->maps.count <= index) *ORR_APPEND(&on->maps) = NULL;
    return on->maps.items[index] ? S_OK : create_map(on, &frame->images[index], &on->maps.items[index]);
}

static HRESULT begin_rewrite(renderer *on, ID3D11Buffer *buffer, void **contents) {
    D3D11_MAPPED_SUBRESOURCE mapped = {0};
    HRESULT result = ID3D11DeviceContext_Map(on->device.context, (ID3D11Resource *)buffer, 0,
                                             D3D11_MAP_WRITE_DISCARD, 0, &mapped);
    *contents = mapped.pData;
    return result;
}

static void end_rewrite(renderer *on, ID3D11Buffer *buffer) {
    ID3D11DeviceContext_Unmap(on->device.context, (ID3D11Resource *)buffer, 0);
}

// One buffer holds the instances of every batch, in their order.
static HRESULT copy_instances(renderer *on, const picture *frame, size_t count) {
    HRESULT result = S_OK;
    if (count > on->instance_capacity) {
        RELEASE(on->instances);
        on->instance_capacity = count + count / 4;
        result = create_buffer(on, D3D11_BIND_VERTEX_BUFFER, NULL, on->instance_capacity * sizeof(instance),
                               &on->instances);
    }
    instance *next = NULL;
    if (SUCCEEDED(result)) result = begin_rewrite(on, on->instances, (void **)&next);
    if (FAILED(result)) return result;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        const batch *each = &frame->batches.items[i];
        orr_copy(next, each->instances.items, each->instances.count * sizeof(instance));
        next += each->instances.count;
    }
    end_rewrite(on, on->instances);
    return S_OK;
}

static HRESULT copy_picture(renderer *on, const picture *frame) {
    if (on->edition != frame->edition) release_copies(on);
    on->edition = frame->edition;
    HRESULT result = S_OK;
    size_t instance_count = 0;
    for (uint32_t i = 0; i < frame->batches.count && SUCCEEDED(result); i++) {
        const batch *each = &frame->batches.items[i];
        if (!each->instances.count) continue;
        instance_count += each->instances.count;
        result = copy_mesh(on, frame, each->key.mesh);
        for (int map = 0; map < MAP_COUNT && SUCCEEDED(result); map++)
            result = copy_map(on, frame, each->key.maps[map]);
    }
    return FAILED(result) || !instance_count ? result : copy_instances(on, frame, instance_count);
}

// The rewrite fails only on a lost device, which presenting or reading the frame then reports.
static void prepare_draw(renderer *on, constants values, side drawn) {
    values.side.x = drawn == BACK_SIDE ? -1 : 1;
    void *contents = NULL;
    if (SUCCEEDED(begin_rewrite(on, on->constants, &contents))) {
        memcpy(contents, &values, sizeof values);
        end_rewrite(on, on->constants);
    }
    ID3D11DeviceContext_VSSetConstantBuffers(on->device.context, 0, 1, &on->constants);
    ID3D11DeviceContext_RSSetState(on->device.context, on->pipeline.sides[drawn]);
    on->draw_calls++;
}

static void draw_quad(renderer *on, step chosen, constants values, vec4s corner_and_size) {
    ID3D11DeviceContext *context = on->device.context;
    values.quad = corner_and_size;
    pipeline_set_step(&on->pipeline, context, chosen, false);
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &on->quad, &(UINT){2 * sizeof(float)}, &(UINT){0});
    prepare_draw(on, values, EITHER_SIDE);
    ID3D11DeviceContext_Draw(context, 6, 0);
}

static void bind_batch(renderer *on, const batch_key *key) {
    const gpu_mesh *copy = &on->meshes.items[key->mesh];
    ID3D11Buffer *buffers[] = {copy->vertices, on->instances};
    UINT strides[] = {sizeof(mesh_vertex), sizeof(instance)}, offsets[] = {0, 0};
    ID3D11ShaderResourceView *maps[MAP_COUNT];
    for (int i = 0; i < MAP_COUNT; i++) maps[i] = on->maps.items[key->maps[i]];
    ID3D11DeviceContext_IASetVertexBuffers(on->device.context, 0, 2, buffers, strides, offsets);
    ID3D11DeviceContext_IASetIndexBuffer(on->device.context, copy->indices, DXGI_FORMAT_R32_UINT, 0);
    ID3D11DeviceContext_PSSetShaderResources(on->device.context, 0, MAP_COUNT, maps);
}

static void draw_layer(renderer *on, const picture *frame, layer drawn, step chosen, constants values) {
    bool shadow = chosen == SHADOW_STEP;
    pipeline_set_step(&on->pipeline, on->device.context, chosen, shadow || drawn == GROUND_LAYER);
    UINT end = 0;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        const batch_key *key = &frame->batches.items[i].key;
        UINT count = frame->batches.items[i].instances.count;
        end += count;
        if (!count || key->layer != drawn) continue;
        const mesh_group *group = &frame->meshes[key->mesh].groups.items[key->group];
        values.ambient = glms_vec4(orr_vec3(key->ambient), 0);
        bind_batch(on, key);
        for (int back = key->two_sided && !shadow; back >= 0; back--) {
            prepare_draw(on, values, shadow ? EITHER_SIDE : back ? BACK_SIDE : FRONT_SIDE);
            ID3D11DeviceContext_DrawIndexedInstanced(on->device.context, group->count, count, group->first, 0,
                                                     end - count);
        }
    }
}

static void draw_caption(renderer *on, constants values) {
    float across = 2 / (float)on->device.width, down = -2 / (float)on->device.height, in = on->caption_margin;
    ID3D11DeviceContext_PSSetShaderResources(on->device.context, 0, 1, &on->caption);
    draw_quad(
        on, CAPTION_STEP, values,
        (vec4s){{in * across - 1, in * down + 1, on->caption_width * across, on->caption_height * down}});
}

bool renderer_draw(renderer *on, const picture *frame, uint32_t width, uint32_t height, orr_error *error) {
    if (!device_begin(&on->device, width, height, error) ||
        !succeeded(copy_picture(on, frame), "load the scene", error))
        return false;
    constants values = {
        .to_clip = to_direct3d(frame->to_clip),
        .light_direction = glms_vec4(orr_vec3(frame->light_direction), 0),
        .diffuse = glms_vec4(orr_vec3(frame->diffuse), 0),
        .ray_right = glms_vec4(frame->lens.right, 0),
        .ray_up = glms_vec4(frame->lens.up, 0),
        .ray_forward = glms_vec4(frame->lens.forward, 0),
    };
    constants flattened = values;
    flattened.to_clip = to_direct3d(glms_mat4_mul(frame->to_clip, frame->flatten));
    on->draw_calls = 0;
    draw_quad(on, SKY_STEP, values, (vec4s){{-1, 1, 2, -2}});
    draw_layer(on, frame, GROUND_LAYER, OPAQUE_STEP, values);
    draw_layer(on, frame, PLANE_LAYER, OPAQUE_STEP, values);
    if (frame->has_shadows) draw_layer(on, frame, SOLID_LAYER, SHADOW_STEP, flattened);
    draw_layer(on, frame, SOLID_LAYER, OPAQUE_STEP, values);
    draw_layer(on, frame, TRANSLUCENT_LAYER, TRANSLUCENT_STEP, values);
    if (on->caption) draw_caption(on, values);
    return true;
}
