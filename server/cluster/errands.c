// Work that blocks, done off the network thread.
#include "server/cluster/errands.h"

#include "base/error.h"

#include <nats/nats.h>

bool start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument, orr_error *error) {
    int status = uv_thread_create(thread, run, argument);
    return status == 0 || orr_fail(error, ORR_SYSTEM_ERROR, "cannot start a thread: %s", uv_strerror(status));
}

static void push(errand_queue *queue, errand *added) {
    added->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

void errand_report(errands *self, errand *done) {
    uv_mutex_lock(&self->lock);
    push(&self->done, done);
    if (!self->closed) uv_async_send(&self->news);
    uv_mutex_unlock(&self->lock);
}

static void run_one(errands *self, errand *next) {
    bool comes_back = next->finish != NULL;
    next->run(next);
    if (comes_back) errand_report(self, next);
}

void errand_start(errands *self, errand *added) {
    uv_mutex_lock(&self->lock);
    bool closed = self->closed;
    if (!closed || added->finish) push(closed ? &self->done : &self->waiting, added);
    uv_cond_signal(&self->work);
    uv_mutex_unlock(&self->lock);
    if (closed && !added->finish) added->run(added);
}

static void keep_running(void *argument) {
    errands *self = argument;
    uv_mutex_lock(&self->lock);
    while (self->waiting.first || !self->closed) {
        errand *next = self->waiting.first;
        if (!next) {
            uv_cond_wait(&self->work, &self->lock);
            continue;
        }
        self->waiting.first = next->next;
        uv_mutex_unlock(&self->lock);
        run_one(self, next);
        uv_mutex_lock(&self->lock);
    }
    uv_mutex_unlock(&self->lock);
    nats_ReleaseThreadMemory();
}

// False if there were none.
static bool finish_all(errands *self) {
    uv_mutex_lock(&self->lock);
    errand *first = self->done.first;
    self->done.first = NULL;
    uv_mutex_unlock(&self->lock);
    for (errand *each = first, *next = NULL; each; each = next) {
        next = each->next;
        each->finish(each);
    }
    return first != NULL;
}

static void on_news(uv_async_t *news) {
    finish_all(news->data);
}

bool errands_open(errands *self, uv_loop_t *loop, int thread_count, orr_error *error) {
    *self = (errands){.news.data = self};
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->work);
    uv_async_init(loop, &self->news, on_news);
    for (; self->thread_count < thread_count; self->thread_count++)
        if (!start_thread(&self->threads[self->thread_count], keep_running, self, error)) return false;
    return true;
}

void errands_close(errands *self) {
    uv_mutex_lock(&self->lock);
    self->closed = true;
    uv_cond_broadcast(&self->work);
    uv_mutex_unlock(&self->lock);
    for (int i = 0; i < self->thread_count; i++) uv_thread_join(&self->threads[i]);
    while (finish_all(self)) continue;
    uv_close((uv_handle_t *)&self->news, NULL);
}

void errands_free(errands *self) {
    while (finish_all(self)) continue;
    uv_cond_destroy(&self->work);
    uv_mutex_destroy(&self->lock);
}
