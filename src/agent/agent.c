#include "agent/agent.h"

#include "agent/cgroup.h"
#include "agent/host.h"
#include "agent/http_sample.h"
#include "agent/run_mark.h"
#include "agent/spare_folders.h"
#include "agent/task.h"
#include "sdk/executor.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BelfryExecutor, belfry_executor_free)

enum {
    DESCRIPTORS_A_RUN = 10,
    SPARE_DESCRIPTORS = 256,
};

static const Setting agent_settings[] = {
    { "app", SETTING_TEXT, NULL, "NAME", "The app to work for" },
    { "app-token", SETTING_SECRET, NULL, "TOKEN", "The app's token" },
    { "server", SETTING_LIST, "http://127.0.0.1:8080", "URL,...", "The nodes to take work from" },
    { "ca-file", SETTING_TEXT, NULL, "FILE", "Certificates to trust in place of the system's" },
    { "name", SETTING_TEXT, NULL, "NAME", "This executor's name; by default the host's" },
    { "data", SETTING_TEXT, NULL, "DIR", "Where results wait while the node is away" },
    { "spare-data", SETTING_SWITCH, NULL, NULL, "If that is in use, work in DIR.2 and so on" },
    { "label", SETTING_LIST, NULL, "K=V", "A label that jobs can ask for" },
    { "capacity", SETTING_NUMBER, "64", "N", "Runs at a time" },
    { "cpu", SETTING_TEXT, NULL, "CORES", "Cores that runs may reserve; by default all" },
    { "memory", SETTING_SIZE, NULL, "SIZE", "Memory that runs may reserve; by default all" },
    { "cgroup", SETTING_TEXT, NULL, "DIR", "A cgroup v2 folder in which to limit runs" },
    { "grace", SETTING_DURATION, "30s", "TIME", "How long runs may go on after SIGTERM" },
    { "kill-after", SETTING_DURATION, "5s", "TIME", "From SIGTERM to SIGKILL when a run is ended" },
    { "allow-user", SETTING_LIST, NULL, "NAME", "An account that jobs may run as, or '*'" },
    { "pass-env", SETTING_LIST, NULL, "NAME", "A further variable of the agent's that runs see" },
    { "commands", SETTING_TREE, NULL, NULL, "Named commands, which jobs call as handlers" },
    { "named-only", SETTING_SWITCH, NULL, NULL, "Run only named commands; refuse pushed ones" },
    { "sample-handler", SETTING_LIST, NULL, "NAME", "Enable commandJobHandler or httpJobHandler" },
    { "allow-net", SETTING_LIST, NULL, "CIDR", "Let downloads and httpJobHandler reach it" },
    { "deny-net", SETTING_LIST, NULL, "CIDR", "Keep downloads and httpJobHandler from it" },
    { "cache-size", SETTING_SIZE, "10GB", "SIZE", "The most to keep of artifacts and images" },
    { "require-sandbox", SETTING_SWITCH, NULL, NULL, "Take only jobs with a sandbox or an image" },
    { "allow-write", SETTING_LIST, NULL, "DIR", "A folder in which sandboxes may ask to write" },
    { "hide", SETTING_LIST, NULL, "PATH", "A further file or folder that no sandbox shows" },
    { "registry-auth", SETTING_TEXT, NULL, "FILE", "Passwords for images, from `skopeo login`" },
    { "insecure-registry", SETTING_LIST, NULL, "HOST:PORT", "A registry to call without TLS" },
    { "xxl-job-listen", SETTING_TEXT, NULL, "HOST:PORT", "Work for a stock XXL-JOB centre" },
    { "xxl-job-address", SETTING_TEXT, NULL, "URL", "The address to register with that centre" },
    { 0 },
};

static BelfryExecutor *signalled_executor;

/* Only a second Ctrl-C ends the grace period: supervisors repeat SIGTERM without meaning that. */
static void on_signal(int number) {
    if (number == SIGUSR1)
        executor_finish(signalled_executor);
    else if (number == SIGINT || atomic_load(&signalled_executor->stop_requests) == 0)
        belfry_executor_stop(signalled_executor);
}

