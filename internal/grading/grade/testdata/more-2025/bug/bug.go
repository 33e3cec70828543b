package bug

import "os"

// Is reports whether the run has this mistake planted.
func Is(name string) bool { return os.Getenv("BUG") == name }
