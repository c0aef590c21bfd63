#include "model/batch/job_state.h"

void job_state_clear(JobState *state) {
    g_clear_pointer(&state->detail, g_ref_string_release);
}

GArray *job_state_array_new(void) {
    GArray *states = g_array_new(false, true, sizeof(JobState));
    g_array_set_clear_func(states, (GDestroyNotify)job_state_clear);
    return states;
}
