// What all who watch one recording share.
#include "server/replay/showing.h"

#include "formats/recording/rerun.h"
#include "proto/codec.h"
#include "server/net/log.h"

showing *showing_hold(showing **list, const char *path, const char *name) {
    showing *self = *list;
    while (self && strcmp(self->path, path) != 0) self = self->next;
    if (!self) {
        self = orr_alloc(sizeof *self);
        self->path = orr_arena_string(&self->arena, path);
        self->name = orr_arena_string(&self->arena, name);
        uv_mutex_init(&self->lock);
        self->next = *list;
        *list = self;
    }
    self->holders++;
    return self;
}

void showing_release(showing **list, showing *self) {
    if (--self->holders > 0) return;
    while (*list != self) list = &(*list)->next;
    *list = self->next;
    orr_tape_close(self->tape);
    orr_scene_free(&self->scene);
    orr_world_destroy(self->world);
    orr_arena_free(&self->arena);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}

static void load_scene(showing *self, const orr_outline *outline) {
    orr_error error;
    if (!orr_outline_is_sound(outline, &error))
        log_warning("only the start of a recording can be played", LOG_TEXT("error", error.message));
    self->world = orr_load_recorded_scene(outline, &(orr_scene_options){.model_encoding = &orr_msgpack},
                                          &self->scene, &error);
    if (self->world) return;
    log_warning("a recording is played without its scene's look", LOG_TEXT("error", error.message));
    orr_scene_free(&self->scene);
    self->scene = (orr_scene){.look = *(const orr_look *)orr_look_table.defaults};
}

bool showing_open(showing *self, orr_outline *outline, orr_error *error) {
    uv_mutex_lock(&self->lock);
    if (!self->tape) {
        self->tape = orr_tape_open_file(self->path, ORR_TAPE_READ, error);
        if (self->tape) self->tape->name = self->name; // clients see its errors, but not the server's folders
    }
    orr_tape *tape = self->tape;
    uv_mutex_unlock(&self->lock);
    if (!tape) return orr_blame_file(self->name, error);
    if (!orr_outline_open_tape(outline, tape, error)) return false;
    uv_mutex_lock(&self->lock);
    if (!self->loaded) load_scene(self, outline);
    self->loaded = true;
    uv_mutex_unlock(&self->lock);
    return true;
}
