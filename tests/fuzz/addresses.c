/* The names of images, the URLs of MySQL stores and of nodes, and ranges of addresses. */
#include "fuzz.h"
#include "model/text/image_name.h"
#include "net/client/guard.h"
#include "sdk/access.h"
#include "store/driver/mysql_url.h"

/* Its parts become arguments of skopeo, and the digest a folder's name. */
static void check_image(const char *text) {
    GError *error = NULL;
    g_auto(ImageName) name = { 0 };
    if (!fuzz_verdict(image_name_parse(text, &name, &error), &error))
        return;
    g_assert_null(strpbrk(name.repository, " \t\r\n@"));
    g_assert_null(strpbrk(name.tag, " \t\r\n@:/"));
    if (name.digest)
        g_assert_cmpuint(strspn(name.digest, G_CSET_DIGITS "abcdef"), ==, 64);
}

static void check_store(const char *text) {
    GError *error = NULL;
    g_autoptr(MysqlUrl) url = mysql_url_parse(text, &error);
    if (fuzz_verdict(url, &error))
        g_assert_true(*url->database && url->port <= UINT16_MAX);
}

static void check_servers(const char *text) {
    GError *error = NULL;
    g_auto(GStrv) servers = access_parse_servers(text, &error);
    if (fuzz_verdict(servers, &error))
        g_assert_nonnull(servers[0]);
}

static void check_range(const char *text) {
    GError *error = NULL;
    Guard *guard = guard_new(NULL, (const char *const[]){ text, NULL }, &error);
    fuzz_verdict(guard, &error);
    guard_free(guard);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    check_image(text);
    check_store(text);
    check_servers(text);
    check_range(text);
    return 0;
}
