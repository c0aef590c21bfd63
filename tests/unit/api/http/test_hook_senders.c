/* Signatures that the senders' own documents and libraries give. */
#include <sodium.h>

#include "api/http/hook_senders.h"
#include "check.h"

#define HEADERS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SIGNED_AT_MS INT64_C(1614265330000)

static const char *header_in(const void *request, const char *name) {
    for (const char *const *pair = request; *pair; pair += 2)
        if (g_str_equal(pair[0], name))
            return pair[1];
    return NULL;
}

static bool is_genuine(HookVerify verify, const char *secret, const char *body,
                       const char *const *headers) {
    return delivery_is_genuine(&(Delivery){ header_in, headers, body, strlen(body), SIGNED_AT_MS },
                               &(Hook){ .secret = (char *)secret, .verify = verify });
}

static bool is_standard(const char *secret, const char *signatures) {
    return is_genuine(HOOK_STANDARD, secret, "{\"test\": 2432232314}",
                      HEADERS("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek", "webhook-timestamp",
                              "1614265330", "webhook-signature", signatures));
}

static void githubs_example_is_genuine(void **state) {
    const char *const *headers =
        HEADERS("X-Hub-Signature-256",
                "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
    assert_true(is_genuine(HOOK_GITHUB, "It's a Secret to Everybody", "Hello, World!", headers));
    assert_false(is_genuine(HOOK_GITHUB, "It's a Secret to Everybody", "Hello, World", headers));
}

static void the_standard_example_is_genuine_and_no_part_of_it(void **state) {
    const char *secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    const char *signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
    assert_true(is_standard(secret, signature));
    assert_true(is_standard(secret + strlen("whsec_"), signature));
    for (size_t length = 0; length < strlen(signature) - 1; length++) {
        g_autofree char *part = g_strndup(signature, length);
        assert_false(is_standard(secret, part));
    }
}

static void a_public_key_verifies_only_its_own_scheme(void **state) {
    const char *content = "msg_p5jXN8AQM9LWM0D4loKWxJek.1614265330.{\"test\": 2432232314}";
    unsigned char public[crypto_sign_PUBLICKEYBYTES], private[crypto_sign_SECRETKEYBYTES];
    unsigned char signature[crypto_sign_BYTES], mac[crypto_auth_hmacsha256_BYTES];
    crypto_sign_seed_keypair(public, private, (unsigned char[crypto_sign_SEEDBYTES]){ 1 });
    crypto_sign_detached(signature, NULL, (const unsigned char *)content, strlen(content), private);
    crypto_auth_hmacsha256(mac, (const unsigned char *)content, strlen(content), public);
    g_autofree char *key_text = g_base64_encode(public, sizeof public);
    g_autofree char *signature_text = g_base64_encode(signature, sizeof signature);
    g_autofree char *mac_text = g_base64_encode(mac, sizeof mac);
    g_autofree char *secret = g_strconcat("whpk_", key_text, NULL);
    g_autofree char *genuine = g_strconcat("v1a,", signature_text, NULL);
    g_autofree char *forged = g_strconcat("v1,", mac_text, " v1a,", mac_text, NULL);
    assert_true(is_standard(secret, genuine));
    assert_false(is_standard(secret, forged));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(githubs_example_is_genuine),
        cmocka_unit_test(the_standard_example_is_genuine_and_no_part_of_it),
        cmocka_unit_test(a_public_key_verifies_only_its_own_scheme),
    };
    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
