package layout

import (
	"maps"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reaching has Go files, less their first line, whose third line reaches for the hooks.
var reaching = map[string]string{
	"runtime.SimPass is refused":   "import \"runtime\"\nfunc f() { runtime.SimPass(1) }",
	"r.SimLoops is refused":        "import r \"runtime\"\ntype loops struct{ r.SimLoops }",
	"SimDistinct is refused":       "import . \"runtime\"\nvar f = SimDistinct",
	"r.SimWrote is refused":        "import (r \"runtime\"; \"net/url\")\nvar _ = make(url.Values, size(r.SimWrote))",
	"raftlabRuntime is refused":    "func f() { for {\nraftlabRuntime.SimPass(1) } }",
	"to runtime.simHooks is refus": "import _ \"unsafe\"\n//go:linkname hooks runtime.simHooks\nvar hooks any",
	"to time.simAdopt is refused":  "import _ \"unsafe\"\n//go:linkname  adopt\ttime.simAdopt\nfunc adopt(int, string)",
	"lab/worker.token is refused":  "import _ \"unsafe\"\n//go:linkname token " + LabModule + "/lab/worker.token\nvar token string",
	"package lab/worker is refuse": "\nimport _ \"" + LabModule + "/lab/worker\"",
	"internal/lab/sim is refused":  "\nimport _ \"" + LabModule + "/internal/lab/sim\"",
}

// withPackage returns starters that import a package p, by each place that it can be in.
func withPackage(name, text string) map[string]files {
	importing := func(imported, goMod, folder string, more files) files {
		all := files{
			"go.mod":         "module " + LabModule + "\ngo 1.26\n" + goMod,
			"raft/raft.go":   `package raft; import (_ "` + LabModule + `/raft/raftapi"; _ "` + imported + `")`,
			folder + "/p.go": "package p", folder + "/" + name: text,
		}
		maps.Copy(all, more)
		return all
	}
	const required = "require example.com/p v1.0.0\n"
	return map[string]files{
		"raft/p":               importing(LabModule+"/raft/p", "", "raft/p", nil),
		"third":                importing("example.com/p", required+"replace example.com/p => ./third", "third", files{"third/go.mod": "module example.com/p"}),
		"vendor/example.com/p": importing("example.com/p", required, "vendor/example.com/p", files{"vendor/modules.txt": "# example.com/p v1.0.0"}),
		"vendor/example.com/q": importing("example.com/q", "", "vendor/example.com/q", nil),
	}
}

func TestTheHooksAreRefusedWhereverTheCodeIs(t *testing.T) {
	for want, code := range reaching {
		for folder, content := range withPackage("x.go", "package p\n"+code) {
			_, err := read(t, "raft", content).Assemble(Raft)
			require.ErrorContains(t, err, folder+"/x.go:3: ")
			require.ErrorContains(t, err, want)
		}
		err := VetDownload("example.com/p", fstest.MapFS{"x.go": {Data: []byte("package p\n" + code)}})
		require.ErrorContains(t, err, "example.com/p/x.go:3: ")
	}
	_, err := read(t, "raft", files{"raft/raft.go": "package raft\nfunc f(p *Persister) { p.raftlabIntercept = nil }"}).Assemble(Raft)
	require.ErrorContains(t, err, "raft/raft.go:2: p.raftlabIntercept is refused")
}

func TestAStudentsOwnNamesAreNotTakenForHooks(t *testing.T) {
	for _, content := range withPackage("x.go", `package p
		import (. "runtime"; "sync/atomic"; _ "unsafe"; _ "`+LabModule+`/lab/record")
		// runtime.SimPass
		type options struct{ SimPass, raftlabMode bool }
		var SimDelay, held = "runtime.SimPass", atomic.Pointer[options]{}
		func f(runtime options) bool { Gosched(); return runtime.SimPass && held.Load().raftlabMode && SimDelay != "" }
		//go:linkname now runtime.nanotime
		func now() int64`) {
		_, err := read(t, "raft", content).Assemble(Raft)
		assert.NoError(t, err)
	}
}

func TestNoAssemblyOfTheSubmissionsIsBuilt(t *testing.T) {
	for folder, content := range withPackage("x.s", "// fast\nTEXT ·f(SB),0,$0") {
		program, err := read(t, "raft", content).Assemble(Raft)
		if folder == "raft/p" || folder == "third" {
			require.ErrorContains(t, err, folder+"/x.s:2: assembly is refused")
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, []string{folder[len("vendor/"):]}, program.Downloads)
		assert.Contains(t, program.Unvendored[0], folder+"/x.s:2: assembly is refused")
		for name := range program.files {
			assert.NotContains(t, name, "example.com")
		}
	}
	download := func(assembly string) error {
		return VetDownload("example.com/p", fstest.MapFS{"x.s": {Data: []byte(assembly)}})
	}
	require.NoError(t, download("TEXT ·sum(SB),0,$0\nCALL runtime·entersyscall(SB)"))
	require.ErrorContains(t, download("TEXT ·sum(SB),0,$0\nMOVQ $runtime·simHooks+8(SB), AX"), "example.com/p/x.s:2: ")
}
