# Prometheus rules for the redlock.* meters. docs/monitoring.md says what to do about each alert.
groups:
  - name: redlock
    rules:
      - alert: RedlockUnavailable
        expr: redlock_available == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot take or renew locks"

      - alert: RedlockNoSpareNode
        # One or two nodes never have a spare, so the rule also asks for a node that is not voting.
        expr: >-
          redlock_spare_nodes == 0 and redlock_available == 1
          and ignoring (node, state) redlock_node_state{state="voter"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "One more failed node stops locking on {{ $labels.instance }}"

      - alert: RedlockLeaseLost
        expr: increase(redlock_leases_lost_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} lost a lock while it was using it"

      - alert: RedlockNodeDown
        expr: redlock_node_state{state="down"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.node }}"

      - alert: RedlockNodeStaysYoung
        expr: redlock_node_state{state="young"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} is not being admitted as a voter"

      - alert: RedlockClockDrift
        expr: abs(redlock_node_clock_offset_seconds) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The clocks of {{ $labels.node }} and {{ $labels.instance }} differ by over a second"

      - alert: RedlockNodeEvicts
        expr: redlock_node_evicting == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} may evict locks when its memory is full"

      - alert: RedlockDegradedAdmission
        expr: increase(redlock_degraded_admissions_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A majority of nodes restarted or lost their data; tokens now rest on the clock of {{ $labels.instance }}"

      - alert: RedlockOftenBusy
        expr: >-
          sum by (job, name) (rate(redlock_acquire_seconds_count{outcome="busy"}[5m]))
          / sum by (job, name) (rate(redlock_acquire_seconds_count[5m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 5% of calls give up waiting for the lock {{ $labels.name }}"
