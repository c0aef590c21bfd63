/* lane.h: a few worker threads behind a bounded queue. Work of one kind has its own lane, so that
 * a flood of it delays nothing else. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct Lane Lane;

/* `abandoned` is true for work that was still waiting when the lane stopped. */
typedef void (*LaneWork)(void *data, bool abandoned);

Lane *lane_new(unsigned threads, unsigned queue_limit);
/* Refuses further work, and returns when all that was taken has been called. */
void lane_stop(Lane *lane);
void lane_free(Lane *lane); /* Stops it first. Accepts NULL. */

/* Any thread. False, with no call, if the queue is full or the lane has stopped. */
bool lane_push(Lane *lane, LaneWork work, void *data);
