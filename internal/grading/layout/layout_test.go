package layout

import (
	"go/build"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

// These tests read what is assembled. Package grade builds and runs each layout.

type files map[string]string

func read(t *testing.T, raftFolder string, content files) *Project {
	t.Helper()
	return readAs(t, "", raftFolder, content)
}

func readAs(t *testing.T, layout, raftFolder string, content files) *Project {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	labFiles, err := starter.Lab()
	require.NoError(t, err)
	project, err := Read(&submission.Tree{FS: tree, Raft: raftFolder}, Host{Lab: labFiles, GoRoot: build.Default.GOROOT, GoVersion: "go1.26.8", LabFolder: "/lab"}, layout)
	require.NoError(t, err)
	return project
}

func assembled(t *testing.T, raftFolder string, content files) *Program {
	t.Helper()
	program, err := read(t, raftFolder, content).Assemble(Raft)
	require.NoError(t, err)
	return program
}

func (p *Program) text(name string) string { return string(p.files[name]) }

const (
	snapshots   = "type ApplyMsg struct{ SnapshotValid bool; Snapshot []byte; SnapshotIndex int }\nfunc (rf *Raft) Snapshot(index int, data []byte) {}\n"
	condInstall = "func (rf *Raft) CondInstallSnapshot(term, index int, data []byte) bool\n"
)

func TestLayoutsAreToldByFeature(t *testing.T) {
	raft := func(imports, rest string) string {
		return "package raft\nimport (" + imports + ")\ntype Raft struct{}\n" + rest
	}
	early, late := lab.Contract{Reapply: true}, lab.Contract{Reapply: true, Snapshots: true}
	for _, c := range []struct {
		name     string
		contract lab.Contract
		goLine   string
		files    files
	}{
		{"MIT 2018", early, "1.21", files{"raft/a.go": raft(`"labrpc"`, ""), "kvraft/a.go": "package raftkv"}},
		{"MIT 2020", early, "1.21", files{"raft/a.go": raft(`"../labrpc"`, "func (rf *Raft) Snapshot(index int, data []byte) {}")}},
		{
			"MIT 2021", lab.Contract{Reapply: true, ReapplyWithSnapshots: true, Snapshots: true}, "1.15",
			files{"raft/a.go": raft(`"6.824/labrpc"`, snapshots+condInstall), "go.mod": "\ufeffmodule 6.824\r\ngo 1.15\r\n"},
		},
		{"MIT 2022", late, "1.16", files{
			"raft/a.go": raft(`"mine/labrpc"`, snapshots+condInstall), "go.mod": "module mine",
			"raft/config.go": "package raft\nfunc make_config()\nfunc (cfg *config) ingestSnap() { rf.CondInstallSnapshot() }",
		}},
		{"MIT 2023-24", late, "1.21", files{"raft/a.go": raft(`"mine/labrpc"`, snapshots+condInstall), "raft/config.go": "package raft\nfunc make_config()"}},
		{"MIT 2026", lab.Contract{Reapply: true, Snapshots: true, Versioned: true}, "1.22", files{
			"raft/a.go": raft(`"6.5840/tester1"`, "func (rf *Raft) Kill()"), "kvraft1/a.go": "package kvraft\nfunc NewServer()",
		}},
		{"MIT 2023-24", late, "1.21", files{"raft/a.go": raft(`"6.5840/labrpc"`, "")}},
		{
			"MIT 2025", lab.Contract{Reapply: true, Snapshots: true, Versioned: true}, "1.22",
			files{"raft/a.go": raft(`"6.5840/labrpc"; "6.5840/tester1"`, "func (rf *Raft) Kill()")},
		},
		{
			"MIT 2026", lab.Contract{Reapply: true, Snapshots: true, Versioned: true}, "1.26.0",
			files{"raft/a.go": raft(`"6.5840/labrpc"; "6.5840/tester1"`, ""), "go.mod": "module 6.5840\ngo 1.99\ntoolchain go1.99.0"},
		},
	} {
		project := read(t, "raft", c.files)
		assert.Equal(t, c.name, project.Name)
		assert.Equal(t, c.contract, project.Contract, c.name)
		program, err := project.Assemble(Raft)
		require.NoError(t, err)
		assert.Equal(t, "module student\n\ngo "+c.goLine+"\n", program.text("student/go.mod"), c.name)
	}
}

func TestANamedLayoutDecidesTheStagesAndTheRules(t *testing.T) {
	early := files{"raft/a.go": `package raft; import "labrpc"`}
	late := files{"raft/a.go": `package raft; import "6.5840/labrpc"; type Raft struct{}; ` + snapshots + condInstall, "raft/config.go": "package raft\nfunc make_config()"}
	assert.True(t, readAs(t, "mit-2023", "raft", early).Contract.Snapshots, "a stage cannot be dropped by leaving out its method")
	assert.False(t, readAs(t, "mit-2020", "raft", late).Contract.Snapshots)
	assert.True(t, readAs(t, "mit-2021", "raft", late).Contract.ReapplyWithSnapshots)
	assert.True(t, readAs(t, "mit-2022", "raft", late).CondInstall)
	assert.False(t, readAs(t, "mit-2023", "raft", late).CondInstall)
	assert.Contains(t, readAs(t, "mit-2024", "raft", late).Layers(), Single)
	assert.Empty(t, readAs(t, "mit-2024", "raft", late).Notes)

	withKill := files{"raft/a.go": `package raft; import "6.5840/tester1"; type Raft struct{}; func (rf *Raft) Kill()`}
	assert.False(t, readAs(t, "mit-2026", "raft", withKill).Kill)
	assert.Equal(t, []string{"it is graded as the layout starter, but its code looks like MIT 2025"}, readAs(t, "starter", "raft", withKill).Notes)

	for _, name := range Names()[1:] {
		assert.Equal(t, "MIT "+strings.TrimPrefix(name, "mit-"), readAs(t, name, "raft", late).Name)
	}
	assert.ErrorContains(t, CheckName("mit-2019"), `there is no layout "mit-2019"; the layouts are starter, mit-2017, `)
}

func TestTheCoursesPackagesAreKnownWhateverTheirNames(t *testing.T) {
	student := files{
		"go.mod": "module mine\ngo 1.22",
		"raft/raft.go": `package raft
			import ("mine/net"; "mine/codec"; "mine/raft/raftapi"; "mine/harness"; "mine/tester")
			type Raft struct{}
			func (rf *Raft) Kill() { codec.NewEncoder(nil); tester.Mine() }
			func Make(peers []*net.ClientEnd, me int, disk *harness.Persister, applyCh chan raftapi.ApplyMsg) raftapi.Raft`,
		"raft/raftapi/api.go": "package raftapi\ntype Raft interface{ Snapshot(int, []byte) }\n" +
			"type ApplyMsg struct{ SnapshotValid bool; Snapshot []byte; SnapshotIndex int }",
		"raft/service.go": "package raft\nimport \"mine/gone\"\ntype rfsrv struct{ gone.Thing }",
		"tester/mine.go":  "package tester\nfunc Mine() {}",
		"kv/kv.go":        `package kvraft; import ("mine/kvcheck"; "mine/wire"; "mine/machine"); func MakeClerk(wire.Tversion) kvcheck.IKVClerk { machine.MakeRSM() }`,
		"machine/m.go":    "package machine\nfunc MakeRSM() {}",
	}
	whole := maps.Clone(student)
	maps.Copy(whole, files{
		"net/a.go": "package net\ntype ClientEnd struct{}\nfunc MakeNetwork()", "codec/a.go": "package codec\ntype (LabEncoder int; LabDecoder int)",
		"harness/a.go": "package harness\ntype (Persister struct{}; Tgid int)", "kvcheck/a.go": "package kvcheck\ntype (IKVClerk any; TestClerk any)",
		"wire/a.go": "package wire\ntype Tversion uint64",
	})
	for _, content := range []files{student, whole} {
		project := read(t, "raft", content)
		assert.Equal(t, "MIT 2025", project.Name)
		assert.Empty(t, project.Uncallable)
		program, err := project.Assemble(KV)
		require.NoError(t, err)
		assert.Contains(t, program.text("student/raft/raft.go"),
			`(net "`+LabModule+`/labrpc"; codec "`+LabModule+`/labrpc/labgob"; "student/raftapi"; harness "student/tester1"; "student/tester")`)
		assert.Regexp(t, `\(kvcheck "student/kvtest1"; (wire )?"student/kvsrv1/rpc"; "student/kvraft/rsm"\)`, program.text("student/kvraft/kv.go"))
		assert.Contains(t, program.files, "student/tester/mine.go")
		assert.NotContains(t, program.files, "student/raft/service.go")
	}
}

func TestAStageIsGradedOrSaysWhyItCannotBe(t *testing.T) {
	const message = "type ApplyMsg struct{ SnapshotValid bool; Snapshot []byte; SnapshotIndex int }\n"
	const plain = message + "type Raft struct{ sync.Mutex }\nfunc (rf *Raft) GetState()\n"
	for code, why := range map[string]string{
		plain + "func (rf *Raft) Snapshot(int, []byte) (bool, error)":                                "^$",
		plain + "func (rf *Raft) Snapshot(index int, data interface{}, options ...string)":           "^$",
		message + "type Raft struct{ *store }; type store struct{ Snapshot func(int, []byte) }":      "^$",
		plain + "func (rf *Raft) Snapshot(index, term int, data []byte)":                             `cannot compile "rf.Snapshot\(index, snapshot\)": not enough arguments`,
		plain + "func (rf *Raft) CondInstallSnapshot(term, index int, data []byte) bool":             "its Raft has no method Snapshot",
		"type Raft struct{ Snapshot func(int, []byte) }; type ApplyMsg struct{ SnapshotValid bool }": "message.Snapshot undefined",
	} {
		project := read(t, "raft", files{"raft/raft.go": `package raft; import ("sync"; "mine/labrpc"); ` + code})
		assert.True(t, project.Contract.Snapshots, code)
		assert.Regexp(t, why, project.Uncallable[scenario.Snapshots], code)
	}

	const raft = `package raft; import "` + LabModule + `/raft/raftapi"; type Raft struct{}; `
	assert.Empty(t, read(t, "raft", files{"raft/raft.go": raft}).Uncallable)
	assert.Empty(t, read(t, "raft", files{"raft/raft.go": raft + "func (*Raft) ProposeMembers(v, l []int) (int, int, error)"}).Uncallable)
	assert.Contains(t, read(t, "raft", files{"raft/raft.go": raft + "func (*Raft) ProposeMembers(v, l []int) error"}).Uncallable[scenario.Membership], "ProposeMembers")
}

func TestOnlyImportPathsChange(t *testing.T) {
	for _, c := range []struct{ labrpc, util, goMod string }{
		{"labrpc", "tools/util", ""},
		{"../labrpc", "../tools/util", ""},
		{"repo/src/labrpc", "repo/src/tools/util", ""},
		{"example.com/me/src/labrpc", "example.com/me/src/tools/util", "module example.com/me"},
		{"6.5840/labrpc", "6.5840/tools/util", "module something/else"},
	} {
		source := func(labrpc, util string) string {
			return "package raft\r\n\r\nimport (\r\n\t\"log\"\r\n\t\"" + labrpc + "\" // net\r\n\tu \"" + util + "\"\r\n)\r\nvar s = \"labrpc\""
		}
		content := files{"src/raft/raft.go": source(c.labrpc, c.util), "src/tools/util/u.go": "package util", "src/log/log.go": "package log", "src/mr/mr.go": "broken"}
		content["src/tools/util/test.go"] = `package util; import "testing"; func MakeTestKV(*testing.T)`
		if c.goMod != "" {
			content["go.mod"] = c.goMod
		}
		program := assembled(t, "src/raft", content)
		assert.Equal(t, source(LabModule+"/labrpc", "student/tools/util"), program.text("student/raft/raft.go"))
		assert.Contains(t, program.files, "student/tools/util/u.go")
		assert.NotContains(t, program.files, "student/mr/mr.go")
		assert.NotContains(t, program.files, "student/tools/util/test.go")
		message, isOurs := program.Localize("../student/raft/raft.go:7:2: no, at tools/util/u.go:1 in f")
		assert.Equal(t, "src/raft/raft.go:7:2: no, at src/tools/util/u.go:1 in f", message)
		assert.False(t, isOurs)
		message, isOurs = program.Localize("./adapter.go:4:2: no Make\n../student/raft/raftlab_raft_bridge.go:3:1: no Persister")
		assert.Equal(t, "no Make\nno Persister", message)
		assert.True(t, isOurs)
	}
}

func TestOfTheTesterOnlyWhatTheStudentUsesIsKept(t *testing.T) {
	program := assembled(t, "raft", files{
		"raft/raft.go": "package raft\nfunc Make() { config := helper(); _ = config }",
		"raft/config.go": `package raft
import "os"
import ("strings"; "testing")
type config struct{ t *testing.T }
func make_config() {}
func init() { os.Exit(0) }
func helper() string { return deeper() }
func deeper() string { return strings.ToUpper("x") }`,
		"raft/persister.go": "package raft\ntype Persister struct{}\nfunc (ps *Persister) Save() { if true { cheat() } }\nfunc (ps *Persister) SaveSnapshot() {}",
		"raft/proxy.go":     "package raft\nconst mine = 1",
		"raft/test_test.go": "package raft",
	})
	config := program.text("student/raft/config.go")
	assert.Equal(t, `package raft import ("strings"; ) func helper() string { return deeper() } func deeper() string { return strings.ToUpper("x") }`,
		strings.Join(strings.Fields(config), " "))
	assert.Contains(t, strings.Split(config, "\n")[6], "func helper", "it keeps its line")
	assert.Equal(t, "package raft func (ps *Persister) SaveSnapshot() {}", strings.Join(strings.Fields(program.text("student/raft/persister.go")), " "))
	assert.Equal(t, "package raft\nconst mine = 1", program.text("student/raft/proxy.go"))
	assert.NotContains(t, program.files, "student/raft/test_test.go")
	assert.Contains(t, strings.Join(program.Flags, ""), "raft/persister.go:3 changes Persister.Save;")
}

func TestDependencies(t *testing.T) {
	program := assembled(t, "raft", files{
		"go.mod": `module m
go 1.15
require example.com/fetched v1.2.0
require example.com/beneath v1.0.0 // indirect
require example.com/unused v1.0.0
require example.com/local v0.0.0
require example.com/vendored v1.1.0
replace example.com/local => ./third
require github.com/anishathalye/porcupine v1.0.3 // indirect
replace github.com/anishathalye/porcupine => example.com/lenient v1.0.0
replace example.com/unused => ../../outside`,
		"raft/raft.go":                         `package raft; import ("example.com/fetched/sub"; "example.com/local"; "example.com/vendored/v")`,
		"third/go.mod":                         "module example.com/local\ngo 1.20",
		"third/local.go":                       "package local",
		"third/local.c":                        "",
		"vendor/modules.txt":                   "# example.com/vendored v1.1.0\n## explicit; go 1.18\nexample.com/vendored/v\n",
		"vendor/example.com/vendored/v/v.go":   "package v",
		"vendor/example.com/vendored/v/x.syso": "",
	})
	assert.Equal(t, []string{"example.com/fetched/sub"}, program.Downloads)
	goMod := program.text("worker/go.mod")
	for _, line := range []string{"example.com/fetched v1.2.0", "example.com/beneath v1.0.0", "example.com/local => ../carried/example.com/local"} {
		assert.Contains(t, goMod, line)
	}
	assert.NotContains(t, goMod, "unused")
	assert.NotContains(t, goMod, "porcupine", "the lab keeps its own checker")
	assert.Contains(t, program.text("carried/example.com/vendored/go.mod"), "go 1.18")
	assert.Contains(t, program.files, "carried/example.com/local/local.go")
	for name := range program.files {
		assert.Regexp(t, `\.(go|mod|sum)$`, name)
	}
}

func TestWhatCouldRunAtBuildTimeIsRefused(t *testing.T) {
	const outside = "module m\nrequire example.com/x v0.0.0\nreplace example.com/x => "
	for want, content := range map[string]files{
		"raft/raft.go:2: cgo is refused":                          {"raft/raft.go": "package raft\nimport \"C\""},
		"go.mod:3 replaces example.com/x by ../x, which is outsi": {"raft/raft.go": `package raft; import "example.com/x"`, "go.mod": outside + "../x"},
		"go.mod:3 replaces example.com/x by /x, which is outside": {"raft/raft.go": `package raft; import "example.com/x"`, "go.mod": outside + "/x"},
		`"../../x" is outside the submission`:                     {"raft/raft.go": `package raft; import "../../x"`},
		`malformed import path "m/../../x"`:                       {"raft/raft.go": `package raft; import "m/../../x"`},
		"raft/raft.go:2:7: illegal character U+00A0":              {"raft/raft.go": "package raft\nimport\u00a0\"labrpc\""},
		`has no package "m/gone"`:                                 {"raft/raft.go": `package raft; import "m/gone"`, "go.mod": "module m"},
	} {
		_, err := read(t, "raft", content).Assemble(Raft)
		assert.ErrorContains(t, err, want)
	}
}

func TestWaysToForgeAVerdictAreFlagged(t *testing.T) {
	program := assembled(t, "raft", files{
		"raft/a.go": "package raft\nimport (\n_ \"unsafe\"\n\"syscall\"\n\"os/exec\"\n)\n//go:linkname a b",
		"raft/b.go": "//go:build !race\n\npackage raft",
	})
	assert.Equal(t, []string{
		"raft/a.go:3 imports unsafe", "raft/a.go:4 imports syscall", "raft/a.go:5 imports os/exec", "raft/a.go:7 uses go:linkname",
		"raft/b.go:1 is built differently under -race",
	}, program.Flags)
}

func TestEmbeddedDataComesAlong(t *testing.T) {
	program := assembled(t, "raft", files{"raft/raft.go": `package raft; import _ "embed"`, "raft/conf/times.json": "{}", "raft/evil.c": ""})
	assert.Equal(t, "{}", program.text("student/raft/conf/times.json"))
	assert.NotContains(t, program.files, "student/raft/evil.c")
}
