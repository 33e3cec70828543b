// Package randomtest is the random fault test of the reference: real clerks
// that give up, resume and restart, under moves that a fault.Mixer draws. It
// holds only tests.
package randomtest