static void handle_signals(void (*handler)(int)) {
    struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

static void log_message(bool is_warning, const char *message, void *data G_GNUC_UNUSED) {
    g_log(G_LOG_DOMAIN, is_warning ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, "%s", message);
}

static void set_labels(BelfryExecutor *executor, const char *const *labels) {
    for (; *labels; labels++) {
        g_auto(GStrv) pair = g_strsplit(*labels, "=", 2);
        if (g_strv_length(pair) == 2)
            belfry_executor_set_label(executor, g_strstrip(pair[0]), g_strstrip(pair[1]));
        else
            executor_refuse(executor, "--label '%s' must be KEY=VALUE", *labels);
    }
}

static void set_resources(BelfryExecutor *executor, const Settings *settings) {
    const char *cpu = settings_text(settings, "cpu");
    char *end = NULL;
    double cores = cpu ? g_ascii_strtod(cpu, &end) : g_get_num_processors();
    if (cpu && (*end || !(cores > 0)))
        executor_refuse(executor, "--cpu '%s' must be a number of cores, such as 2 or 0.5", cpu);
    int64_t memory = settings_number(settings, "memory");
    belfry_executor_set_resources(
        executor, cores, memory > 0 ? memory : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));

    int64_t capacity = settings_number(settings, "capacity");
    if (capacity < 1 || capacity > EXECUTOR_MAX_THREADS)
        executor_refuse(executor, "--capacity must be from 1 to %d", EXECUTOR_MAX_THREADS);
    belfry_executor_set_capacity(executor, (int)capacity);
}

static void set_identity(BelfryExecutor *executor, const Settings *settings) {
    const char *app = settings_text(settings, "app");
    if (!app) {
        executor_refuse(executor, "--app is required: the name of the app to work for");
        return;
    }
    const char *name = settings_text(settings, "name");
    name = name ? name : g_get_host_name();
    belfry_executor_set_name(executor, name);
    belfry_executor_set_token(executor, settings_text(settings, "app-token"));
    set_labels(executor, settings_list(settings, "label"));

    const char *data = settings_text(settings, "data");
    g_autofree char *own = g_strdelimit(g_strdup_printf("%s@%s", app, name), "/", '_');
    g_autofree char *usual =
        g_build_filename(g_get_user_state_dir(), "belfry", "agents", own, NULL);
    belfry_executor_set_data(executor, data ? data : usual);
    executor->take_over = run_mark_end_all;
}

static void set_connection(BelfryExecutor *executor, const Settings *settings) {
    g_autofree char *servers = g_strjoinv(",", (char **)settings_list(settings, "server"));
    belfry_executor_set_server(executor, servers);
    belfry_executor_set_ca_file(executor, settings_text(settings, "ca-file"));
    belfry_executor_set_grace_ms(executor, settings_number(settings, "grace"));
    const char *listen = settings_text(settings, "xxl-job-listen");
    const char *address = settings_text(settings, "xxl-job-address");
    if (listen)
        belfry_executor_serve_xxl_job(executor, listen, address);
    else if (address)
        executor_refuse(executor, "--xxl-job-address needs --xxl-job-listen");
    if (listen && settings_switch(settings, "spare-data"))
        executor_refuse(executor, "--spare-data does not go with --xxl-job-listen");
}

static void log_warning(bool is_warning, const char *message, void *data) {
    if (is_warning)
        log_message(true, message, data);
}

static BelfryExecutor *make_courier(const void *settings) {
    BelfryExecutor *courier = belfry_executor_new(settings_text(settings, "app"));
    belfry_executor_set_logger(courier, log_warning, NULL);
    set_identity(courier, settings);
    set_connection(courier, settings);
    return courier;
}

/* Returns the NamedCommands, which must outlast the executor. */
static GPtrArray *add_named_commands(BelfryExecutor *executor, const Host *host,
                                     const json_t *commands) {
    GPtrArray *named = g_ptr_array_new_with_free_func((GDestroyNotify)named_command_free);
    if (commands && !json_is_object(commands))
        executor_refuse(executor, "commands: must map each name to a list of arguments");
    if (host->named_only && json_object_size(commands) == 0)
        executor_refuse(executor, "--named-only needs `commands` in the config file");
    const char *name;
    json_t *arguments;
    json_object_foreach((json_t *)commands, name, arguments) {
        g_autoptr(GError) error = NULL;
        NamedCommand *command = named_command_new(host, arguments, &error);
        if (!command) {
            executor_refuse(executor, "commands.%s: %s", name, error->message);
            break;
        }
        g_ptr_array_add(named, command);
        belfry_executor_add_handler(executor, name, task_perform_named, command);
    }
    return named;
}

