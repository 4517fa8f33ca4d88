// The few WebGL2 chores that every pass shares.

/** @typedef {Record<string, number | ArrayLike<number>>} Uniforms */

const PREAMBLE = "#version 300 es\nprecision highp float;\nprecision highp int;\n";

export class Program {
  /** @type {Map<string, {type: number, location: WebGLUniformLocation | null}>} */
  #uniforms = new Map();
  #gl;
  #program;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{vertex: string, fragment: string}} source
   */
  constructor(gl, { vertex, fragment }) {
    const program = gl.createProgram();
    const shaders = [vertex, fragment].map((text, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, PREAMBLE + text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      const log = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") + gl.getProgramInfoLog(program);
      throw new Error(`the graphics driver refused a shader: ${log}`);
    }
    for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, index));
      this.#uniforms.set(name, { type, location: gl.getUniformLocation(program, name) });
    }
    this.#gl = gl;
    this.#program = program;
  }

  /**
   * Makes this the current program, and sets those of the uniforms that it has.
   * @param {Uniforms} values
   */
  use(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(values)) {
      const { type, location = null } = this.#uniforms.get(name) ?? {};
      const list = /** @type {Float32List} */ (value);
      if (typeof value === "number" && type === gl.FLOAT) gl.uniform1f(location, value);
      else if (typeof value === "number") gl.uniform1i(location, value);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, list);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, list);
      else if (type === gl.FLOAT_VEC4) gl.uniform4fv(location, list);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, list);
    }
  }
}

/**
 * Feeds consecutive attributes of the bound vertex array from a buffer of interleaved floats.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLBuffer} buffer
 * @param {{first: number, sizes: number[], instanced?: boolean}} layout
 */
export function feed(gl, buffer, { first, sizes, instanced = false }) {
  const stride = 4 * sizes.reduce((sum, size) => sum + size);
  let offset = 0;
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  sizes.forEach((size, index) => {
    gl.enableVertexAttribArray(first + index);
    gl.vertexAttribPointer(first + index, size, gl.FLOAT, false, stride, offset);
    gl.vertexAttribDivisor(first + index, instanced ? 1 : 0);
    offset += 4 * size;
  });
}

/**
 * A texture that wraps and filters trilinearly, which are WebGL's defaults but for the filter between mipmaps.
 * @param {WebGL2RenderingContext} gl
 * @param {TexImageSource} image
 */
export function makeTexture(gl, image) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  return texture;
}
