# A job that uses a named secret. On a node with --agent:
#
#   echo correct-horse-battery | belfry secret set local/DB_PASSWORD
#   belfry apply examples/secrets.yaml
#   belfry job trigger local/connect --wait
jobs:
  - app: local
    name: connect
    description: Gets the password, and prints it by accident
    env:
      DB_PASSWORD: "{{secret.DB_PASSWORD}}"
    script:
      language: shell
      source: |
        echo "The password has ${#DB_PASSWORD} characters"
        echo "Connecting to postgres://shop:$DB_PASSWORD@db/shop"
