// The one place where cglm's conventions become Direct3D's. Everything else is right-handed, with M * v.
#pragma once

#include "base/geometry.h"

// Direct3D is left-handed, and takes a clockwise triangle for a front unless it is told this.
enum { FRONTS_ARE_ANTICLOCKWISE = true };

// Depth runs from 1 at the near plane to 0 at infinity, which is where a float's precision is.
enum { FARTHEST_DEPTH = 0 };

// The matrix M of HLSL's `mul(v, M)`, as a constant buffer holds it: column by column.
typedef struct hlsl_matrix {
    float columns[4][4];
} hlsl_matrix;

// Takes a transform into OpenGL's clip space, where z runs from -w to w. A row vector's matrix is the
// transpose of a column vector's, so its columns are that transform's rows.
static inline hlsl_matrix to_direct3d(mat4s to_clip) {
    hlsl_matrix converted;
    for (int i = 0; i < 4; i++) {
        vec4s column = to_clip.col[i];
        column.z = (column.w - column.z) / 2;
        for (int row = 0; row < 4; row++) converted.columns[row][i] = column.raw[row];
    }
    return converted;
}
