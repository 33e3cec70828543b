package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	// launcherName is the os.Args[0] under which this binary is the launcher.
	launcherName = "raftlab-launcher"
	// A write past maxFileSize fails, which a debug log does not notice.
	maxFileSize = 64 << 20
	// nobody stands in for root, who could undo too much on a kernel without Landlock.
	nobody = 65534
)

// Contain changes cmd, not yet started, so that it runs contained in cmd.Dir.
func Contain(cmd *exec.Cmd, limits Limits) error {
	if cmd.Dir == "" {
		return errors.New("a contained program needs a folder of its own")
	}
	cmd.Args = append([]string{launcherName, fmt.Sprint(limits.CPU.Nanoseconds(), limits.Memory), cmd.Path}, cmd.Args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.Path = "/proc/self/exe"
	return nil
}

// StopAsGroup makes cmd, if it is cancelled, take its children with it. The go
// command would leave its compilers running.
func StopAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// Gaps says what a contained program can still do on this machine.
func Gaps() []string {
	var gaps []string
	const stopsTruncation = 3
	switch version, err := landlocksys.LandlockGetABIVersion(); {
	case err != nil:
		gaps = append(gaps, "this kernel has no Landlock, so student code can reach files outside its folder")
	case version < stopsTruncation:
		gaps = append(gaps, "this kernel's Landlock is old, so student code can empty files outside its folder")
	}
	if !canFilter() {
		gaps = append(gaps, "seccomp is not available, so student code can reach the network and start processes")
	}
	return gaps
}

// Any binary that can call Contain is its own launcher, test binaries included.
func init() {
	if len(os.Args) > 3 && os.Args[0] == launcherName {
		err := launch(os.Args[1], os.Args[2], os.Args[3:])
		fmt.Println("raftlab: cannot contain the worker:", err) // where the runner will quote it
		os.Exit(1)
	}
}

// launch returns only if it fails.
func launch(limits, program string, args []string) error {
	// Opened now, because the path to it may be closed to nobody.
	binary, err := unix.Open(program, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("open %s: %w", program, err)
	}
	// The limits come last, as they are the program's and may not suit the launcher.
	if err := errors.Join(fenceIn(program), leaveRoot(), filterSystemCalls(), setLimits(limits)); err != nil {
		return err
	}
	return syscall.Exec(fmt.Sprintf("/proc/self/fd/%d", binary), args, os.Environ())
}

func setLimits(argument string) error {
	var limits Limits
	if _, err := fmt.Sscan(argument, &limits.CPU, &limits.Memory); err != nil {
		return err
	}
	lower := func(resource int, to uint64) error {
		var now unix.Rlimit
		if err := unix.Getrlimit(resource, &now); err != nil {
			return err
		}
		return unix.Setrlimit(resource, &unix.Rlimit{Cur: min(to, now.Max), Max: min(to, now.Max)})
	}
	return errors.Join(
		lower(unix.RLIMIT_CPU, uint64(limits.CPU.Seconds())), lower(unix.RLIMIT_DATA, limits.Memory),
		lower(unix.RLIMIT_FSIZE, maxFileSize), lower(unix.RLIMIT_CORE, 0))
}

// fenceIn leaves the working folder, the program, the C library that a binary
// built with -race loads, and the time zones that a log may be kept in.
func fenceIn(program string) error {
	return landlock.V10.BestEffort().Restrict(
		landlock.RWDirs("."),
		landlock.ROFiles(program),
		landlock.RODirs("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store", "/usr/share/zoneinfo").IgnoreIfMissing(),
		landlock.ROFiles("/etc/ld.so.cache", "/dev/urandom").IgnoreIfMissing(),
		landlock.RWFiles(os.DevNull).IgnoreIfMissing())
}

func leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	// In a container with one user, or no capabilities, root is an ordinary user already.
	if err := os.Chown(".", nobody, nobody); errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EPERM) {
		return nil
	}
	return errors.Join(
		syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody),
		// A change of user forgets the wish to die with the grader.
		unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0))
}
