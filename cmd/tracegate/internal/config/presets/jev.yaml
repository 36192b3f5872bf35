# A judge sees every call, and the agent's reasoning for the injection signal.
version: 1
profile: coding
judge-all: true
judge-reasoning: true
judge-fail-closed: true
