/* A session is a client on a loop of its own, which turns only during a call. */
#include "net/client/client.h"

struct HttpSession {
    Loop *loop;
    HttpClient *client;
    const atomic_bool *stop;
    bool replied;
    HttpReply reply;
    GStringChunk *texts; /* Of the reply. */
};

HttpSession *http_session_new(const HttpClientOptions *options) {
    HttpSession *session = g_new0(HttpSession, 1);
    session->loop = loop_new();
    session->client = http_client_new(session->loop, options);
    return session;
}

void http_session_free(HttpSession *session) {
    if (!session)
        return;
    http_client_free(session->client);
    loop_free(session->loop);
    g_clear_pointer(&session->texts, g_string_chunk_free);
    g_free(session);
}

static void keep_reply(const HttpReply *reply, void *data) {
    HttpSession *session = data;
    g_clear_pointer(&session->texts, g_string_chunk_free);
    GStringChunk *texts = session->texts = g_string_chunk_new(1024);
    session->reply = *reply;
    session->reply.body = g_string_chunk_insert_len(texts, reply->body, (gssize)reply->body_size);
    session->reply.headers = g_string_chunk_insert(texts, reply->headers);
    if (reply->error)
        session->reply.error = g_string_chunk_insert(texts, reply->error);
    session->replied = true;
}

void http_session_stop_on(HttpSession *session, const atomic_bool *stop) {
    session->stop = stop;
}

const HttpReply *http_session_send(HttpSession *session, const HttpRequest *request) {
    enum {
        STOP_CHECK_MS = 200
    };
    session->replied = false;
    HttpCall *call = http_client_send(session->client, request, keep_reply, session);
    while (!session->replied && !(session->stop && *session->stop))
        loop_turn(session->loop, STOP_CHECK_MS);
    if (!session->replied)
        session->reply = (HttpReply){
            .outcome = http_call_cancel(call), .error = "stopped", .body = "", .headers = ""
        };
    return &session->reply;
}
