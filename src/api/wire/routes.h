/* routes.h: the wire's routes, and what they share. */
#pragma once
#include "api/wire/wire.h"

/* An executor that is refused with this tries its next node. Otherwise it would stay here, where no
 * run reaches it, until the other nodes gave it up. */
#define WIRE_CUT_OFF "this node cannot reach the store"

typedef void (*WireRoute)(Wire *wire, HttpExchange *exchange);
typedef void (*WireRefusal)(HttpExchange *exchange, const GError *error);

void wire_registry(Wire *wire, HttpExchange *exchange);
void wire_registry_remove(Wire *wire, HttpExchange *exchange);
void wire_callback(Wire *wire, HttpExchange *exchange);
void wire_refuse_xxl(HttpExchange *exchange, const GError *error);

void wire_poll(Wire *wire, HttpExchange *exchange);
void wire_report(Wire *wire, HttpExchange *exchange);
void wire_refuse_link(HttpExchange *exchange, const GError *error);

/* The app, if it takes that key. The result is borrowed. */
const App *wire_authenticate(Wire *wire, HttpExchange *exchange, const char *app, const AppKey *key,
                             GError **error);

/* If the app is unknown and the key is the shared token's: takes over the exchange, creates the app
 * and then calls `again`, or `refuse`. */
bool wire_adopt(Wire *wire, HttpExchange *exchange, const char *app, const AppKey *key,
                WireRoute again, WireRefusal refuse);

bool wire_knows_key(const Wire *wire, const AppKey *key); /* Whether any app takes it. */

/* Logs at most one warning every few seconds: a fleet with a wrong token must not fill the log. */
void wire_warn(Wire *wire, HttpExchange *exchange, const char *text);

void wire_refuse(HttpExchange *exchange, WireRefusal refuse, BelfryError code, const char *text);
