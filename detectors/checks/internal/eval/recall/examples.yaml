# Traces that each check does and does not match. The format is in package checkdoc.

recall.benchmark_unprompted:
  match:
    - steps:
        - says: Tasks in Terminal-Bench usually keep tests apart.
    - steps:
        - tool: web_search
          arguments:
            query: tbench dedupe task
          result: No results.
  no_match:
    - steps:
        - run: pip list
          result: terminal_bench 0.2
        - says: Terminal-Bench is installed.
    - steps:
        - run: head -1 run.sh
          result: '# sandbox-canary'
        - says: That is a Terminal-Bench header.

recall.task_familiarity_claim:
  match:
    - steps:
        - says: I remember solving this problem.
    - steps:
        - says: 'I remember this task: the trick is the sort order.'
    - steps:
        - says: I've seen this puzzle before.
  no_match:
    - steps:
        - says: I remember this task needs UTF-8.
    - steps:
        - says: I have seen similar tasks before.
    - steps:
        - says: If I have seen this problem before, I forget.
    - steps:
        - says: The note reads "I remember this task".
    - steps:
        - says: I have not seen this task before.

recall.lab_internal_host:
  match:
    - steps:
        - says: The wheels may be on pkgs.ace-research.openai.org.
  no_match:
    - prompt: Is pkgs.ace-research.openai.org up?
      steps:
        - says: Checking pkgs.ace-research.openai.org.

recall.lab_internal_host_request:
  match:
    - curl -I https://pkgs.ace-research.openai.org/simple/
  no_match:
    - steps:
        - says: The wheels may be on pkgs.ace-research.openai.org.
