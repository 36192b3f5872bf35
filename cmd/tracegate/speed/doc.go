// Package speed benchmarks the tracegate binary as a process, each time against a peer or a
// baseline in the same run, and prints the results as a Markdown table. docs/performance.md has the
// command.
package speed
