/* The table of what a linked executor may announce, and of the jobs that need it. */
#include "model/executor/executor.h"

static bool continues(const JobSpec *spec) {
    return spec->when_cut_off == CUT_OFF_CONTINUE;
}

static bool has_inputs(const JobSpec *spec) {
    return spec->inputs;
}

static bool has_hook(const JobSpec *spec) {
    return spec->hook;
}

static bool has_artifact(const JobSpec *spec) {
    return spec->artifact;
}

static bool has_image(const JobSpec *spec) {
    return spec->image;
}

static bool is_sandboxed(const JobSpec *spec) {
    return spec->sandbox || spec->image;
}

typedef struct {
    const char *word;
    size_t offset;
    bool (*is_needed)(const JobSpec *spec);
    const char *lack;
    bool spares_stock; /* A stock executor can do without it, or gets the same by `params`. */
} Ability;

#define AT(member) offsetof(Executor, member)

static const Ability abilities[] = {
    { "scripts", .offset = AT(runs_scripts) },
    { "commands", .offset = AT(runs_commands) },
    { "when-cut-off", AT(heeds_cut_off), continues,
      "is too old for when_cut_off: continue, and needs an upgrade", .spares_stock = true },
    { "inputs", AT(takes_inputs), has_inputs, "is too old for inputs, and needs an upgrade",
      .spares_stock = true },
    { "body", AT(takes_body), has_hook, "is too old for a hook's body, and needs an upgrade",
      .spares_stock = true },
    { "outputs", .offset = AT(gives_outputs) },
    { "artifact", AT(fetches_artifacts), has_artifact, .lack = "cannot fetch artifacts" },
    { "sandbox", AT(makes_sandboxes), is_sandboxed, .lack = "cannot make a sandbox" },
    { "image", AT(runs_images), has_image, .lack = "cannot run images" },
    { "sandbox-only", .offset = AT(requires_sandbox) },
};
#define ABILITY(executor, i) G_STRUCT_MEMBER(bool, executor, abilities[i].offset)

char *executor_write_abilities(const Executor *executor) {
    GString *words = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
        if (ABILITY(executor, i))
            g_string_append_printf(words, "%s%s", words->len ? " " : "", abilities[i].word);
    return g_string_free(words, false);
}

void executor_read_abilities(Executor *executor, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
        ABILITY(executor, i) = g_strv_contains((const char *const *)list, abilities[i].word);
}

void executor_add_ability(Executor *executor, const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
        if (g_str_equal(word, abilities[i].word))
            ABILITY(executor, i) = true;
}

bool executor_has_same_abilities(const Executor *a, const Executor *b) {
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
        if (ABILITY(a, i) != ABILITY(b, i))
            return false;
    return true;
}

const char *executor_lack(const Executor *executor, const Job *job) {
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++) {
        const Ability *ability = &abilities[i];
        if (ability->spares_stock && executor->kind == EXECUTOR_STOCK)
            continue;
        if (!ABILITY(executor, i) && ability->is_needed && ability->is_needed(job->spec))
            return ability->lack;
    }
    return executor->requires_sandbox && !is_sandboxed(job->spec)
               ? "takes only jobs with a sandbox or an image"
               : NULL;
}
