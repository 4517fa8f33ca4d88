// `serve --watch`.
#include "server/daemon/reloader.h"

#include "server/net/log.h"

#include <stdio.h>

static void on_time(uv_timer_t *timer);

static void poll_files(uv_work_t *poll) {
    reloader *self = poll->data;
    self->news = watch_poll(self->watch, &self->fresh, &self->error);
}

static void hand_over(reloader *self) {
    room *watched = room_find(self->hub, self->match);
    if (!watched) {
        simulation_close(&self->fresh);
        return;
    }
    parcel *reload = parcel_create(RELOAD_PARCEL);
    reload->fresh = orr_alloc(sizeof *reload->fresh);
    *reload->fresh = self->fresh;
    room_unmute_all(watched);
    hub_send(watched, reload, true);
    log_info("the scene has changed, and starts again", LOG_TEXT("match", self->match));
}

static void on_polled(uv_work_t *poll, int status) {
    (void)status;
    reloader *self = poll->data;
    if (self->news == WATCH_RELOADED) hand_over(self);
    if (self->news == WATCH_BROKEN)
        log_warning("the scene has changed but is broken, so the old one goes on",
                    LOG_TEXT("error", self->error.message));
    if (!uv_is_closing((uv_handle_t *)&self->timer))
        uv_timer_start(&self->timer, on_time, WATCH_PERIOD_MS, 0);
}

static void on_time(uv_timer_t *timer) {
    reloader *self = timer->data;
    uv_queue_work(timer->loop, &self->poll, poll_files, on_polled);
}

void reloader_start(reloader *self, hub *owner, const simulation_def *def, const simulation *loaded) {
    self->hub = owner;
    snprintf(self->match, sizeof self->match, "%s", loaded->name);
    self->watch = watch_create(def, loaded);
    uv_timer_init(owner->loop, &self->timer);
    self->timer.data = self->poll.data = self;
    uv_timer_start(&self->timer, on_time, WATCH_PERIOD_MS, 0);
}

void reloader_stop(reloader *self) {
    if (self->hub) uv_close((uv_handle_t *)&self->timer, NULL);
}

void reloader_free(reloader *self) {
    watch_destroy(self->watch);
}
