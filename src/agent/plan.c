#include "agent/plan.h"

#include "agent/environment.h"
#include "agent/files/artifact.h"
#include "agent/keeper.h"
#include "sdk/run.h"
#include "json/json_text.h"

#include <unistd.h>

static const char *text_if_any(const json_t *object, const char *key) {
    const char *text = json_text_at(object, key);
    return text && *text ? text : NULL;
}

static bool is_installed(const Plan *plan, const char *program) {
    g_autofree char *path = plan->image ? NULL : g_find_program_in_path(program);
    return plan->image ? image_has_program(plan->image, program) : path != NULL;
}

static const char *choose_interpreter(const Plan *plan, const Language *language) {
    const char *first = language->interpreters[0], *second = language->interpreters[1];
    if (!second && plan->image)
        second = language->stand_in;
    return second && !is_installed(plan, first) && is_installed(plan, second) ? second : first;
}

static void add_words(GStrvBuilder *arguments, const json_t *words) {
    size_t i;
    json_t *word;
    json_array_foreach(words, i, word)
        if (json_is_string(word))
            g_strv_builder_add(arguments, json_string_value(word));
}

/* `folder` is the run's, as it sees it. */
static GStrv list_arguments(const Plan *plan, const Invocation *invocation, const char *folder) {
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    if (invocation->language) {
        g_autofree char *script = g_build_filename(folder, invocation->language->file, NULL);
        g_strv_builder_add_many(arguments, choose_interpreter(plan, invocation->language), script,
                                NULL);
    } else if (plan->image) {
        add_words(arguments, json_object_get(plan->image->config, "Entrypoint"));
        if (!*invocation->arguments)
            add_words(arguments, json_object_get(plan->image->config, "Cmd"));
    }
    g_strv_builder_addv(arguments, (const char **)invocation->arguments);
    return g_strv_builder_end(arguments);
}

static char *working_dir_of(const Image *image) {
    const char *dir = image ? text_if_any(image->config, "WorkingDir") : NULL;
    return dir ? g_canonicalize_filename(dir, "/") : NULL;
}

static bool check_artifact_dir(const json_t *task, const char *folder, GError **error) {
    const char *dir = text_if_any(task, "dir");
    if (!dir || g_path_is_absolute(dir) || !json_object_get(task, "artifact"))
        return true;
    g_autofree char *copy = g_canonicalize_filename(RUN_FOLDER_WORK, folder);
    g_autofree char *reached = g_canonicalize_filename(dir, copy);
    return tree_contains(copy, reached) ||
           error_set(error, BELFRY_ERROR_INVALID, "dir: '%s' leads out of the artifact", dir);
}

static char *choose_dir(const Plan *plan, const json_t *task, const char *folder,
                        bool is_sandboxed) {
    const char *dir = text_if_any(task, "dir");
    if (json_object_get(task, "artifact")) {
        g_autofree char *copy = g_build_filename(folder, RUN_FOLDER_WORK, NULL);
        return g_canonicalize_filename(dir ? dir : ".", copy);
    }
    if (is_sandboxed) {
        g_autofree char *usual = working_dir_of(plan->image);
        return g_canonicalize_filename(dir ? dir : ".", usual ? usual : "/tmp");
    }
    if (dir || !plan->account)
        return g_strdup(dir);
    return g_strdup(g_file_test(plan->account->home, G_FILE_TEST_IS_DIR) ? plan->account->home
                                                                         : "/");
}

/* Interpreters look for modules beside the script, so it too needs the private folder. */
static bool fill_folder(const RunFolder *folder, BelfryRun *run, const Host *host,
                        const Invocation *invocation, GError **error) {
    const char *body = belfry_run_body(run);
    const json_t *artifact = json_object_get(run->offer.task, "artifact");
    return (!invocation->language ||
            run_folder_write(folder, invocation->language->file, invocation->source, error)) &&
           (!*body || run_folder_write(folder, RUN_FOLDER_BODY, body, error)) &&
           run_folder_write(folder, RUN_FOLDER_OUTPUTS, "", error) &&
           (!artifact || artifact_copy(&host->fetcher, artifact, run, folder->fd, RUN_FOLDER_WORK,
                                       folder->owner, error)) &&
           run_folder_hand_over(folder, error);
}

static bool confine(Plan *plan, const BelfryRun *run, const Host *host, GError **error) {
    const Account *account = plan->account;
    Visitor visitor =
        account ? (Visitor){ account->uid, account->groups, account->group_count } : (Visitor){ 0 };
    g_autofree char *image_dir = working_dir_of(plan->image);
    SandboxOrder order = {
        .wishes = json_object_get(run->offer.task, "sandbox"),
        .arguments = plan->arguments,
        .environment = plan->environment,
        .dir = plan->dir,
        .run_folder = plan->folder->path,
        .image_root = plan->image ? plan->image->root : NULL,
        .image_dir = image_dir && tree_contains(image_dir, plan->dir) ? image_dir : NULL,
        .visitor = account && account->uid != geteuid() ? &visitor : NULL,
        .memory = run->memory,
        .first_fd = KEEPER_FIRST_PASSED_FD,
    };
    plan->sandbox = sandbox_call_new(&host->sandbox, &order, error);
    return plan->sandbox != NULL;
}

/* A node offers no such run, but one of the first release may, and so may a later mistake. */
static bool check_confinement(const Host *host, bool is_sandboxed, GError **error) {
    if (is_sandboxed && !host->sandbox.program)
        return error_set(error, BELFRY_ERROR_FAILED, "this agent cannot make a sandbox");
    return is_sandboxed || !host->sandbox.is_required ||
           error_set(error, BELFRY_ERROR_FORBIDDEN,
                     "this agent takes only jobs with `sandbox` or `image`");
}

bool plan_make(Plan *plan, BelfryRun *run, const Host *host, const Invocation *invocation,
               GError **error) {
    const json_t *task = run->offer.task;
    const char *user = text_if_any(task, "user"), *image = text_if_any(task, "image");
    bool is_sandboxed = image || json_object_get(task, "sandbox");
    if (!check_confinement(host, is_sandboxed, error))
        return false;
    plan->account = user ? account_find(host, user, error) : NULL;
    if (user && !plan->account)
        return false;
    plan->image = image ? image_acquire(&host->fetcher, image, run, error) : NULL;
    if (image && !plan->image)
        return false;
    plan->folder = run_folder_new(plan->account, error);
    if (!plan->folder)
        return false;
    plan->mark = run_mark_begin(run->executor->data, plan->folder->path);

    const char *folder = is_sandboxed ? SANDBOX_RUN_FOLDER : plan->folder->path;
    plan->arguments = list_arguments(plan, invocation, folder);
    if (!*plan->arguments)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "image %s: it names no program, so the job needs a `command` or `script`",
                         image);
    plan->dir = choose_dir(plan, task, folder, is_sandboxed);
    plan->environment = environment_new(
        run, host, &(Surroundings){ plan->account, plan->image, folder, is_sandboxed });
    return check_artifact_dir(task, folder, error) &&
           fill_folder(plan->folder, run, host, invocation, error) &&
           (!is_sandboxed || confine(plan, run, host, error));
}

void plan_clear(Plan *plan) {
    g_clear_pointer(&plan->sandbox, sandbox_call_free);
    g_clear_pointer(&plan->folder, run_folder_free);
    run_mark_clear(&plan->mark);
    g_clear_pointer(&plan->image, image_free);
    g_clear_pointer(&plan->account, account_free);
    g_strfreev(plan->arguments);
    g_strfreev(plan->environment);
    g_free(plan->dir);
}
