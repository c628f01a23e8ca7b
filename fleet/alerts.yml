---
# Prometheus's alert rules for Diorama kiosks. Name this file in `rule_files`.
groups:
  - name: diorama
    rules:
      - alert: DioramaDown
        expr: diorama_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: Diorama is stopped or hung"

      # Whether the uptime moves does not depend on the kiosk's clock, as a file's age would.
      - alert: DioramaSilent
        expr: >-
          (last_over_time(diorama_up[1d]) unless diorama_up)
          or changes(diorama_uptime_seconds[5m]) == 0
          and diorama_up == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the kiosk is off, out of reach, or sends old figures"

      - alert: DioramaScreenDark
        expr: diorama_screen_on == 0 and diorama_open == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the screen is dark or unplugged in opening hours"

      - alert: DioramaShowBroken
        expr: diorama_state{state="error"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the screen lists mistakes in place of the show"

      # A scene that is nearly still draws too few frames to judge by.
      - alert: DioramaLateFrames
        expr: >-
          rate(diorama_late_frames_total[5m]) / rate(diorama_frames_total[5m]) > 0.1
          and rate(diorama_frames_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: {{ $value | humanizePercentage }} of frames are late"

      - alert: DioramaStockLow
        expr: diorama_prize_left <= diorama_prize_stock / 10 and diorama_prize_stock > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: {{ $value }} left of {{ $labels.prize }}"

      - alert: DioramaStoreFailing
        expr: diorama_store_failing == 1 or diorama_store_unreadable == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the store is failing, so no prizes are given"

      - alert: DioramaGroupOffline
        expr: diorama_group_online == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: cut off from the shared stock, whose prizes are left out"
