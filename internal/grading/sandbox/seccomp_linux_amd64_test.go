package sandbox

import (
	"syscall"
	"testing"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"github.com/stretchr/testify/require"
)

// Each of these only asks for the process's own id.
func init() {
	attempts["x32"] = func(string) error {
		_, _, errno := syscall.RawSyscall(uintptr(arch.X32.SeccompMask)|syscall.SYS_GETPID, 0, 0, 0)
		return errno // the filter sees the call even if the kernel has no x32
	}
	attempts["i386"] = func(string) error {
		page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			return err
		}
		copy(page, []byte{0xb8, 20, 0, 0, 0, 0xcd, 0x80, 0xc3}) // mov $20, %eax; int $0x80; ret
		closure := new(&page[0])
		(*(*func())(unsafe.Pointer(&closure)))()
		return nil
	}
}

func TestASystemCallOfAnotherArchitectureIsFatal(t *testing.T) {
	if !canFilter() {
		t.Skip("this kernel has no seccomp")
	}
	for _, other := range []string{"i386", "x32"} {
		t.Run(other, func(t *testing.T) {
			if err := commandTo(t, false, t.TempDir(), other, "").Run(); err != nil {
				t.Skip("this kernel takes no such call:", err)
			}
			require.EqualError(t, commandTo(t, true, t.TempDir(), other, "").Run(), "signal: bad system call")
		})
	}
}
