package labrpc

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// lossy arrives as zero.
type lossy int

func (lossy) GobEncode() ([]byte, error) { return nil, nil }
func (*lossy) GobDecode([]byte) error    { return nil }

func TestAMessageArrivesAsGobWouldDecodeIt(t *testing.T) {
	type appendArgs struct {
		Term    int
		Entries []int
	}
	type withHidden struct{ Term, hidden int }
	type withLossy struct{ Term lossy }
	entries := []int{1}
	for _, message := range []any{
		appendArgs{3, nil}, appendArgs{3, entries[:0]}, appendArgs{3, entries}, withHidden{1, 2}, withLossy{4},
	} {
		var wire bytes.Buffer
		want := reflect.New(reflect.TypeOf(message)).Interface()
		require.NoError(t, gob.NewEncoder(&wire).Encode(message))
		require.NoError(t, gob.NewDecoder(&wire).Decode(want))

		var c codec
		for range 2 { // the first also describes the type
			sealed, err := c.seal(reflect.ValueOf(message))
			require.NoError(t, err)
			entries[0]++
			require.Equal(t, want, sealed.value.Interface())
			entries[0]--
		}
	}
}
