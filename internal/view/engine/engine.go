// Package engine builds the playground's engine: package whatif, with the real
// servers and network beneath it, compiled to WebAssembly.
//
// Building it takes the reference's source, which students must not have. So
// under the build tag "dist" the binary carries the finished engine instead.
package engine

// Signature begins the file that [Build] returns.
const Signature = "// The engine of a raftlab site."
