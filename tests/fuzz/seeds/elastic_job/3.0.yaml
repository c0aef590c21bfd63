cron: 0 0 2 ? * MON-FRI
jobListenerTypes: [audit]
jobParameter: day=1
jobShardingStrategyType: ODEVITY
props:
  http.uri: http://shop/sweep
  http.method: POST
  http.data: a=1
  api.token: t
shardingItemParameters: 0=north,1=south
shardingTotalCount: 2
timeZone: GMT+8
