#include "store/definitions/job_texts.h"

#include "model/fields/field.h"
#include "store/format.h"

/* Puts each text on a line of its own, in folded case, for LIKE to match. */
static char *folded_lines(const char *const *texts, size_t count, GStrv more) {
    g_autoptr(GString) lines = g_string_new("\n");
    for (size_t i = 0; i < count; i++)
        if (texts[i])
            g_string_append_c(g_string_append(lines, texts[i]), '\n');
    for (; more && *more; more++)
        g_string_append_c(g_string_append(lines, *more), '\n');
    return g_utf8_casefold(lines->str, (gssize)lines->len);
}

JobTexts *job_texts_new(Job *job) {
    g_autofree char *name = g_strconcat(job->app, "/", job->name, NULL), *path = NULL;
    const char *const words[] = { name, job->spec->handler, job->description, job->spec->owner };
    json_auto_t *json = job_to_json(job, VIEW_STORED);
    json_object_del(json, "id");
    json_object_del(json, "app_id");
    json_object_del(json, "partition");
    bool is_plain = !job->unreadable && shape_format(&job_shape, json, &path) <= STORE_FIRST_FORMAT;
    JobTexts *texts = g_new(JobTexts, 1);
    *texts = (JobTexts){
        .job = job_ref(job),
        .unplaced_spec = json_dumps(json, JSON_COMPACT),
        .tags = job->spec->tags ? folded_lines(NULL, 0, job->spec->tags) : NULL,
        .words = folded_lines(words, G_N_ELEMENTS(words), job->spec->tags),
        .to_admit = is_plain ? NULL : json_incref(json),
    };
    return texts;
}

void job_texts_free(JobTexts *texts) {
    job_unref(texts->job);
    g_free(texts->unplaced_spec);
    g_free(texts->tags);
    g_free(texts->words);
    json_decref(texts->to_admit);
    g_free(texts);
}

char *job_texts_spec(const JobTexts *texts) {
    const Job *job = texts->job;
    return g_strdup_printf("{\"id\":%d,\"app_id\":%d,\"partition\":%d,%s", job->id, job->app_id,
                           job->partition, texts->unplaced_spec + 1);
}

GHashTable *prepared_jobs_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)job_texts_free);
}

void prepared_jobs_add(GHashTable *prepared, Job *job) {
    g_hash_table_insert(prepared, job, job_texts_new(job));
}
