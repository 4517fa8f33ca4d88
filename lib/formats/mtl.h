// The material libraries that come with OBJ files: of each material, its colour, opacity and base map.
#pragma once

#include "base/memory.h"
#include "formats/source.h"
#include "schema/look.h"

typedef ORR_ARRAY(orr_material) orr_material_list;

// Appends to the list, with the names in the arena and each image's path as it is written. Decodes the source
// in place. It skips whatever it does not understand, since every exporter adds statements of its own.
void orr_mtl_read(orr_source *source, orr_arena *arena, orr_material_list *materials);

// The name in the rest of a line of an OBJ or MTL file, as a label: UTF-8 with no control characters.
const char *orr_rest_of_line(const char *at, orr_arena *arena);
