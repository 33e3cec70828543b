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
	files := tapFiles()
	files["testing/sim.go"], files["encoding/gob/sim.go"] = testingAddition, gobAddition
	return write(goroot, dir, files, []patch{
		in("encoding/gob/encoder.go",
			after("type Encoder struct {", "simNumbers int"),
			after("func NewEncoder(w io.Writer) *Encoder {", "simEncodes()"),
			after("enc.simBegin()", "enc.told, enc.sent = nil, map[reflect.Type]typeId{}"), // describing a type is work, which takes time
			before("enc.writeMessage(enc.writer(), state.b)", "enc.simWrote(state.b.Len())")),
		in("encoding/gob/encode.go", after("func (state *encoderState) encodeUint(x uint64) {", "state.enc.simNumbers++")),
		in("encoding/gob/decoder.go", after("func NewDecoder(r io.Reader) *Decoder {", "simDecodes()")),

		// What is outside the process does not live in virtual time.
		in("net/sock_posix.go", before("s, err := sysSocket(family, sotype, proto)",
			`if true { println("\n`+Needs+`a socket"); return nil, syscall.EPERM }`)),
		in("os/exec/exec.go", after("func (c *Cmd) Start() error {",
			`if true { println("\n`+Needs+`a child process"); return os.ErrPermission }`)),
	})
}
