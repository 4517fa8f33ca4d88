// Work that blocks, done off the network thread, and its results brought back to it.
#pragma once

#include "orrery/common.h"

#include <uv.h>

bool start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument, orr_error *error);

// The first member of a larger struct.
typedef struct errand {
    void (*run)(struct errand *self);    // on one of the threads
    void (*finish)(struct errand *self); // then on the loop's. If it is NULL, `run` may free the errand
    struct errand *next;
} errand;

typedef struct errand_queue {
    errand *first, *last;
} errand_queue;

enum { MOST_ERRAND_THREADS = 8 };

// With one thread, errands run in the order that they were started.
typedef struct errands {
    uv_thread_t threads[MOST_ERRAND_THREADS];
    int thread_count;
    uv_async_t news;
    uv_mutex_t lock; // of all below
    uv_cond_t work;
    errand_queue waiting, done;
    bool closed;
} errands;

// Close and free it whether or not this succeeds.
bool errands_open(errands *self, uv_loop_t *loop, int thread_count, orr_error *error);
// Runs and finishes all that has been started. From then on, one that is started is only finished, or else
// run.
void errands_close(errands *self);
// Once the loop has run to its end, and no other thread can report.
void errands_free(errands *self);

void errand_start(errands *self, errand *added);
// From any thread: it is only finished.
void errand_report(errands *self, errand *done);
