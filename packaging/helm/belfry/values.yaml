# docs/kubernetes.md explains these.

image:
  repository: "" # Where you have pushed the image of packaging/docker/Dockerfile
  tag: "" # The chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # Names of Secrets

# A postgres:// or mysql:// URL, without its password. With none, one node keeps SQLite on `volume`.
store: ""
replicas: 1
volume:
  size: 10Gi
  storageClass: ""

# The settings of `belfry serve`, as in its config file
settings: {}
#  zone: Europe/Berlin
#  trusted_proxy: [10.244.0.0/16]  # Where the ingress controller's pods are
#  oidc_issuer: https://id.example.com/realms/staff
#  oidc_client_id: belfry

# Each secret variable of the nodes, and the key of your Secret that holds it. The chart stores none.
secrets: {}
#  BELFRY_ADMIN_PASSWORD: {name: belfry, key: admin-password}
#  BELFRY_ADMIN_TOKEN: {name: belfry, key: admin-token}
#  BELFRY_STORE_PASSWORD: {name: database, key: password}
#  BELFRY_STORE_KEY: {name: belfry, key: store-key}
#  BELFRY_OIDC_CLIENT_SECRET: {name: sign-in, key: client-secret}
#  BELFRY_LDAP_PASSWORD: {name: sign-in, key: ldap-password}

# Goes into the nodes' pods as it is. An agent's `pod` takes the same keys.
pod:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
  # Also: annotations, labels, env, volumes, volumeMounts, nodeSelector, tolerations, affinity,
  # priorityClassName; and securityContext, which replaces the container's.

# Agents, by the name of their app
agents: {}
#  billing:
#    token: {name: belfry, key: billing-token}
#    replicas: 2
#    image: example.com/billing-jobs:7  # One with your jobs' tools, built FROM Belfry's
#    settings: {cache_size: 5GB}        # Those of `belfry agent`
#    graceSeconds: 600                  # How long runs may go on when the pod stops; 30 by default
#    volume: {size: 10Gi}               # With it, waiting results and the cache outlast the pod
#    sandbox: true                      # Lifts the pod's limits that rule out `sandbox` and `image`
#    serviceAccountName: billing        # With it, jobs get that account's token
#    pod: {}

service:
  type: ClusterIP
  port: 8080
  annotations: {}

# How many of several nodes, or of an app's several agents, a drain may take at a time
disruptionBudget:
  enabled: true
  maxUnavailable: 1

ingress:
  host: "" # With none, there is no Ingress
  className: ""
  tlsSecret: ""
  annotations: {}

# For the Prometheus Operator
serviceMonitor:
  enabled: false
  token: {} # {name, key} of a Secret with an API token that can view all apps
  interval: 30s
  labels: {}
  tlsConfig: {} # For nodes that have tls_cert

serviceAccount:
  annotations: {}

# The namespaces whose EndpointSlices the nodes may watch, for an app's `discovery.kubernetes`
discovery:
  namespaces: []
