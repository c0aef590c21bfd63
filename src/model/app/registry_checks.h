/* registry_checks.h: checks of the settings that name a service in ZooKeeper or Kubernetes. */
#pragma once
#include "model/app/app.h"

/* HOST[:PORT], parted by commas. */
bool zookeeper_hosts_check(const char *hosts, GError **error);
bool zookeeper_path_check(const char *path, GError **error);
bool zookeeper_name_check(const char *name, GError **error); /* One part of a path. */
/* USER:PASSWORD. The error does not quote it. */
bool zookeeper_digest_check(const char *digest, GError **error);

bool kubernetes_name_check(const char *name, GError **error);
bool certificates_check(const char *pem, GError **error);
/* The rules that span fields. */
bool kubernetes_spec_check(const DiscoverySpec *spec, GError **error);
