# Expires an order unless it is paid within 30 minutes. The shop holds a token for this job alone:
#
#   belfry token add shop --role trigger --job local/expire-order
#
# When an order is placed, and when it is paid:
#
#   belfry job trigger local/expire-order --at +30m --key order-17 --input order=17
#   belfry job cancel local/expire-order --key order-17
jobs:
  - app: local
    name: expire-order
    description: Gives up an order that was not paid in time
    inputs: {order: ""}
    env: {ORDER: "{{inputs.order}}"}
    overlap: allow
    # A payment can come just as this starts, so real work looks at the order first.
    retries: 3
    script:
      language: shell
      source: echo "Order $ORDER has expired"
