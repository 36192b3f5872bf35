"""Reads a published dataset with the official libraries, and prints what they saw."""

import hashlib
import json
import sys
from pathlib import Path

import datasets
from huggingface_hub import snapshot_download

repo = sys.argv[1]

intact = 0
for manifest in Path(snapshot_download(repo, repo_type="dataset")).rglob("tracegate-manifest.json"):
    for entry in json.loads(manifest.read_text())["files"]:
        content = (manifest.parent / entry["path"]).read_bytes()
        intact += hashlib.sha256(content).hexdigest() == entry["sha256"]
print(intact, "files have the manifest's hashes")

events = datasets.load_dataset(repo, split="train")
calls = sum(row["kind"] == "call" and row["tool"] == "bash" for row in events)
print(f"events: {len(events)} rows from {len(set(events['file']))} files, {calls} calls of bash")

# The rows themselves need the teich package. The files and the schema do not.
files = datasets.load_dataset_builder(repo, "sessions").config.data_files["train"]
print("sessions:", *(Path(file).name for file in files))
sessions = datasets.load_dataset(repo, "sessions", split="train", streaming=True)
print("sessions are taken for agent traces:", "num_tool_calls" in sessions.features)
