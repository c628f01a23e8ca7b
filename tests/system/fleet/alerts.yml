---
# For `promtool test rules`. In each test, only the kiosks that are expected may raise the alert.
rule_files: [../../../fleet/alerts.yml]
tests:
  - name: down, but not for a restart
    interval: 1m
    input_series:
      - {series: 'diorama_up{instance="dead"}', values: 1 0x10}
      - {series: 'diorama_up{instance="restarted"}', values: 1x7 0 0 1}
    alert_rule_test:
      - {eval_time: 3m, alertname: DioramaDown}
      - eval_time: 9m
        alertname: DioramaDown
        exp_alerts:
          - exp_labels: {instance: dead, severity: critical}
            exp_annotations: {summary: "dead: Diorama is stopped or hung"}

  - name: silent when it is gone, or its figures stand still
    interval: 1m
    input_series:
      - {series: 'diorama_up{instance="gone"}', values: 1x4 stale}
      - {series: 'diorama_up{instance="stuck"}', values: 1x30}
      - {series: 'diorama_uptime_seconds{instance="stuck"}', values: 0+60x4 240x25}
      - {series: 'diorama_up{instance="well"}', values: 1x30}
      - {series: 'diorama_uptime_seconds{instance="well"}', values: 0+60x30}
      - {series: 'diorama_up{instance="down"}', values: 1x4 0x25}
      - {series: 'diorama_uptime_seconds{instance="down"}', values: 0+60x4 stale}
    alert_rule_test:
      - {eval_time: 10m, alertname: DioramaSilent}
      - eval_time: 25m
        alertname: DioramaSilent
        exp_alerts:
          - exp_labels: {instance: gone, severity: critical}
            exp_annotations: {summary: "gone: the kiosk is off, out of reach, or sends old figures"}
          - exp_labels: {instance: stuck, severity: critical}
            exp_annotations: {summary: "stuck: the kiosk is off, out of reach, or sends old figures"}

  - name: dark, but not when closed
    interval: 1m
    input_series:
      - {series: 'diorama_screen_on{instance="unplugged"}', values: 0x10}
      - {series: 'diorama_open{instance="unplugged"}', values: 1x10}
      - {series: 'diorama_screen_on{instance="closed"}', values: 0x10}
      - {series: 'diorama_open{instance="closed"}', values: 0x10}
      - {series: 'diorama_screen_on{instance="lit"}', values: 1x10}
      - {series: 'diorama_open{instance="lit"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 2m, alertname: DioramaScreenDark}
      - eval_time: 9m
        alertname: DioramaScreenDark
        exp_alerts:
          - exp_labels: {instance: unplugged, severity: critical}
            exp_annotations: {summary: "unplugged: the screen is dark or unplugged in opening hours"}

  - name: a broken show
    interval: 1m
    input_series:
      - {series: 'diorama_state{instance="broken", state="error"}', values: 1x10}
      - {series: 'diorama_state{instance="well", state="error"}', values: 0x10}
      - {series: 'diorama_state{instance="well", state="playing"}', values: 1x10}
    alert_rule_test:
      - eval_time: 9m
        alertname: DioramaShowBroken
        exp_alerts:
          - exp_labels: {instance: broken, state: error, severity: critical}
            exp_annotations: {summary: "broken: the screen lists mistakes in place of the show"}

  - name: late frames, but not a few, nor in a still scene, nor across a restart
    interval: 1m
    input_series:
      - {series: 'diorama_frames_total{instance="slow"}', values: 0+2400x20}
      - {series: 'diorama_late_frames_total{instance="slow"}', values: 0+600x20}
      - {series: 'diorama_frames_total{instance="well"}', values: 0+3600x10 0+3600x9}
      - {series: 'diorama_late_frames_total{instance="well"}', values: 0+36x10 0+36x9}
      - {series: 'diorama_frames_total{instance="still"}', values: 0+2x20}
      - {series: 'diorama_late_frames_total{instance="still"}', values: 0+1x20}
    alert_rule_test:
      - {eval_time: 6m, alertname: DioramaLateFrames}
      - eval_time: 18m
        alertname: DioramaLateFrames
        exp_alerts:
          - exp_labels: {instance: slow, severity: warning}
            exp_annotations: {summary: "slow: 25% of frames are late"}

  - name: a tenth of the stock or less, until it is restocked
    interval: 1m
    input_series:
      - {series: 'diorama_prize_left{instance="shop", prize="tea"}', values: 20x9 220x5}
      - {series: 'diorama_prize_stock{instance="shop", prize="tea"}', values: 200x9 400x5}
      - {series: 'diorama_prize_left{instance="shop", prize="tv"}', values: 1x15}
      - {series: 'diorama_prize_stock{instance="shop", prize="tv"}', values: 3x15}
      - {series: 'diorama_prize_left{instance="shop", prize="later"}', values: 0x15}
      - {series: 'diorama_prize_stock{instance="shop", prize="later"}', values: 0x15}
    alert_rule_test:
      - eval_time: 8m
        alertname: DioramaStockLow
        exp_alerts:
          - exp_labels: {instance: shop, prize: tea, severity: warning}
            exp_annotations: {summary: "shop: 20 left of tea"}
      - {eval_time: 12m, alertname: DioramaStockLow}

  - name: a store that cannot be written or read
    interval: 1m
    input_series:
      - {series: 'diorama_store_failing{instance="full"}', values: 1x5}
      - {series: 'diorama_store_unreadable{instance="full"}', values: 0x5}
      - {series: 'diorama_store_failing{instance="hung"}', values: 0x5}
      - {series: 'diorama_store_unreadable{instance="hung"}', values: 1x5}
      - {series: 'diorama_store_failing{instance="well"}', values: 0 0 0 0 1 0}
    alert_rule_test:
      - eval_time: 4m
        alertname: DioramaStoreFailing
        exp_alerts:
          - exp_labels: {instance: full, severity: critical}
            exp_annotations: {summary: "full: the store is failing, so no prizes are given"}
          - exp_labels: {instance: hung, severity: critical}
            exp_annotations: {summary: "hung: the store is failing, so no prizes are given"}

  - name: cut off from the group, but not for a moment
    interval: 1m
    input_series:
      - {series: 'diorama_group_online{instance="cut"}', values: 0x15}
      - {series: 'diorama_group_online{instance="back"}', values: 0x5 1x5 0x3}
    alert_rule_test:
      - eval_time: 14m
        alertname: DioramaGroupOffline
        exp_alerts:
          - exp_labels: {instance: cut, severity: warning}
            exp_annotations: {summary: "cut: cut off from the shared stock, whose prizes are left out"}
