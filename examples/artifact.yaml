# A job that ships its own files. Pack and serve them, and start an agent that may call loopback:
#
#   mkdir site && echo 'echo "report for $1"' > report.sh && tar czf site/report.tgz report.sh
#   python3 -m http.server --bind 127.0.0.1 --directory site 8000 &
#   belfry apply examples/artifact.yaml --var url=http://127.0.0.1:8000/report.tgz \
#       --var sha256="$(sha256sum site/report.tgz | cut -c-64)"
#   BELFRY_APP_TOKEN=$(belfry app show-token reports) belfry agent --app reports --allow-net 127.0.0.1 &
#   belfry job trigger reports/daily --wait
apps:
  - name: reports
jobs:
  - app: reports
    name: daily
    artifact: {url: "${var.url}", sha256: "${var.sha256}"}
    command: [sh, report.sh, north]
