#include "model/app/app.h"
#include "written.h"

static App *app_with(const char *discovery, GError **error) {
    g_autofree char *text = g_strdup_printf("{name: a, discovery: {%s}}", discovery);
    json_auto_t *json = yaml(text);
    bool changed;
    return app_revise(NULL, json, &(ReviseContext){ 0 }, &changed, error);
}

static void zookeeper_has_a_root_and_hides_its_digest(void **state) {
    g_autoptr(App) app =
        app_with("zookeeper: {hosts: 'a:2181, b,[::1]:2', service: s, digest: 'u:p'}", NULL);
    assert_int_equal(app->discovery.kind, DISCOVERY_ZOOKEEPER);
    json_auto_t *shown = app_to_json(app, VIEW_DEFAULTS);
    assert_json(json_incref(json_object_get(shown, "discovery")),
                "{zookeeper: {hosts: 'a:2181, b,[::1]:2', service: s, root: /services, "
                "digest: '********'}}");
}

static void a_slip_is_refused_by_its_field(void **state) {
    static const char *const cases[][2] = {
        { "zookeeper: {hosts: 'zk://a', service: s}", "zookeeper.hosts: " },
        { "zookeeper: {hosts: 'a:2181/root', service: s}", "zookeeper.hosts: " },
        { "zookeeper: {hosts: 'a:70000', service: s}", "zookeeper.hosts: " },
        { "zookeeper: {hosts: 'a,', service: s}", "zookeeper.hosts: " },
        { "zookeeper: {hosts: a, service: s/t}", "zookeeper.service: " },
        { "zookeeper: {hosts: a, service: s, root: services}", "zookeeper.root: " },
        { "zookeeper: {hosts: a, service: s, root: /services/}", "zookeeper.root: " },
        { "zookeeper: {hosts: a, service: s, digest: password}", "zookeeper.digest: " },
        { "kubernetes: {service: shop.prod}", "kubernetes.service: " },
        { "kubernetes: {service: s, token: t}", "kubernetes.token: needs url" },
        { "kubernetes: {service: s, url: 'https://k', ca: ca.crt}", "kubernetes.ca: must be PEM" },
        { "kubernetes: {service: s, port: 1, port_name: web}", "kubernetes.port_name: " },
        { "kubernetes: {service: s}, zookeeper: {hosts: a, service: s}",
          "takes zookeeper or kubernetes, not both" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(app_with(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zookeeper_has_a_root_and_hides_its_digest),
        cmocka_unit_test(a_slip_is_refused_by_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
