# Split, map and reduce: a day's files are loaded two at a time, and their rows are summed.
# For a node that was started with --agent:
#   belfry apply examples/load.yaml
#   belfry workflow trigger local/nightly-load --input regions="north south" --wait
workflows:
  - app: local
    name: nightly-load
    cron: "0 0 2 * * ?"
    inputs:
      day: "{{due-1d:%F}}"
      regions: north south east west
    steps:
      - job: list-files
        script:
          language: python
          source: |
            import json, os

            inputs = json.loads(os.environ["BELFRY_RUN_INPUTS"])
            files = [f"{inputs['day']}/{region}.csv" for region in inputs["regions"].split()]
            with open(os.environ["BELFRY_RUN_OUTPUTS"], "a") as outputs:
                print(f"files={json.dumps(files)}", file=outputs)

      - job: load-file
        needs: [list-files]
        for_each: list-files.files
        max_parallel: 2
        retries: 2
        script:
          language: shell
          source: |
            # The length of the file's name stands in for a real load's count of rows.
            echo "loading $BELFRY_RUN_SHARD_PARAM"
            echo "rows=${#BELFRY_RUN_SHARD_PARAM}" >> "$BELFRY_RUN_OUTPUTS"

      - job: sum-rows
        needs: [load-file]
        inputs:
          rows: "{{outputs.load-file.rows}}"
        script:
          language: python
          source: |
            import json, os

            inputs = json.loads(os.environ["BELFRY_RUN_INPUTS"])
            rows = [int(count) for count in json.loads(inputs["rows"])]
            print(f"{inputs['day']}: {sum(rows)} rows from {len(rows)} files")
