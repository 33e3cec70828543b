package sandbox

import (
	"os"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// forbidden is what no Raft needs, and Landlock does not stop on every kernel.
var forbidden = slices.Concat(
	// The network. Landlock misses multipath TCP, which net.Listen uses.
	[]string{"socket", "io_uring_setup"},
	// Other processes, which could outlive the worker or escape its limits.
	[]string{"fork", "vfork", "kill", "tkill", "pidfd_open", "rt_sigqueueinfo", "rt_tgsigqueueinfo",
		"ptrace", "process_vm_readv", "process_vm_writev", "setpriority", "setsid", "setpgid", "unshare"},
	// The attributes of files outside the folder.
	[]string{"chmod", "fchmodat", "fchmodat2", "chown", "lchown", "fchownat", "utime", "utimes", "futimesat", "utimensat",
		"setxattr", "lsetxattr", "removexattr", "lremovexattr"},
	// Space that the watchdog does not see, or that outlasts the process.
	[]string{"fallocate", "memfd_create", "shmget", "msgget", "semget", "mq_open", "add_key", "keyctl"},
)

func canFilter() bool {
	_, err := arch.GetInfo("")
	return err == nil && seccomp.Supported()
}

func filterSystemCalls() error {
	if !canFilter() {
		return nil
	}
	machine, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	onThisMachine := slices.DeleteFunc(slices.Clone(forbidden), func(name string) bool {
		_, known := machine.SyscallNames[name]
		return !known
	})
	when := func(name string, op seccomp.Operation, firstArgument int) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{{Operation: op, Value: uint64(firstArgument)}}}
	}
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true,
		Flag:       seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{
			DefaultAction: seccomp.ActionAllow,
			Syscalls: []seccomp.SyscallGroup{
				{Action: seccomp.ActionErrno, Names: onThisMachine},
				// A filter cannot see clone3's flags. Told that there is no
				// such call, the C library falls back on clone.
				{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
				// The runtime needs these, but only for the process itself.
				{Action: seccomp.ActionErrno, NamesWithCondtions: []seccomp.NameWithConditions{
					when("clone", seccomp.BitsNotSet, unix.CLONE_THREAD),
					when("tgkill", seccomp.NotEqual, os.Getpid()),
					when("prlimit64", seccomp.NotEqual, 0),
				}},
			},
		},
	})
}
