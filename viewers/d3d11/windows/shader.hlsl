// The shader of viewers/README.md, with the sky, the shadows and the caption.
//
// Wine's compiler must take it too, so it has no functions but the entry points, and no loops, ?: or sqrt.

// The struct `constants` of renderer.c.
cbuffer constants : register(b0) {
    float4x4 to_clip;
    float4 light_direction;
    float4 diffuse;
    float4 ambient;
    float4 side;       // x is 1 for a triangle's front and -1 for its back
    float4 quad;       // in clip space: the top left corner, and the way to the bottom right one
    float4 ray_right;  // the ray through a point of clip space is ray_forward + x * ray_right + y * ray_up
    float4 ray_up;
    float4 ray_forward;
};

Texture2D base_map : register(t0);
Texture2D dark_map : register(t1);
Texture2D detail_map : register(t2);
SamplerState base_sampler : register(s0);
SamplerState dark_sampler : register(s1);
SamplerState detail_sampler : register(s2);

// The structs `mesh_vertex` and `instance`.
struct shape_vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float3 uv_end : TEXCOORD0;
    float4 rotation : TEXCOORD1;
    float4 position_half_length : TEXCOORD2;
    float4 size_uv_scale : TEXCOORD3;
    float4 colour : COLOR;
    float3 repeats : TEXCOORD4;
};

struct shape_pixel {
    float4 position : SV_Position;
    float4 colour : COLOR;
    float3 light : TEXCOORD0;
    float2 uv : TEXCOORD1;
};

#define ROTATE(q, v) ((v) + 2.0 * cross((q).xyz, cross((q).xyz, v) + (q).w * (v)))

shape_pixel place_shape(shape_vertex input) {
    float3 stretch = float3(0.0, input.uv_end.z * input.position_half_length.w, 0.0);
    float3 local = input.position * input.size_uv_scale.xyz + stretch;
    float3 world = ROTATE(input.rotation, local) + input.position_half_length.xyz;
    float3 normal = normalize(ROTATE(input.rotation, input.normal)) * side.x;

    // On a box, `face` is 1 for the axis that the face is across. Other shapes have no repeats.
    float3 face = input.normal * input.normal;
    float2 repeats = float2(lerp(input.repeats.x, input.repeats.z, face.x), lerp(input.repeats.y, input.repeats.z, face.y));

    shape_pixel output;
    output.position = mul(float4(world, 1.0), to_clip);
    output.colour = input.colour;
    output.light = ambient.rgb + diffuse.rgb * saturate(dot(-light_direction.xyz, normal));
    output.uv = input.uv_end.xy * (repeats + input.size_uv_scale.w);
    return output;
}

float4 shade_shape(shape_pixel input) : SV_Target {
    float4 base = base_map.Sample(base_sampler, input.uv) * input.colour;
    float4 dark = dark_map.Sample(dark_sampler, input.uv);
    float4 detail = detail_map.Sample(detail_sampler, input.uv);
    return float4(base.rgb * dark.rgb * detail.rgb * 2.0 * input.light, base.a);
}

// What the ground is multiplied by.
float4 shade_shadow() : SV_Target {
    return float4(0.62, 0.65, 0.72, 1.0);
}

struct quad_pixel {
    float4 position : SV_Position;
    float3 ray : TEXCOORD0;
    float2 uv : TEXCOORD1;
};

quad_pixel place_quad(float2 corner : POSITION) {
    float2 at = quad.xy + corner * quad.zw;
    quad_pixel output;
    output.position = float4(at, 0.5, 1.0);
    output.ray = ray_forward.xyz + at.x * ray_right.xyz + at.y * ray_up.xyz;
    output.uv = corner;
    return output;
}

float4 shade_sky(quad_pixel input) : SV_Target {
    float3 ray = normalize(input.ray);
    float t = saturate(2.5 * ray.y);
    return float4(lerp(float3(0.80, 0.86, 0.92), float3(0.36, 0.56, 0.86), t * (2.0 - t)), 1.0);
}

// The map is white text on black, and comes out as white on dark glass.
float4 shade_caption(quad_pixel input) : SV_Target {
    float4 ink = base_map.Sample(base_sampler, input.uv);
    return lerp(float4(0.06, 0.08, 0.11, 0.72), float4(1.0, 1.0, 1.0, 1.0), ink.g);
}