static void add_sample_handlers(BelfryExecutor *executor, Host *host, Guard *guard,
                                const char *const *names) {
    for (; *names; names++) {
        if (g_str_equal(*names, "httpJobHandler"))
            belfry_executor_add_handler(executor, *names, http_sample_perform, guard);
        else if (!g_str_equal(*names, "commandJobHandler"))
            executor_refuse(executor,
                            "--sample-handler '%s' must be commandJobHandler or httpJobHandler",
                            *names);
        else if (host->named_only)
            executor_refuse(executor, "commandJobHandler runs any command, against --named-only");
        else
            belfry_executor_add_handler(executor, *names, task_perform_params, host);
    }
}

static int complain(const char *message, int status) {
    g_printerr("belfry agent: %s\n", message);
    return status;
}

static void make_room_for_descriptors(int capacity) {
    struct rlimit limit;
    rlim_t needed = (rlim_t)capacity * DESCRIPTORS_A_RUN + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return;
    limit.rlim_cur = MIN(needed, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
}

static int work(BelfryExecutor *executor, const Host *host) {
    /* Keeps runs of the same account from reading the token in /proc/PID/environ. */
    prctl(PR_SET_DUMPABLE, 0);
    make_room_for_descriptors(executor->capacity);
    signalled_executor = executor;
    handle_signals(on_signal);
    bool started = belfry_executor_start(executor);
    if (started && host->cgroup)
        g_message("limiting CPU and memory with cgroup v2, in %s", host->cgroup);
    else if (started)
        g_message("limiting memory with rlimit, and CPU not at all: no cgroup v2 is delegated");
    belfry_executor_wait(executor);
    handle_signals(SIG_IGN);
    return started ? 0 : complain(belfry_executor_error(executor), 1);
}

static int agent_main(const Settings *settings) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Guard) guard = guard_new(settings_list(settings, "allow-net"),
                                       settings_list(settings, "deny-net"), &error);
    if (!guard)
        return complain(error->message, 2);
    g_auto(Host) host = {
        .fetcher.guard = guard,
        .allowed_users = settings_list(settings, "allow-user"),
        .passed_variables = settings_list(settings, "pass-env"),
        .named_only = settings_switch(settings, "named-only"),
        .kill_after_ms = settings_number(settings, "kill-after"),
    };
    g_autoptr(BelfryExecutor) executor = belfry_executor_new(settings_text(settings, "app"));
    belfry_executor_set_logger(executor, log_message, NULL);
    set_identity(executor, settings);
    set_connection(executor, settings);
    set_resources(executor, settings);
    g_autoptr(GPtrArray) named G_GNUC_UNUSED =
        add_named_commands(executor, &host, settings_tree(settings, "commands"));
    add_sample_handlers(executor, &host, guard, settings_list(settings, "sample-handler"));
    if (settings_switch(settings, "require-sandbox") &&
        (g_hash_table_size(executor->handlers) > 0 || executor->listen))
        executor_refuse(executor, "--require-sandbox does not go with `commands`, --sample-handler "
                                  "or --xxl-job-listen, whose runs have no sandbox");
    if (executor->error)
        return complain(belfry_executor_error(executor), 2);

    g_autofree char *cgroup = cgroup_adopt(settings_text(settings, "cgroup"), &error);
    if (error)
        return complain(error->message, 1);
    host.cgroup = cgroup;
    executor->limits = cgroup ? "cgroup" : "rlimit";
    executor->processes = host.named_only ? NULL : task_perform;
    executor->processes_data = &host;

    bool has_spares = settings_switch(settings, "spare-data");
    g_autofree char *first = g_canonicalize_filename(executor->data, NULL);
    g_autofree char *chosen = has_spares ? spare_choose(first) : NULL;
    if (chosen)
        belfry_executor_set_data(executor, chosen);
    g_auto(GStrv) folders = spare_list(first);
    if (!host.named_only && !executor->listen &&
        !host_equip(&host, settings, (const char *const *)folders, executor, &error))
        return complain(error->message, error->code == BELFRY_ERROR_INVALID ? 2 : 1);
    g_autoptr(SpareWatch) watch G_GNUC_UNUSED =
        has_spares ? spare_watch_start(first, executor, make_courier, settings) : NULL;
    return work(executor, &host);
}

const Program agent_program = {
    .name = "agent",
    .summary = "Run an app's script and command jobs on this machine",
    .settings = agent_settings,
    .main = agent_main,
    .examples = "agent --app billing  # with BELFRY_APP_TOKEN set\n"
                "agent --app billing --server https://belfry.example.com --label site=north",
};
