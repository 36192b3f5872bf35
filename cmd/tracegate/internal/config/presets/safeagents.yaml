# The policy of safeagents: nothing asks, and every unsourced host is blocked.
version: 1
profile: eval
strict-hosts: true
ask-severity: critical
judge-fail-closed: false
