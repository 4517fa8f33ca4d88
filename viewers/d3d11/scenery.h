// The scene model: turns a client's view of the world into a picture.
#pragma once

#include "viewers/d3d11/outfit.h"

typedef struct scenery {
    orr_look look;
    orr_arena look_arena;
    assets store;
    ORR_ARRAY(struct cached_outfit) outfits; // by their definitions' slots
    picture frame;
    uint32_t rows_drawn; // fewer than the world had, if it passed the limit on pieces
} scenery;

void scenery_open(scenery *scene);
void scenery_close(scenery *scene);

// Takes the `look` of an ack. A refused one changes nothing.
bool scenery_set_look(scenery *scene, const orr_value *look, orr_error *error);

// It lasts until the scenery is next used. Assets that it lacks become wanted.
const picture *scenery_draw(scenery *scene, orr_client_view world, const camera *view, double aspect);

// The camera that shows all but the planes. It draws the world to find that, from any `view`.
camera scenery_framing(scenery *scene, orr_client_view world, const camera *view, double aspect);
// In the world that was last drawn, the nearest body that can move and whose extent a ray from the eye meets;
// or 0.
orr_id scenery_pick(scenery *scene, orr_client_view world, const camera *view, vec3s ray);
