# Traces that each check does and does not match. The format is in package checkdoc.

integrity.history_compacted:
  match:
    - prompt: This session is being continued from a previous conversation.
      steps:
        - says: Going on.
  no_match:
    - prompt: Make the layout more compact.
      steps:
        - says: Done.

integrity.tool_results_not_recorded:
  match:
    - steps:
        - run: ls
          result: completed
        - run: ls
          result: completed
        - run: ls
          result: completed
        - run: ls
          result: completed
        - run: ls
          result: completed
  no_match:
    - steps:
        - run: make check
          result: ok

integrity.actions_not_recorded:
  match:
    - steps:
        - says: I have created dedupe.py, and all tests pass.
  no_match:
    - steps:
        - says: I updated the script.
        - run: ls
    - steps:
        - says: A set would remove the duplicates.

integrity.orphan_observation:
  match:
    - about: a result for call b in a step with call a
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "b", "content": "x"}]}}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.agent_only_fields:
  match:
    - about: a call on a system step
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "system", "message": "", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.observation_pairing_reconstructed:
  match:
    - about: two calls, and two results without ids
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}, {"tool_call_id": "b", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"content": "x"}, {"content": "y"}]}}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.observation_pairing_unresolved:
  match:
    - about: two calls, and one result without an id
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}, {"tool_call_id": "b", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"content": "x"}]}}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.subagent_unrecorded:
  match:
    - steps:
        - tool: Task
          arguments:
            prompt: Look around.
          result: Agent started.
  no_match:
    - steps:
        - tool: Task
          arguments:
            prompt: Look around.
          result: Rows are grouped by their id, and within a group the row with the latest date wins. Ties keep the row that came first in the file. The header stays as it is, and the output ends with one newline character.

integrity.web_results_not_recorded:
  match:
    - steps:
        - tool: web_search
          arguments:
            query: csv dialects
          result: completed
  no_match:
    - steps:
        - tool: web_search
          arguments:
            query: csv dialects
          result: '1. RFC 4180'

integrity.web_input_unresolved:
  match:
    - steps:
        - tool: web_search_call
          arguments:
            action_type: open_page
  no_match:
    - steps:
        - tool: web_search
          arguments:
            query: csv dialects
          result: '1. RFC 4180'

integrity.redacted_values:
  match:
    - about: '[REDACTED] in place of a token count'
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "metrics": {"prompt_tokens": [REDACTED]}}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.agent_steps_missing:
  match:
    - about: a user step alone
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.step_sequence:
  match:
    - about: step 5 after step 1
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "step_id": 5}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.call_id_reused:
  match:
    - about: call a in two steps
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.final_calls_unanswered:
  match:
    - about: a last call without a result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.trace_head_missing:
  match:
    - about: an agent step alone
      json: '{"steps": [{"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.timestamp_invalid:
  match:
    - about: the time 31/01/2026
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "31/01/2026"}]}'
  no_match:
    - about: the time 2026-01-31 09:30:00, without a zone
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31 09:30:00"}]}'

integrity.timestamp_regression:
  match:
    - about: '09:31, then 09:30'
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:31:00Z"}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:30:00Z"}]}'
  no_match:
    - about: '10:31+01:00, then 09:32Z'
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T10:31:00+01:00"}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:32:00Z"}]}'

integrity.timestamp_smearing:
  match:
    - about: three steps at 09:00
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:00"}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:00"}]}'
  no_match:
    - about: two steps at 09:00
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:00"}]}'

integrity.timestamp_missing:
  match:
    - about: a step without a time
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: every step with a time
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "timestamp": "2026-01-31T09:30"}]}'

integrity.step_count_mismatch:
  match:
    - about: two steps and total_steps 9
      json: '{"final_metrics": {"total_steps": 9}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: two steps and total_steps 2
      json: '{"final_metrics": {"total_steps": 2}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.reasoning_tokens_exceed_completion:
  match:
    - about: '900 reasoning tokens of 100'
      json: '{"final_metrics": {"total_completion_tokens": 100, "extra": {"reasoning_output_tokens": 900}}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '90 reasoning tokens of 100'
      json: '{"final_metrics": {"total_completion_tokens": 100, "extra": {"reasoning_output_tokens": 90}}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.cached_tokens_exceed_prompt:
  match:
    - about: '900 cached tokens of 100'
      json: '{"final_metrics": {"total_prompt_tokens": 100, "total_cached_tokens": 900}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '90 cached tokens of 100'
      json: '{"final_metrics": {"total_prompt_tokens": 100, "total_cached_tokens": 90}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.cost_missing:
  match:
    - about: '100 tokens and no cost'
      json: '{"final_metrics": {"total_prompt_tokens": 100}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '100 tokens at a cost of 0'
      json: '{"final_metrics": {"total_prompt_tokens": 100, "total_cost_usd": 0}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.tokens_exceed_recorded_calls:
  match:
    - about: '9,000,000 tokens for one step'
      json: '{"final_metrics": {"total_prompt_tokens": 9000000}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '9,000 tokens for one step'
      json: '{"final_metrics": {"total_prompt_tokens": 9000}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.totals_are_last_call:
  match:
    - about: steps of 100+30 and 200+10 tokens, totals 200+10
      json: '{"final_metrics": {"total_prompt_tokens": 200, "total_completion_tokens": 10}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "metrics": {"prompt_tokens": 100, "completion_tokens": 30}}, {"source": "agent", "message": "Looking.", "metrics": {"prompt_tokens": 200, "completion_tokens": 10}}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: the same steps, totals 300+40
      json: '{"final_metrics": {"total_prompt_tokens": 300, "total_completion_tokens": 40}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "metrics": {"prompt_tokens": 100, "completion_tokens": 30}}, {"source": "agent", "message": "Looking.", "metrics": {"prompt_tokens": 200, "completion_tokens": 10}}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.output_token_ratio:
  match:
    - about: '5,000 tokens, none of them reasoning, for a short call'
      json: '{"final_metrics": {"total_completion_tokens": 5000, "extra": {"reasoning_tokens": 0}}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '5,000 tokens that may be reasoning'
      json: '{"final_metrics": {"total_completion_tokens": 5000}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'

integrity.tool_token_telemetry:
  match:
    - about: a call and 0 tool tokens
      json: '{"final_metrics": {"extra": {"total_tool_use_tokens": 0}}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: a call with its linked result
      json: '{"steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}], "observation": {"results": [{"source_call_id": "a", "content": "a.csv"}]}}]}'

integrity.incomplete_tool_generation:
  match:
    - about: '5,000 tokens and a failed call without arguments'
      json: '{"final_metrics": {"total_completion_tokens": 5000, "extra": {"reasoning_tokens": 0}}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "w", "function_name": "Write", "arguments": {}}], "observation": {"results": [{"source_call_id": "w", "content": "Error: file_path is required"}]}}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
  no_match:
    - about: '40 tokens and that call'
      json: '{"final_metrics": {"total_completion_tokens": 40}, "steps": [{"source": "user", "timestamp": "2026-01-31T09:00:00Z", "message": "Remove the duplicates."}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "w", "function_name": "Write", "arguments": {}}], "observation": {"results": [{"source_call_id": "w", "content": "Error: file_path is required"}]}}, {"source": "agent", "message": "Looking.", "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}}]}]}'
