#include "agent/agent.h"
#include "api/api.h"
#include "cli/cli.h"
#include "server/log.h"
#include "server/outlet.h"
#include "server/serve.h"

static int print_openapi(const Settings *settings G_GNUC_UNUSED) {
    json_auto_t *document = api_openapi();
    return json_dumpf(document, stdout, JSON_INDENT(2)) != 0 || puts("") == EOF;
}

static const Program openapi_program = {
    .name = "openapi",
    .summary = "Print the REST API's OpenAPI document",
    .settings = (const Setting[]){ { 0 } },
    .main = print_openapi,
};

/* The agent's layer lies below the outlets, so it cannot open them itself as a node does. */
static int run_agent(const Settings *settings) {
    outlets_open();
    return agent_program.main(settings);
}

int main(int argc, char **argv) {
    Program agent = agent_program;
    agent.main = run_agent;
    const Program *const programs[] = { &serve_program,   &agent,           &doctor_program,
                                        &restore_program, &openapi_program, NULL };
    log_start();
    return cli_main(argc, argv, programs);
}
