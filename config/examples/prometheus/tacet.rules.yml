# Alerting rules for `tacet serve`. List this file under rule_files, and scrape /metrics as the job `tacet`.
groups:
  - name: tacet
    rules:
      - alert: TacetDown
        expr: up{job="tacet"} == 0
        for: 5m
        annotations:
          summary: The server does not answer.
      - alert: TacetNotLooking
        expr: time() - tacet_last_look_timestamp_seconds > 3600
        annotations:
          summary: The server has not looked for findings or flags for an hour.
      - alert: TacetOpenFindings
        expr: tacet_open_findings > 0
        annotations:
          summary: "Unreviewed findings under {{ $labels.rule }}: {{ $value }}. Run `tacet findings`."
      - alert: TacetFindingsIncomplete
        expr: tacet_findings_incomplete == 1
        for: 1h
        annotations:
          summary: Evidence is missing, so there may be more findings. Run `tacet findings`.
      - alert: TacetFlag
        expr: tacet_flags > 0
        for: 10m
        annotations:
          summary: "The flag {{ $labels.flag }} is raised. Run `tacet fleet`, and read the server's log."
      - alert: TacetConflict
        expr: increase(tacet_conflicts_total[1h]) > 0
        annotations:
          summary: A machine contradicted what the server holds. Run `tacet fleet`.
      - alert: TacetServerRestored
        expr: tacet_server_restored == 1
        annotations:
          summary: The server was put back, and no operator has acknowledged that.
      - alert: TacetTargetStopped
        expr: tacet_target_stopped == 1
        annotations:
          summary: "Delivery to {{ $labels.target }} has stopped. Run `tacet spool status`."
      - alert: TacetTargetBehind
        expr: tacet_target_batches > 0
        for: 30m
        annotations:
          summary: "The queue for {{ $labels.target }} is not emptying. Run `tacet spool status`."
