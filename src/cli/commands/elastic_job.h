/* elastic_job.h: the commands for moving from Elastic-Job. Each takes a namespace's URL. */
#pragma once
#include "cli/common/command.h"
#include "import/elastic/namespace.h"

/* Checks the argument and --app, and reads the namespace with BELFRY_ZOOKEEPER_DIGEST. */
ElasticNamespace *namespace_of_argument(Cli *cli, GError **error);

bool cut_over_run(Cli *cli, GError **error);
