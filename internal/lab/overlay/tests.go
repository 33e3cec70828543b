package overlay

import _ "embed" // for the additions

var (
	//go:embed testing.go.txt
	testingAddition string
	//go:embed gob.go.txt
	gobAddition string
	//go:embed gobmemo.go.txt
	gobMemoAddition string
)

// Needs begins a line on standard error that names what a test has asked for, and cannot have.
const Needs = "raftlab: needs: "

// WriteForTests is [Write] for anyone's test binary, in place of a worker of the lab's.
func WriteForTests(goroot, dir string) (string, error) {
	files := tapFiles()
	files["testing/sim.go"], files["encoding/gob/sim.go"], files["encoding/gob/simmemo.go"] = testingAddition, gobAddition, gobMemoAddition
	return write(goroot, dir, files, []patch{
		in("encoding/gob/encoder.go",
			after("type Encoder struct {", "simNumbers int"),
			after("func NewEncoder(w io.Writer) *Encoder {", "simEncodes()"),
			before("enc.writeMessage(enc.writer(), state.b)", "enc.simWrote(state.b.Len())")),
		in("encoding/gob/encode.go", after("func (state *encoderState) encodeUint(x uint64) {", "state.enc.simNumbers++")),
		in("encoding/gob/decoder.go",
			after("type Decoder struct {", "sim *simKnowledge"),
			after("func NewDecoder(r io.Reader) *Decoder {", "simDecodes()"),
			before("dec.countBuf = make(", "dec.simAdopt(simNoTypes)"),
			before("wire := new(wireType)", "if dec.simRecall(id) { return }\nunread := dec.buf.Bytes()"),
			before("dec.wireType[id] = wire", "dec.simLearn(id, unread)")),
		in("encoding/gob/decode.go", swap("dec.decodeStruct(*enginePtr, value)", "state.dec.decodeStruct(*enginePtr, value)")),

		// What is outside the process does not live in virtual time.
		in("net/sock_posix.go", before("s, err := sysSocket(family, sotype, proto)",
			`if true { println("\n`+Needs+`a socket"); return nil, syscall.EPERM }`)),
		in("os/exec/exec.go", after("func (c *Cmd) Start() error {",
			`if true { println("\n`+Needs+`a child process"); return os.ErrPermission }`)),
	})
}
