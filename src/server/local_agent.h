/* local_agent.h: the agent process of `serve --agent`, which is started again whenever it ends. */
#pragma once
#include "model/settings/settings.h"
#include "net/server/server.h"

typedef struct LocalAgent LocalAgent;

typedef struct {
    const char *data_dir, *token;
    const char *server;  /* NULL gives the agent a plain loopback port of its own, */
    HttpHandler handler; /* which this serves. */
    void *data;
    const Setting *hidden;    /* The node's own settings, kept out of the agent's environment. */
    const Settings *settings; /* Their values, whose files are kept out of its sandboxes. */
} LocalAgentSpec;

LocalAgent *local_agent_start(Loop *loop, const LocalAgentSpec *spec, GError **error);

/* Asks it to finish its runs, and calls `ended` once it has gone, maybe from in here. Called again,
 * it hurries the agent. */
void local_agent_stop(LocalAgent *agent, LoopFunc ended, void *data);
void local_agent_free(LocalAgent *agent); /* Only after the loop's last turn. Accepts NULL. */
