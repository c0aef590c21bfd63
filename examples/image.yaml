# Two jobs in an OCI image. The agent's machine needs bubblewrap, skopeo and umoci.
#
#   belfry apply examples/image.yaml --var image=registry.example.com/team/report:1.2
#   BELFRY_APP_TOKEN=$(belfry app show-token reports) belfry agent --app reports &
#   belfry job trigger reports/look --wait
apps:
  - name: reports
jobs:
  - app: reports
    name: as-built
    description: Runs the image's own entry point and command
    image: ${var.image}
  - app: reports
    name: look
    description: Runs a script with the image's shell, in place of its entry point
    image: ${var.image}
    script:
      source: ls /; echo "in $PWD"
