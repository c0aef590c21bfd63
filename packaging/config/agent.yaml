# The settings of every belfry-agent@APP.service. `man belfry-agent` lists them all; write - as _.
# Jobs can read this file. An app's token, and any setting for that app alone, goes in
# /etc/belfry/agent-APP.env with mode 600, as BELFRY_APP_TOKEN=...

server: [http://127.0.0.1:8080]

# label: [site=north]
# capacity: 64
# cache_size: 10GB
