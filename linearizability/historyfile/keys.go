package historyfile

import (
	"cmp"
	"fmt"

	"github.com/raftlab/raftlab/linearizability"
)

// keyUse has the first line on which a call has its key in its value, and the
// first on which a call has no key. Only the length of a cas's value says whether
// that begins with a key. If the other calls disagree, it cannot be read for sure.
type keyUse struct {
	inValue, casInValue int
	none, casNone       int
}

// note takes in a call, and fails if that makes the file ambiguous.
func (k *keyUse) note(e *entry, kind linearizability.Kind, keyWasInValue bool) error {
	casLine := 0
	if kind == linearizability.CAS {
		casLine = e.line
	}
	switch {
	case keyWasInValue:
		k.inValue, k.casInValue = cmp.Or(k.inValue, e.line), cmp.Or(k.casInValue, casLine)
	case e.key.shape == absent:
		k.none, k.casNone = cmp.Or(k.none, e.line), cmp.Or(k.casNone, casLine)
	}
	const cure = "give every call a key, or none"
	switch {
	case k.casInValue > 0 && k.none > 0:
		return fmt.Errorf("the value of the cas on line %d begins with a key, but the call on line %d has no key: %s", k.casInValue, k.none, cure)
	case k.casNone > 0 && k.inValue > 0:
		return fmt.Errorf("the cas on line %d is [old new] with no key, but the value on line %d begins with a key: %s", k.casNone, k.inValue, cure)
	}
	return nil
}
