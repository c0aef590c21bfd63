#include "net/client/reply_reader.h"

static int on_body(http_parser *parser, const char *bytes, size_t size) {
    ReplyReader *reader = parser->data;
    size_t taken = MIN(size, reader->limit - reader->body->len);
    g_string_append_len(reader->body, bytes, (gssize)taken);
    if (taken < size) {
        reader->is_whole = reader->is_truncated = true;
        http_parser_pause(parser, true);
    }
    return 0;
}

static bool is_interim(const http_parser *parser) {
    return parser->status_code / 100 == 1;
}

/* These statuses have no body, whatever their headers say. Returning 1 tells the parser so. */
static int on_headers_complete(http_parser *parser) {
    return is_interim(parser) || parser->status_code == HTTP_STATUS_NO_CONTENT ||
           parser->status_code == HTTP_STATUS_NOT_MODIFIED;
}

static int on_message_complete(http_parser *parser) {
    ReplyReader *reader = parser->data;
    if (parser->upgrade)
        return -1;
    if (is_interim(parser))
        return 0;
    reader->is_whole = true;
    reader->may_reuse = !reader->is_truncated && http_should_keep_alive(parser);
    http_parser_pause(parser, true);
    return 0;
}

void reply_reader_init(ReplyReader *reader, size_t body_limit) {
    *reader = (ReplyReader){ .body = g_string_new(NULL), .limit = body_limit };
    http_parser_init(&reader->parser, HTTP_RESPONSE);
}

void reply_reader_clear(ReplyReader *reader) {
    if (reader->body)
        g_string_free(g_steal_pointer(&reader->body), true);
}

bool reply_reader_feed(ReplyReader *reader, const char *bytes, size_t size) {
    static const http_parser_settings settings = { .on_headers_complete = on_headers_complete,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_message_complete };
    reader->parser.data = reader;
    reader->has_begun |= size > 0;
    size_t used = http_parser_execute(&reader->parser, &settings, bytes, size);
    /* Bytes beyond this reply would be taken for the reply to the next request. */
    if (used < size || size == 0)
        reader->may_reuse = false;
    if (reader->is_whole)
        return true;
    if (size == 0)
        reader->error = reader->has_begun ? "the connection closed part way through the reply"
                                          : "the connection closed with no reply";
    else if (HTTP_PARSER_ERRNO(&reader->parser) == HPE_HEADER_OVERFLOW)
        reader->error = "the reply's headers are too large";
    else if (HTTP_PARSER_ERRNO(&reader->parser) != HPE_OK)
        reader->error = "the reply is not valid HTTP";
    return reader->error != NULL;
}

HttpReply reply_reader_reply(const ReplyReader *reader) {
    if (!reader->is_whole)
        return (HttpReply){
            .outcome = HTTP_IN_DOUBT, .error = reader->error, .body = "", .headers = ""
        };
    return (HttpReply){ .outcome = HTTP_ANSWERED,
                        .status = (int)reader->parser.status_code,
                        .body = reader->body->str,
                        .body_size = reader->body->len,
                        .truncated = reader->is_truncated,
                        .headers = "" };
}
