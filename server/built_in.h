// The scenes of examples/scenes, which are built into the program: NAME.json, or NAME/NAME.json with its
// folder.
#pragma once

#include "formats/bundle.h"

// Hands the scene and its files to an empty bundle. False if there is none of that name.
bool built_in_open(const char *name, orr_bundle *bundle);
// The name of one of them, in order. False past the last.
bool built_in_name(size_t index, char name[64]);
// A file of that folder by its path there, or no bytes.
orr_bytes built_in_file(const char *name);
// Says what SCENE means, for a subcommand's help.
void print_scene_notes(void);
