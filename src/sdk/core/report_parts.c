#include "sdk/core/report_parts.h"

#include "protocol/link.h"

#include <string.h>

enum {
    LEAST_CHUNK = 256,  /* Bytes of output that are not worth dividing. */
    LEAST_MESSAGE = 64, /* Bytes of a message that are not worth shortening. */
};

#define CUT_MARK " [cut]"

size_t text_fitting_size(const char *text, size_t limit) {
    size_t size = strlen(text);
    return size <= limit ? size : (size_t)(g_utf8_prev_char(text + limit + 1) - text);
}

static bool decode_first(GQueue *parts, LinkReport *report) {
    const char *text = g_queue_peek_head(parts);
    return link_report_decode(text, strlen(text), report, NULL);
}

/* Either report may be NULL. They may borrow from the part that they replace. */
static void replace_first(GQueue *parts, const LinkReport *first, const LinkReport *second) {
    g_autofree char *replaced G_GNUC_UNUSED = g_queue_pop_head(parts);
    if (second)
        g_queue_push_head(parts, link_report_encode(second));
    if (first)
        g_queue_push_head(parts, link_report_encode(first));
}

/* Moves up to *wanted items from the count at `rest`, and returns how many. */
static size_t take(size_t *rest, size_t *wanted) {
    size_t count = MIN(*rest, *wanted);
    *rest -= count;
    *wanted -= count;
    return count;
}

static void split_items(GQueue *parts, const LinkReport *report, size_t wanted) {
    LinkReport first = *report, second = *report;
    first.output_count = take(&second.output_count, &wanted);
    first.progress_count = take(&second.progress_count, &wanted);
    first.result_count = take(&second.result_count, &wanted);
    second.output = second.output_count ? report->output + first.output_count : NULL;
    second.progress = second.progress_count ? report->progress + first.progress_count : NULL;
    second.results = second.result_count ? report->results + first.result_count : NULL;
    replace_first(parts, &first, &second);
}

static void split_chunk(GQueue *parts, const LinkSender *sender, const LinkChunk *chunk) {
    size_t size = text_fitting_size(chunk->text, strlen(chunk->text) / 2);
    g_autofree char *front = g_strndup(chunk->text, size);
    LinkChunk first = { chunk->id, chunk->offset, front };
    LinkChunk second = { chunk->id, chunk->offset + (int64_t)size, chunk->text + size };
    replace_first(parts, &(LinkReport){ *sender, .output = &first, .output_count = 1 },
                  &(LinkReport){ *sender, .output = &second, .output_count = 1 });
}

bool report_parts_split(GQueue *parts) {
    g_auto(LinkReport) report = { 0 };
    if (!decode_first(parts, &report))
        return false;
    size_t count = report.output_count + report.progress_count + report.result_count;
    if (count > 1)
        split_items(parts, &report, count / 2);
    else if (report.output_count == 1 && strlen(report.output->text) > LEAST_CHUNK)
        split_chunk(parts, &report.sender, report.output);
    else
        return false;
    return true;
}

bool report_parts_give_up_text(GQueue *parts) {
    g_auto(LinkReport) report = { 0 };
    if (!decode_first(parts, &report) || report.result_count == 0) {
        replace_first(parts, NULL, NULL);
        return true;
    }
    const char *message = report.results->message;
    size_t size = strlen(message);
    if (size == 0 && !report.results->outputs)
        return false;
    if (size == 0)
        report.results->outputs = NULL;
    g_autofree char *front = g_strndup(message, text_fitting_size(message, size / 2));
    g_autofree char *shorter = size > LEAST_MESSAGE ? g_strconcat(front, CUT_MARK, NULL) : NULL;
    report.results->message = shorter;
    replace_first(parts, &report, NULL);
    return true;
}

char *report_only_results(const char *text) {
    g_auto(LinkReport) report = { 0 };
    if (!link_report_decode(text, strlen(text), &report, NULL) || report.result_count == 0)
        return NULL;
    return link_report_encode(&(LinkReport){ report.sender, .results = report.results,
                                             .result_count = report.result_count });
}
