// The material libraries that come with OBJ files: of each material, its colour, opacity and base map.
#pragma once

#include "base/memory.h"
#include "formats/source.h"
#include "schema/look.h"

typedef ORR_ARRAY(orr_material) orr_material_list;

// Appends to the list, with the names in the arena and each image's path as it is written. Decodes the source
// in place, and fails only if that does. It skips unknown statements, since every exporter adds its own.
bool orr_mtl_read(orr_source *source, orr_arena *arena, orr_material_list *materials, orr_error *error);
