# A consumer whose two shards are kept running. Try `belfry job kill local/consume`, and
# `belfry job pause local/consume`.
jobs:
  - app: local
    name: consume
    resident: true
    shards: {count: 2, params: [orders, refunds], strategy: sticky}
    script:
      source: |
        trap 'echo "stopping"; exit' TERM
        while true; do
          echo "reading $BELFRY_RUN_SHARD_PARAM"
          sleep 30 & wait
        done
