// Writes a scene's world to standard output as saved bytes, which the driver reads without a JSON parser.
//
// usage: freeze SCENE
#include "tests/engine/support.h"

#include <stdio.h>

int main(int count, char **arguments) {
    require(count == 2, "usage: freeze SCENE");
    orr_error error;
    orr_world *world = orr_scene_open(arguments[1], &error);
    require(world != NULL, error.message);
    orr_buffer saved = {0};
    orr_world_save(world, ORR_SAVE_ALL, &saved);
    require(fwrite(saved.data, 1, saved.size, stdout) == saved.size && fflush(stdout) == 0, "cannot write");
    orr_buffer_free(&saved);
    orr_world_destroy(world);
}
