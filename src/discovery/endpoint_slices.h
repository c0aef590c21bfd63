/* endpoint_slices.h: what a Kubernetes service's EndpointSlices come to. Private to this layer. */
#pragma once
#include "discovery/registry.h"

/* `slices` is an object of them, by name. Fails if it is unclear which port to call. */
bool endpoint_slices_read(json_t *slices, Listing *listing, GError **error);
