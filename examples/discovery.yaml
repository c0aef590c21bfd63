# Two services that Belfry finds by itself, and calls on the ports that they already serve.
#   belfry apply examples/discovery.yaml --var zookeeper=zk1:2181,zk2:2181
apps:
  - name: shop
    title: Registered by Spring Cloud Zookeeper, as /services/shop
    discovery:
      zookeeper: {hosts: "${var.zookeeper}", service: shop}
  - name: search
    title: The pods behind a service in the node's own namespace
    discovery:
      kubernetes: {service: search}
jobs:
  - app: shop
    name: refresh-cache
    description: Each instance, every five minutes
    every: 5m
    route: broadcast
    http: {url: /cache/refresh, method: POST}
  - app: search
    name: reindex
    description: Four shards, spread over the pods that are ready
    cron: "0 0 3 * * ?"
    shards: {count: 4}
    http: {url: "/reindex?part={{shard}}&of={{shard_count}}", method: POST}
