// Package sandbox starts a program that may touch nothing but its own working
// folder. The limits hold from before the program's first instruction, as a
// student's init runs before any main of ours: this binary starts itself as a
// launcher, gives up its rights, and then becomes the program.
//
// On Linux, Landlock fences in files, and a seccomp filter what Landlock leaves
// open: sockets, new processes, signals and file attributes. Elsewhere nothing
// is contained, and [Gaps] says so.
package sandbox

import "time"

// Limits is what the kernel holds a program to, whatever the program does.
type Limits struct {
	CPU    time.Duration // past it, the program is killed; whole seconds count
	Memory uint64        // bytes of writable memory, touched or not
}
