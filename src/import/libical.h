/* libical.h: libical, loaded on first use. It brings ICU with it, which no node should carry. */
#pragma once
#include <libical/ical.h>

#include "model/error.h"

#define LIBICAL_FUNCTIONS(X)                                                                       \
    X(parser_parse_string)                                                                         \
    X(component_free)                                                                              \
    X(component_get_first_component)                                                               \
    X(component_get_next_component)                                                                \
    X(component_get_first_property)                                                                \
    X(component_get_next_property)                                                                 \
    X(component_get_summary)                                                                       \
    X(component_get_description)                                                                   \
    X(component_get_status)                                                                        \
    X(component_get_uid)                                                                           \
    X(property_get_first_parameter)                                                                \
    X(property_get_value)                                                                          \
    X(property_get_x)                                                                              \
    X(property_get_x_name)                                                                         \
    X(property_get_xlicerror)                                                                      \
    X(property_get_duration)                                                                       \
    X(property_get_rdate)                                                                          \
    X(property_get_rrule)                                                                          \
    X(parameter_get_tzid)                                                                          \
    X(value_get_datetime)                                                                          \
    X(time_is_utc)                                                                                 \
    X(recur_iterator_new)                                                                          \
    X(recur_iterator_next)                                                                         \
    X(recur_iterator_free)

/* ical.NAME is libical's icalNAME, once libical_load has succeeded. */
typedef struct {
#define MEMBER(name) __typeof__(ical##name) *(name);
    LIBICAL_FUNCTIONS(MEMBER)
#undef MEMBER
} Libical;

extern Libical ical;

bool libical_load(GError **error);
