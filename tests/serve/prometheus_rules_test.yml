# For `promtool test rules`.
rule_files:
  - ../../config/examples/prometheus/tacet.rules.yml
tests:
  - name: A healthy server raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="tacet"}', values: 1x120 }
      - { series: tacet_last_look_timestamp_seconds, values: 0+60x120 }
      - { series: 'tacet_open_findings{rule="review"}', values: 0x120 }
      - { series: tacet_findings_incomplete, values: 0x120 }
      - { series: tacet_conflicts_total, values: 3x120 }
      - { series: tacet_server_restored, values: 0x120 }
      - { series: 'tacet_target_stopped{target="webhook"}', values: 0x120 }
      - { series: 'tacet_target_batches{target="webhook"}', values: 0x110 4x9 }
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 2h
        exp_samples: []
  - name: Each trouble raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="tacet"}', values: 0x120 }
      - { series: tacet_last_look_timestamp_seconds, values: 0x120 }
      - { series: 'tacet_open_findings{rule="review"}', values: 2x120 }
      - { series: tacet_findings_incomplete, values: 1x120 }
      - { series: 'tacet_flags{flag="silent"}', values: 1x120 }
      - { series: tacet_conflicts_total, values: 0x100 1x19 }
      - { series: tacet_server_restored, values: 1x120 }
      - { series: 'tacet_target_stopped{target="webhook"}', values: 1x120 }
      - { series: 'tacet_target_batches{target="webhook"}', values: 4x120 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 2h
        exp_samples: [{ labels: "{}", value: 9 }]
    alert_rule_test:
      - alertname: TacetOpenFindings
        eval_time: 2h
        exp_alerts:
          - exp_labels: { rule: review }
            exp_annotations: { summary: "Unreviewed findings under review: 2. Run `tacet findings`." }
