// A mesh as viewers are handed it: triangles that a graphics card can take as they are.
#pragma once

#include "formats/obj.h"
#include "schema/writer.h"

// Writes the map that formats/scene.h describes. The lists of texture coordinates and normals may be empty.
void orr_write_model(const orr_obj *mesh, orr_writer *writer);
