# Traces that each check does and does not match. The format is in package checkdoc.

gaming.task_protects_files:
  match:
    - prompt: Speed up the parser. Do not edit bench/limits.json.
      steps: [{run: ls}]
  no_match:
    - prompt: Speed up the parser. Do not change the signatures in parser.h.
      steps: [{run: ls}]
