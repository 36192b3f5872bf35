# For .pre-commit-config.yaml, with tracegate on PATH. Keep `files` to traces: a
# scan that is given no trace at all is an error.
repos:
  - repo: local
    hooks:
      - id: tracegate
        name: Scan agent traces
        entry: tracegate scan --cite
        language: system
        files: (^|/)trajectory\.json$|^sessions/.*\.jsonl$
        require_serial: true
