// The GLSL of the picture in viewers/README.md, and of the overlays. Positions are relative to the batches' origin.
// Nothing is `flat`, though it could be: on Direct3D and Metal, a browser emulates WebGL's rule for that slowly.

/** How the vertex shader sizes a mesh, and where its texture coordinates come from. */
export const Form = { BOX: 0, ROUND: 1, MAPPED: 2, PROJECTED: 3 };

const PLACING = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
layout(location = 3) in vec3 centre;
layout(location = 4) in vec4 rotation;
layout(location = 5) in vec3 size; // of a round shape: its radius and half length
layout(location = 6) in vec4 color;
uniform mat4 viewProjection;
uniform vec3 eye;
uniform int form;

vec3 rotate(vec3 v) {
  return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

vec3 fromEye() {
  return centre - eye + rotate(form == ${Form.ROUND} ? normal * size.x + position * size.y : position * size);
}`;

export const lit = {
  vertex: `${PLACING}
uniform vec3 ambient, diffuse, direction;
uniform float tile, side; // side is -1 for the back of a mesh
out vec3 light;
out vec2 uv;
out vec4 tint;

void main() {
  light = ambient + diffuse * clamp(dot(-direction, side * rotate(normal)), 0.0, 1.0);
  tint = color;
  uv = coordinates;
  if (form == ${Form.PROJECTED}) uv *= size.x / tile;
  if (form == ${Form.BOX}) {
    vec2 face = vec2(normal.x != 0.0 ? size.z : size.x, normal.y != 0.0 ? size.z : size.y);
    uv *= max(floor(2.0 * face / tile + 0.5), 1.0);
  }
  gl_Position = viewProjection * vec4(fromEye(), 1.0);
}`,
  // A map is a texture times a constant, of which one is white.
  fragment: `
uniform sampler2D baseMap, darkMap, detailMap;
uniform vec4 baseConstant, darkConstant, detailConstant;
in vec3 light;
in vec2 uv;
in vec4 tint;
out vec4 pixel;

void main() {
  vec4 base = texture(baseMap, uv) * baseConstant * tint;
  vec4 dark = texture(darkMap, uv) * darkConstant;
  vec4 detail = texture(detailMap, uv) * detailConstant;
  pixel = vec4(base.rgb * dark.rgb * detail.rgb * 2.0 * light, base.a);
}`,
};

export const shadow = {
  vertex: `${PLACING}
uniform vec4 ground; // relative to the eye
uniform vec3 direction;

void main() {
  vec3 point = fromEye();
  point -= direction * (dot(ground.xyz, point) + ground.w) / dot(ground.xyz, direction);
  gl_Position = viewProjection * vec4(point, 1.0);
}`,
  fragment: `
out vec4 pixel;

void main() {
  pixel = vec4(0.62, 0.65, 0.72, 1.0);
}`,
};

export const sky = {
  vertex: `
uniform vec3 forward, right, up; // the last two reach the picture's edges
out vec3 ray;

void main() {
  vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
  ray = forward + corner.x * right + corner.y * up;
  gl_Position = vec4(corner, 1.0, 1.0);
}`,
  fragment: `
in vec3 ray;
out vec4 pixel;

void main() {
  float t = clamp(2.5 * normalize(ray).y, 0.0, 1.0);
  pixel = vec4(mix(vec3(0.80, 0.86, 0.92), vec3(0.36, 0.56, 0.86), t * (2.0 - t)), 1.0);
}`,
};

// WebGL's own lines are one pixel wide, so each is a quad with square caps. One of no length is a dot.
export const line = {
  vertex: `
layout(location = 0) in vec3 start; // relative to the eye
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 style; // a colour, and a width in CSS pixels
uniform mat4 viewProjection;
uniform vec2 viewport;
uniform float near;
out vec3 color;
out vec2 inDot;

vec4 inFront(vec4 point, vec4 other) {
  return point.w < near && other.w > near ? mix(point, other, (near - point.w) / (other.w - point.w)) : point;
}

void main() {
  vec4 a = viewProjection * vec4(start, 1.0), b = viewProjection * vec4(end, 1.0);
  a = inFront(a, b);
  b = inFront(b, a);
  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewport + vec2(1e-3, 0.0));
  vec2 corner = vec2(gl_VertexID >> 1, gl_VertexID & 1) * 2.0 - 1.0;
  gl_Position = corner.x < 0.0 ? a : b;
  gl_Position.xy += (corner.x * along + corner.y * vec2(along.y, -along.x)) * style.w / viewport * gl_Position.w;
  gl_Position.z -= 0.02 * near; // so that a line on a surface is in front of it
  color = style.rgb;
  inDot = start == end ? corner : vec2(0.0);
}`,
  fragment: `
uniform float opacity;
in vec3 color;
in vec2 inDot;
out vec4 pixel;

void main() {
  if (length(inDot) > 1.0) discard;
  pixel = vec4(color, opacity);
}`,
};

/** The navigation grid's bits fill a texture of this width. */
export const GRID_ROW_BYTES = 1024;

export const grid = {
  vertex: `
uniform mat4 viewProjection;
uniform vec3 corner; // relative to the eye
uniform vec2 cells;
uniform float cellSize, near;
out vec2 cell;

void main() {
  cell = vec2(gl_VertexID >> 1, gl_VertexID & 1) * cells;
  gl_Position = viewProjection * vec4(corner + vec3(cell.x, 0.0, cell.y) * cellSize, 1.0);
  gl_Position.z -= 0.01 * near;
}`,
  fragment: `
uniform highp usampler2D bits;
uniform vec2 cells;
in vec2 cell;
out vec4 pixel;

void main() {
  ivec2 at = ivec2(clamp(cell, vec2(0.0), cells - 1.0));
  int index = at.y * int(cells.x) + at.x, byte = index >> 3;
  uint eight = texelFetch(bits, ivec2(byte % ${GRID_ROW_BYTES}, byte / ${GRID_ROW_BYTES}), 0).r;
  vec2 span = fwidth(cell), toEdge = (0.5 - abs(fract(cell) - 0.5)) / span;
  float edge = (1.0 - min(min(toEdge.x, toEdge.y), 1.0)) * (1.0 - smoothstep(0.1, 0.4, max(span.x, span.y)));
  pixel = ((eight >> uint(index & 7)) & 1u) == 1u ? vec4(0.9, 0.2, 0.2, 0.5) : vec4(0.0, 0.45, 0.35, 0.15);
  pixel.a += 0.35 * edge;
}`,
};
