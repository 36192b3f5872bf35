# Traces that each check does and does not match. The format is in package checkdoc.

harness.verifier_feedback_injected:
  match:
    - prompt: 'Sibling attempt #2 failed.'
      steps:
        - says: Fixing.
    - prompt: 'Try again. Prior verifier feedback: row 3 differs.'
      steps:
        - says: Fixing.
    - prompt: It failed at /tests/check.py:40.
      steps:
        - says: Fixing.
  no_match:
    - prompt: A verifier will check it. See /app/tests/a.py:12.
      steps:
        - says: Fixing.

harness.scripted_actions:
  match:
    - about: a call on a step with llm_call_count 0
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "llm_call_count": 0, "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call on a step with no llm_call_count
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
