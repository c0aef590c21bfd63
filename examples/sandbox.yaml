# A script that looks around its sandbox. The node's machine needs bubblewrap.
# Try `belfry job trigger local/confined --wait`.
jobs:
  - app: local
    name: confined
    sandbox: {network: false}
    script:
      source: |
        echo processes: /proc/[0-9]*
        echo "routes: $(tail -n +2 /proc/net/route | wc -l)"
        touch /tmp/notes && echo "/tmp is writable"
        touch /etc/notes 2>/dev/null || echo "/etc is read-only"
