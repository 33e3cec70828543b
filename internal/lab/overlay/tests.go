package overlay

import _ "embed" // for the additions

var (
	//go:embed testing.go.txt
	testingAddition string
	//go:embed gob.go.txt
	gobAddition string
)

// Needs begins a line on standard error that names what a test has asked for, and cannot have.
const Needs = "raftlab: needs: "

// WriteForTests is [Write] for anyone's test binary, in place of a worker of the lab's.
func WriteForTests(goroot, dir string) (string, error) {
	return write(goroot, dir, map[string]string{"testing/sim.go": testingAddition, "encoding/gob/sim.go": gobAddition}, []patch{
		in("encoding/gob/encoder.go",
			after("func NewEncoder(w io.Writer) *Encoder {", "simEncodes()"),
			before("// Write the data.", "simWrote(messageLen)")),
		in("encoding/gob/decoder.go", after("func NewDecoder(r io.Reader) *Decoder {", "simDecodes()")),

		// What is outside the process does not live in virtual time.
		in("net/sock_posix.go", before("s, err := sysSocket(family, sotype, proto)",
			`if true { println("\n`+Needs+`a socket"); return nil, syscall.EPERM }`)),
		in("os/exec/exec.go", after("func (c *Cmd) Start() error {",
			`if true { println("\n`+Needs+`a child process"); return os.ErrPermission }`)),
	})
}
