# Prometheus alert rules for Belfry itself. Trouble with one job is told by Belfry's own alerts.
# They assume that the scrape job is called "belfry".
groups:
  - name: belfry
    rules:
      - alert: BelfryNodeDown
        expr: up{job="belfry"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
      - alert: BelfryNodeRestarting
        # Each restart begins the other rules' waits anew, so a node that keeps dying escapes them.
        expr: resets(belfry_uptime_seconds[15m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting"
      - alert: BelfryNodeNotReady
        expr: belfry_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its store; /readyz says why"
      - alert: BelfryFallingBehind
        expr: belfry_behind_seconds > 10
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has more due than it can start"
      - alert: BelfrySlowCommits
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(belfry_commit_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} waits over a second for commits"
      - alert: BelfryShortOfDescriptors
        expr: rate(belfry_calls_withheld_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} puts off calls for want of descriptors"
      - alert: BelfryRunsMissed
        # increase() is blind to what a counter gained while it was not scraped, so the second part
        # compares it with its last known value. The third is for a restart that came to the same.
        expr: >-
          sum by (app) (
            increase(belfry_runs_total{state="missed"}[10m]) > 0
            or (belfry_runs_total{state="missed"} > 0
              unless belfry_runs_total == last_over_time(belfry_runs_total{state="missed"}[1d] offset 10m))
            or (belfry_runs_total{state="missed"} > 0 and on (job, instance) belfry_uptime_seconds < 600)
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} has missed due instants"
      - alert: BelfryRunsFailing
        expr: >-
          sum by (app) (rate(belfry_runs_total{state=~"failed|timed-out|lost"}[15m]))
          > sum by (app) (rate(belfry_runs_total{state="succeeded"}[15m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most runs of {{ $labels.app }} fail"
      - alert: BelfryExecutorsGone
        expr: >-
          max by (app) (belfry_executors{state="ready"}) == 0
          and max by (app) (max_over_time(belfry_executors{state="ready"}[1d])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} has lost all its executors"
      - alert: BelfryDiscoveryStale
        expr: max by (app) (belfry_discovery_stale) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The registry of {{ $labels.app }} cannot be asked"
      - alert: BelfryAlertsHeldUp
        expr: max by (channel) (belfry_alert_outbox) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Alerts wait for the channel {{ $labels.channel }}"
      - alert: BelfryAlertsRefused
        # In three parts, for the same reasons as BelfryRunsMissed.
        expr: >-
          increase(belfry_alert_deliveries_total{result="refused"}[1h]) > 0
          or (belfry_alert_deliveries_total{result="refused"} > 0
            unless belfry_alert_deliveries_total
            == last_over_time(belfry_alert_deliveries_total{result="refused"}[1d] offset 1h))
          or (belfry_alert_deliveries_total{result="refused"} > 0
            and on (job, instance) belfry_uptime_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: "The channel {{ $labels.channel }} refuses alerts"
