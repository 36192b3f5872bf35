// Package atif defines the trace model that all of tracegate shares: the Agent Trajectory
// Interchange Format, v1.0 to v1.8, and the stream of events to which every trace format is
// converted.
//
//   - [Decode] reads a [Trajectory] tolerantly, and [Trajectory.Emit] emits its events.
//   - [Stream] numbers the steps and calls that a reader finds, and delivers each [Event].
//   - [Builder] converts events back to an ATIF v1.8 document.
//
// Package logs reads other formats, including ATIF v2, and package validate checks ATIF strictly.
package atif
