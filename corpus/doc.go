// Package corpus resolves a command's arguments to files and traces, and reads them in parallel
// with results in a deterministic order.
//
// A [Selection] names the files, [Options] adds the limits, and [Traces] streams the events of each
// trace to a [Visitor]. Compressed files, archives and Parquet datasets are opened transparently,
// and a subagent's log or a second copy of a run is counted once.
package corpus
