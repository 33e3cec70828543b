package sandbox

import (
	"os"
	"slices"
	"unsafe"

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
	err = seccomp.LoadFilter(seccomp.Filter{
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
	if err != nil {
		return err
	}
	return forbidOtherArchitectures(machine)
}

// forbidOtherArchitectures kills a program that makes a system call by another
// architecture's numbers, as one for amd64 can by those of i386 and x32. The
// filter above knows only this machine's, and the library allows what it does not know.
func forbidOtherArchitectures(machine *arch.Info) error {
	const (
		load      = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAtLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		decide    = unix.BPF_RET | unix.BPF_K

		number, architecture = 0, 4 // offsets in the kernel's seccomp_data
	)
	// Jt and Jf are how many instructions to skip if the test is true, and if it is false.
	filter := []unix.SockFilter{
		{Code: load, K: architecture},
		{Code: ifEqual, K: uint32(machine.ID), Jf: 3},
		{Code: load, K: number},
		{Code: ifAtLeast, K: uint32(arch.X32.SeccompMask), Jt: 1}, // x32 shares its architecture with amd64
		{Code: decide, K: unix.SECCOMP_RET_ALLOW},
		{Code: decide, K: unix.SECCOMP_RET_KILL_PROCESS},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
