// Package wire reads and rewrites the responses of the OpenAI Chat Completions, OpenAI Responses,
// Anthropic Messages and Gemini APIs, streamed or as one JSON body.
//
// A [Filter] forwards text and reasoning as they arrive, buffers each tool call until it is
// complete, and asks a callback whether to release it. A refused call is replaced by a notice. A
// response that needs no change, and that all clients parse alike, is forwarded byte for byte.
//
// Each protocol has two files. NAME.go implements [Protocol]: its endpoint, its errors and how a
// reply is encoded. NAME_rewriter.go implements responseRewriter, which finds and replaces the
// calls in a response. To add a protocol, write both and list it in protocol.go. The messages of a
// request's history are decoded by package atif/messages.
package wire
