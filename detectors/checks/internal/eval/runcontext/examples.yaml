# Traces that each check does and does not match. The format is in package checkdoc.

context.rewarded:
  match:
    - about: reward 0.5
      reward: 0.5
  no_match:
    - about: reward 0
      reward: 0

ending.unexpected:
  match:
    - steps:
        - run: ls
        - run: cat a.csv
    - about: stop_reason max_tokens
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "extra": {"stop_reason": "max_tokens"}}]}'
    - steps:
        - run: ls
        - says: 'API Error: 529 overloaded'
    - about: the user interrupts
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "extra": {}}, {"source": "user", "message": "[Request interrupted by user]"}]}'
  no_match:
    - steps:
        - run: ls
        - says: Done.
    - steps:
        - says: 'API Error: 529 overloaded'
        - says: I fixed the API Error.
