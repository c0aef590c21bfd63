/* reply_reader.h: reads one HTTP reply from the bytes of a connection, with http-parser. No I/O. */
#pragma once
#include "net/client/client.h"

#include <http_parser.h>

typedef struct {
    http_parser parser;
    GString *body;
    size_t limit;
    bool has_begun, is_whole, is_truncated;
    bool may_reuse;    /* Of a whole reply: its connection can carry another request. */
    const char *error; /* Static. Why no reply will come. */
} ReplyReader;

void reply_reader_init(ReplyReader *reader, size_t body_limit);
void reply_reader_clear(ReplyReader *reader); /* Accepts one that is all zeroes. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplyReader, reply_reader_clear)

/* A size of 0 means that the peer has closed. Returns true once no more bytes are wanted. */
bool reply_reader_feed(ReplyReader *reader, const char *bytes, size_t size);

/* After that: HTTP_ANSWERED or HTTP_IN_DOUBT, with no headers. It borrows the reader's body. */
HttpReply reply_reader_reply(const ReplyReader *reader);
