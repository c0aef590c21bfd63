/* admission.h: letting a person in, by any method. Whoever asks then stores a session or a token in
 * the open edit, and commits. All of it blocks, and needs the call's peer. */
#pragma once
#include "api/call/call.h"
#include "api/providers/methods.h"
#include "store/definitions/definitions.h"
#include "store/people/access.h"

typedef struct {
    Edit *edit;
    Caller *caller;
} Admission;

void admission_clear(Admission *admission);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Admission, admission_clear)

/* By a local user's password, under the throttle (BELFRY_ERROR_LIMIT). For LANE_PASSWORD. */
bool admit_local(const Call *call, const char *name, const char *password, Admission *out,
                 GError **error);
/* The same, and it stores the new password, if that is not NULL. */
bool admit_with_new_password(const Call *call, const char *name, const char *password,
                             const char *new_password, Admission *out, GError **error);
/* As admit_local, but the directory is asked about any other name. A hurried call cannot wait for
 * that: it gives false with no error, and sets needs_directory_lane. */
bool admit_by_password(Call *call, const char *name, const char *password, Admission *out,
                       GError **error);
/* A person whom a provider has accepted. Their first sign-in makes the user. */
bool admit_identity(const Call *call, const SignInMethod *method, const Identity *identity,
                    Admission *out, GError **error);

/* Records the action, with the peer's address, and commits. */
bool admission_commit(const Call *call, const Admission *admission, const char *action,
                      GError **error);
