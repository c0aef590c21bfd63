#include "dispatch/http/http_job.h"

#include "dispatch/calls/call_share.h"
#include "dispatch/stock/call.h"
#include "model/app/mask.h"
#include "model/job/http_origin.h"
#include "model/job/placeholder.h"
#include "model/run/values.h"
#include "net/descriptors.h"
#include "net/overflow.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

#include <inttypes.h>

#define LONGEST_CALL_MS (7 * DAY_MS)

enum {
    CONNECT_TIMEOUT_MS = 10000,
    OUTPUT_BODY_SIZE = 64 << 10,
};

struct HttpJobs {
    HttpClient *client;
    CallShare *share;
    GHashTable *runs; /* Run id to HttpRun. */
    HttpJobDone done;
    void *data;
};

typedef struct {
    HttpJobs *jobs;
    Effect start;
    HttpCall *call; /* NULL once it has ended. */
    Callee *callee;
} HttpRun;

static void end_call(HttpRun *run, bool was_answered) {
    run->call = NULL;
    call_share_give_back(run->jobs->share, run->callee, was_answered, loop_monotonic_ms());
}

static void http_run_free(HttpRun *run) {
    if (run->call) {
        http_call_cancel(run->call);
        end_call(run, false);
    }
    effect_clear(&run->start);
    g_free(run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpRun, http_run_free)

static const char *own_header(const Job *job, const char *name) {
    for (char **pair = job->spec->http->headers; pair && *pair; pair += 2)
        if (g_ascii_strcasecmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

static const char *content_type(const Job *job) {
    const char *given = own_header(job, "Content-Type");
    const char *body = job->spec->http->body;
    if (given || !body)
        return given;
    body += strspn(body, " \t\r\n");
    bool is_json = *body == '[' || (*body == '{' && body[1] != '{');
    return is_json ? "application/json" : "text/plain; charset=utf-8";
}

static Escape body_escape(const char *type) {
    if (strcasestr(type, "json"))
        return ESCAPE_JSON;
    return strcasestr(type, "x-www-form-urlencoded") ? ESCAPE_URL : ESCAPE_NONE;
}

/* The header that Elastic-Job sends with its HTTP jobs, so that their services work unchanged. */
static char *sharding_context(const Job *job, const Run *run, Pairs secrets) {
    g_autofree char *params = placeholders_expand_params(job, run, secrets);
    g_autofree char *shard_param = placeholders_expand("{{shard_param}}", job, run, ESCAPE_NONE);
    g_autofree char *task = g_strdup_printf("%s@-@%d@-@READY@-@%s@-@%" PRId64, job->name,
                                            run->shard, g_get_host_name(), run->id);
    json_auto_t *context =
        json_pack("{ss ss si ss si ss*}", "jobName", job->name, "taskId", task,
                  "shardingTotalCount", run->shard_count, "jobParameter", params, "shardingItem",
                  run->shard, "shardingParameter", *shard_param ? shard_param : NULL);
    return json_dumps(context, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static void add_header(GPtrArray *lines, const char *name, const char *value) {
    g_ptr_array_add(lines, g_strconcat(name, ": ", value, NULL));
}

static void add_unless_given(GPtrArray *lines, const Job *job, const char *name,
                             const char *value) {
    if (value && !own_header(job, name))
        add_header(lines, name, value);
}

static char *expand(const Effect *start, const char *text, Escape escape) {
    return placeholders_expand_stored(text, start->job, &start->run, effect_secrets(start)->values,
                                      escape);
}

static GStrv make_headers(const Effect *start) {
    const Job *job = start->job;
    const Run *run = &start->run;
    GPtrArray *lines = g_ptr_array_new();
    for (char **pair = job->spec->http->headers; pair && *pair; pair += 2) {
        g_autofree char *value = expand(start, pair[1], ESCAPE_HEADER);
        add_header(lines, pair[0], value);
    }
    char due[INSTANT_TEXT_SIZE];
    g_autofree char *id = g_strdup_printf("%" PRId64, run->id);
    bool is_sharded = job->spec->shards || g_strcmp0(job->spec->route, "broadcast") == 0;
    g_autofree char *context =
        is_sharded ? sharding_context(job, run, effect_secrets(start)->values) : NULL;
    add_unless_given(lines, job, "Content-Type", content_type(job));
    add_unless_given(lines, job, "Belfry-Run-Id", id);
    add_unless_given(lines, job, "Belfry-Due", instant_format(run->due_ms, due));
    add_unless_given(lines, job, "shardingContext", context);
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}

static int count_dot_segments(const char *url) {
    g_autofree char *path = g_strndup(url, strcspn(url, "?#"));
    g_auto(GStrv) segments = g_strsplit(path, "/", -1);
    int count = 0;
    for (char **segment = segments; *segment; segment++)
        count += g_str_equal(*segment, ".") || g_str_equal(*segment, "..");
    return count;
}

/* NULL if a value makes a segment of dots. No escape helps there: servers resolve %2E too. */
static char *make_url(const Effect *start) {
    const char *written = start->job->spec->http->url;
    g_autofree char *url = expand(start, written, ESCAPE_URL);
    if (count_dot_segments(url) > count_dot_segments(written))
        return NULL;
    /* People write spaces and other scripts into URLs, as browsers let them. */
    const char *separator = start->executor ? NULL : strstr(url, "://");
    const char *host = separator ? separator + strlen("://") : url;
    int origin_length = (int)(host - url) + (int)strcspn(host, "/?");
    g_autofree char *rest = g_uri_escape_string(
        url + origin_length,
        G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
        false);
    if (!start->executor)
        return g_strdup_printf("%.*s%s", origin_length, url, rest);
    const char *address = start->executor->name;
    return g_strdup_printf("%.*s%s", (int)strlen(address) - g_str_has_suffix(address, "/"), address,
                           rest);
}

static RunState judge(const HttpReply *reply) {
    if (reply->status >= 200 && reply->status < 300)
        return RUN_SUCCEEDED;
    return reply->outcome == HTTP_IN_DOUBT && reply->timed_out ? RUN_TIMED_OUT : RUN_FAILED;
}

static GString *make_output(const HttpReply *reply) {
    GString *output = g_string_new(NULL);
    if (reply->outcome != HTTP_ANSWERED) {
        g_string_printf(output, "%s\n", reply->error);
        return output;
    }
    g_autofree char *body =
        g_utf8_make_valid(reply->body, (gssize)MIN(reply->body_size, OUTPUT_BODY_SIZE));
    g_string_printf(output, "HTTP %d\n%s", reply->status, body);
    if (output->str[output->len - 1] != '\n')
        g_string_append_c(output, '\n');
    if (reply->body_size > OUTPUT_BODY_SIZE)
        g_string_append(output, "[the rest of the reply is left out]\n");
    return output;
}

static char *outputs_of(const HttpReply *reply, char *const *forms) {
    if (reply->outcome != HTTP_ANSWERED || reply->body_size > RESULT_BYTES_MAX)
        return NULL;
    return outputs_of_result(reply->body, forms);
}

static void report(HttpRun *run, const HttpReply *reply, const char *outputs) {
    end_call(run, reply->outcome == HTTP_ANSWERED);
    g_hash_table_steal(run->jobs->runs, &run->start.run.id);
    bool may_go_elsewhere =
        run->start.executor && reply->outcome == HTTP_NOT_SENT && !reply->denied;
    g_autofree char *message = reply->outcome == HTTP_ANSWERED
                                   ? http_reply_describe(reply)
                                   : stock_call_explain(&run->start, reply);
    g_autoptr(GString) output = may_go_elsewhere ? g_string_new(NULL) : make_output(reply);
    Event event = {
        .kind = may_go_elsewhere ? EVENT_UNREACHABLE : EVENT_RESULT,
        .run_id = run->start.run.id,
        .serial = may_go_elsewhere ? run->start.serial : 0,
        .state = judge(reply),
        .message = message,
        .outputs = outputs,
    };
    run->jobs->done(&run->start, &event, output, run->jobs->data);
}

/* The body is masked before any part of it is cut out. */
static void on_reply(const HttpReply *reply, void *data) {
    g_autoptr(HttpRun) run = data;
    char *const *forms = effect_secrets(&run->start)->forms;
    g_autofree char *outputs = outputs_of(reply, forms);
    HttpReply masked = *reply;
    g_autofree char *body = forms ? g_memdup2(reply->body, reply->body_size + 1) : NULL;
    if (body) {
        mask_bytes(forms, body, reply->body_size, 0);
        masked.body = body;
    }
    report(run, &masked, outputs);
}

static Callee *take_descriptor(HttpJobs *jobs, const Effect *start) {
    g_autofree char *host =
        start->executor ? g_strdup(start->executor->name) : http_origin_of(start->job);
    return call_share_take(jobs->share, start->run.app_id, host, loop_monotonic_ms());
}

/* The run waits in the engine, as pending: here a crash would leave it in doubt. */
static void withhold(HttpJobs *jobs, const Effect *start) {
    overflow_note(OVERFLOW_CALLS, 1);
    Event event = { .kind = EVENT_WITHHELD,
                    .run_id = start->run.id,
                    .serial = start->serial,
                    .message = CALL_SHARE_FULL };
    jobs->done(start, &event, NULL, jobs->data);
}

static void refuse(HttpJobs *jobs, const Effect *start, const char *message) {
    Event event = {
        .kind = EVENT_RESULT, .run_id = start->run.id, .state = RUN_FAILED, .message = message
    };
    jobs->done(start, &event, NULL, jobs->data);
}

void http_jobs_start(HttpJobs *jobs, const Effect *start) {
    g_autofree char *url = make_url(start);
    if (!url) {
        refuse(jobs, start, "not sent: a value would make '.' or '..' a part of the URL's path");
        return;
    }
    Callee *callee = take_descriptor(jobs, start);
    if (!callee) {
        withhold(jobs, start);
        return;
    }
    const Job *job = start->job;
    g_auto(GStrv) headers = make_headers(start);
    g_autofree char *body =
        job->spec->http->body ? expand(start, job->spec->http->body, body_escape(content_type(job)))
                              : NULL;
    HttpRequest request = {
        .method = job->spec->http->method,
        .url = url,
        .headers = (const char *const *)headers,
        .body = body,
        .timeout_ms = job->spec->timeout_ms ? job->spec->timeout_ms : LONGEST_CALL_MS,
        .connect_timeout_ms = CONNECT_TIMEOUT_MS,
        .follow_redirects = true,
    };
    HttpRun *run = g_new(HttpRun, 1);
    *run = (HttpRun){ .jobs = jobs, .start = effect_copy(start), .callee = callee };
    run->call = http_client_send(jobs->client, &request, on_reply, run);
    g_hash_table_replace(jobs->runs, &run->start.run.id, run);
}

bool http_jobs_cancel(HttpJobs *jobs, int64_t run_id) {
    return g_hash_table_remove(jobs->runs, &run_id);
}

unsigned http_jobs_count(const HttpJobs *jobs) {
    return g_hash_table_size(jobs->runs);
}

HttpJobs *http_jobs_new(Loop *loop, const Guard *guard, const char *ca_file, HttpJobDone done,
                        void *data) {
    unsigned descriptors = descriptor_shares().http_jobs;
    /* The share admits fewer calls than this, so none waits in the client. */
    HttpClientOptions options = { .guard = guard,
                                  .ca_file = ca_file,
                                  .host_connections = descriptors,
                                  .connections = descriptors };
    HttpJobs *jobs = g_new(HttpJobs, 1);
    *jobs = (HttpJobs){
        .client = http_client_new(loop, &options),
        .share = call_share_new(descriptors),
        .runs =
            g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)http_run_free),
        .done = done,
        .data = data,
    };
    return jobs;
}

void http_jobs_free(HttpJobs *jobs) {
    if (!jobs)
        return;
    g_hash_table_unref(jobs->runs);
    http_client_free(jobs->client);
    call_share_free(jobs->share);
    g_free(jobs);
}
