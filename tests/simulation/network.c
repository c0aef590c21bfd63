/* Requests from executors to nodes, over a network that may be cut in either direction. */
#include "world.h"

static int64_t travel_ms(Worker *worker, int64_t cut_until_at) {
    World *world = worker->world;
    if (cut_until_at > world->now_at || (!worker->is_near && world_chance(world, 0.0005)))
        return NEVER_MS;
    bool is_late = !worker->is_near && world_chance(world, 0.002);
    return world_between(world, 1, is_late ? 1500 : 3);
}

int64_t network_to_node(Worker *worker, int machine) {
    return travel_ms(worker, worker->mute_until_at[machine]);
}

int64_t network_to_worker(Worker *worker, int machine) {
    return travel_ms(worker, worker->deaf_until_at[machine]);
}

static void request_free(void *data) {
    Request *request = data;
    g_free(request->body);
    g_free(request->reply);
    g_clear_pointer(&request->run_ids, g_array_unref);
    g_free(request);
}

static void hang_up(World *world G_GNUC_UNUSED, void *data) {
    Request *request = data;
    if (!request->is_parked || request->is_replied)
        return;
    inboxes_hang_up(request->node->inboxes, request, node_time(request->node));
    node_act(request->node);
}

static void end(Request *request, int status) {
    g_autofree char *reply = status ? g_steal_pointer(&request->reply) : NULL;
    if (request->is_over)
        return;
    request->is_over = true;
    if (request->life == request->worker->life)
        request->answered(request, status, reply);
}

static void time_out(World *world G_GNUC_UNUSED, void *data) {
    Request *request = data;
    if (request->node && !request->is_replied)
        node_after(request->node, network_to_node(request->worker, request->machine), hang_up,
                   request);
    end(request, 0);
}

static void deliver_reply(World *world G_GNUC_UNUSED, void *data) {
    end(data, ((Request *)data)->status);
}

void request_reply(Request *request, int status, char *body) {
    request->is_replied = true;
    request->status = status;
    request->reply = body;
    g_clear_pointer(&request->body, g_free);
    if (request->node)
        g_ptr_array_remove_fast(request->node->requests, request);
    world_after(request->worker->world, network_to_worker(request->worker, request->machine),
                deliver_reply, request);
}

void requests_reset(Node *node) {
    while (node->requests->len > 0)
        request_reply(node->requests->pdata[0], 0, NULL);
}

static void serve(World *world G_GNUC_UNUSED, void *data) {
    Request *request = data;
    request->serve(request->node, request);
}

static void arrive(World *world, void *data) {
    Request *request = data;
    Node *node = world->machines[request->machine].node;
    size_t limit = request->worker->body_limit;
    if (limit && request->body && strlen(request->body) > limit) {
        request_reply(request, 413, g_strdup("too large"));
    } else if (!node || node->is_port_closed) {
        request_reply(request, 0, NULL);
    } else {
        request->node = node;
        g_ptr_array_add(node->requests, request);
        node_after(node, 0, serve, request);
    }
}

void request_send(Worker *worker, int machine, Request request) {
    World *world = worker->world;
    request.worker = worker;
    request.life = worker->life;
    request.machine = machine;
    Request *sent = world_own(world, g_memdup2(&request, sizeof request), request_free);
    world_after(world, network_to_node(worker, machine), arrive, sent);
    world_after(world, request.timeout_ms, time_out, sent);
}
