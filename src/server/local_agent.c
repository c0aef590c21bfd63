#include "server/local_agent.h"

#include <errno.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/app/app.h"

enum {
    RESTART_MS = 1000,
    PORT_CONNECTIONS = 64,
};

struct LocalAgent {
    GStrv argv, environment;
    GPid pid;         /* 0 while there is none. */
    HttpServer *port; /* May be NULL. */
    LoopTimer *restart;
    LoopFunc ended;
    void *data;
};

static GStrv hide(GStrv environment, const char *setting) {
    g_autofree char *upper = g_strdelimit(g_ascii_strup(setting, -1), "-", '_');
    g_autofree char *name = g_strconcat("BELFRY_", upper, NULL);
    g_autofree char *file = g_strconcat(name, "_FILE", NULL);
    return g_environ_unsetenv(g_environ_unsetenv(environment, name), file);
}

static GStrv environment_for(const LocalAgentSpec *spec) {
    GStrv environment = hide(hide(hide(g_get_environ(), "config"), "token"), "app-token");
    for (const Setting *setting = spec->hidden; setting->name; setting++)
        if (!g_str_equal(setting->name, "ca-file"))
            environment = hide(environment, setting->name);
    return g_environ_setenv(environment, "BELFRY_APP_TOKEN", spec->token, true);
}

static void add_each(GStrvBuilder *arguments, const char *flag, const char *const *values) {
    for (; values && *values; values++)
        g_strv_builder_add_many(arguments, flag, *values, NULL);
}

static GStrv arguments_for(const LocalAgentSpec *spec, const char *self, const char *server) {
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_autofree char *node_data = g_path_get_dirname(spec->data_dir);
    g_strv_builder_add_many(arguments, self, "agent", "--app", APP_LOCAL, "--server", server,
                            "--data", spec->data_dir, "--spare-data", "--hide", node_data, NULL);
    add_each(arguments, "--allow-net", settings_list(spec->settings, "allow-net"));
    add_each(arguments, "--deny-net", settings_list(spec->settings, "deny-net"));
    g_auto(GStrv) files = settings_files(spec->settings);
    add_each(arguments, "--hide", (const char *const *)files);
    const char *key = settings_text(spec->settings, "tls-key");
    if (key)
        g_strv_builder_add_many(arguments, "--hide", key, NULL);
    /* The flags would override the variable. */
    g_auto(GStrv) further =
        g_strsplit(g_getenv("BELFRY_HIDE") ? g_getenv("BELFRY_HIDE") : "", ",", 0);
    add_each(arguments, "--hide", (const char *const *)further);
    return g_strv_builder_end(arguments);
}

/* Ctrl-C must reach the node alone, which stays up for the agent's last results. If the node is
 * killed, the agent finishes its runs, beside the agent of the node's next start. */
static void prepare_child(void *data G_GNUC_UNUSED) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
}

static bool spawn(LocalAgent *agent, GError **error) {
    return g_spawn_async(NULL, agent->argv, agent->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                         prepare_child, NULL, &agent->pid, error);
}

static void restart(void *data) {
    LocalAgent *agent = data;
    g_autoptr(GError) error = NULL;
    if (spawn(agent, &error))
        return;
    g_warning("the agent cannot be started: %s", error->message);
    loop_timer_start(agent->restart, RESTART_MS);
}

static void on_child(void *data) {
    LocalAgent *agent = data;
    if (!agent->pid || waitpid(agent->pid, NULL, WNOHANG) != agent->pid)
        return;
    agent->pid = 0;
    if (agent->ended) {
        agent->ended(agent->data);
    } else {
        g_warning("the agent has ended, and will be started again");
        loop_timer_start(agent->restart, RESTART_MS);
    }
}

static HttpServer *listen_on(Loop *loop, const LocalAgentSpec *spec, const char *port,
                             GError **error) {
    g_autofree char *address = g_strconcat("127.0.0.1:", port, NULL);
    return http_server_new(
        loop, &(HttpServerOptions){ .listen = address, .connections = PORT_CONNECTIONS },
        spec->handler, spec->data, error);
}

/* The port is kept from start to start, since the agent of a killed node goes on calling it. */
static HttpServer *open_port(Loop *loop, const LocalAgentSpec *spec, GError **error) {
    g_autofree char *file = g_strconcat(spec->data_dir, "-port", NULL);
    g_autofree char *kept = NULL;
    g_autoptr(GError) trouble = NULL;
    if (g_file_get_contents(file, &kept, NULL, NULL)) {
        HttpServer *same = listen_on(loop, spec, g_strstrip(kept), &trouble);
        if (same)
            return same;
        g_warning("the agent gets another port, which an earlier agent cannot reach: %s",
                  trouble->message);
        g_clear_error(&trouble);
    }
    HttpServer *port = listen_on(loop, spec, "0", error);
    if (!port)
        return NULL;
    g_autofree char *number = g_strdup_printf("%d\n", http_server_port(port));
    if (!g_file_set_contents_full(file, number, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &trouble))
        g_warning("the agent's port cannot be kept: %s", trouble->message);
    return port;
}

LocalAgent *local_agent_start(Loop *loop, const LocalAgentSpec *spec, GError **error) {
    /* The archive starts the program through a loader of its own, and gives its launcher as
     * argv[0]. */
    g_autofree char *self = getauxval(AT_BASE) ? g_file_read_link("/proc/self/exe", error)
                                               : g_strdup(program_invocation_name);
    if (!self)
        return NULL;
    g_autoptr(HttpServer) port = NULL;
    if (!spec->server && !(port = open_port(loop, spec, error)))
        return NULL;
    g_autofree char *server = port ? g_strdup_printf("http://127.0.0.1:%d", http_server_port(port))
                                   : g_strdup(spec->server);
    LocalAgent *agent = g_new(LocalAgent, 1);
    *agent = (LocalAgent){
        .argv = arguments_for(spec, self, server),
        .environment = environment_for(spec),
        .port = g_steal_pointer(&port),
        .restart = loop_timer_new(loop, restart, agent),
    };
    loop_on_signal(loop, SIGCHLD, on_child, agent);
    loop_timer_start(agent->restart, 0);
    return agent;
}

void local_agent_stop(LocalAgent *agent, LoopFunc ended, void *data) {
    agent->ended = ended;
    agent->data = data;
    loop_timer_stop(agent->restart);
    if (agent->pid)
        kill(agent->pid, SIGTERM);
    else
        ended(data);
}

void local_agent_free(LocalAgent *agent) {
    if (!agent)
        return;
    http_server_free(agent->port);
    loop_timer_free(agent->restart);
    g_strfreev(agent->argv);
    g_strfreev(agent->environment);
    g_free(agent);
}
