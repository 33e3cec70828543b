package historyfile

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string, opts Options) *File {
	t.Helper()
	file, err := Read(strings.NewReader(text), opts)
	require.NoError(t, err, text)
	return file
}

func described(file *File) string {
	var operations []string
	for _, o := range file.History {
		operations = append(operations, o.String())
	}
	return strings.Join(operations, "; ")
}

func sample(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(tb, err)
	return string(text)
}

func TestSamplesHoweverTheyAreSaved(t *testing.T) {
	for name, want := range map[string]struct {
		model      Model
		operations string
	}{
		"lost-write.jsonl": {KV, "append guests Zoë → ok; append guests +Max → ok; add till 10 → 10; withdraw till 25 → INSUFFICIENT_FUNDS; get guests → +Max"},
		"versioned.jsonl": {Versioned, "get-versioned lock → NO_KEY; put-versioned lock one at version 0 → unknown; " +
			"put-versioned lock two at version 0 → WRONG_VERSION; get-versioned lock → one at version 1"},
		"stale-read.edn":     {Register, "write 1 → ok; cas 1 2 → ok; write 3 → unknown; read → 1"},
		"failed-write.log":   {Register, "write 7 → failed; read → 7"},
		"flat-keyed-cas.edn": {Register, "write a x → ok; cas a nil y → failed; cas a x z → ok; read b → nil; read a → z"},
		"array.json":         {Register, "write 3 → ok; read → 3"},
		"one-step-txn.edn":   {Register, "write x 2 → ok; read x → 2"},
		"coloured.log":       {Register, "write 1 → ok; write 2 → ok; read → 2"},
		"bare-number.log":    {Register, "write 1 → ok; write 2 → ok; read → 2"},
	} {
		text := sample(t, name)
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{
			text, "\uFEFF" + text, utf16, strings.TrimSpace(text),
			strings.ReplaceAll(text, "\n", "\r\n"),
			"\n \n" + strings.ReplaceAll(text, "\n", "\n\t\n"),
			strings.NewReplacer("invoke", "INVOKE", "type", "Type", "read", "Read", "\t", "  ").Replace(text),
		} {
			file := read(t, saved, Options{})
			assert.Equal(t, want.model, file.Model, name)
			assert.Equal(t, want.operations, described(file), name)
		}
	}
}

func TestForms(t *testing.T) {
	for text, want := range map[string]string{
		"":       "",
		" \r\n":  "",
		"[\n]\n": "",
		`{"process":1,"type":"invoke","f":"add","value":10.0}`:                                                                     "add 10 → unknown",
		`(#jepsen.history.Op{:f :write :time 1.5e3 :process 0 :value +3N #_ :key :type :invoke :c \} :e #object[A "}"] :r ##Inf})`: "write 3 → unknown",
		`{:process 0 :type :invoke :f :put :key "é;" :value "\u00e9\ud83d\ude00\"\n"}`:                                             `put "é;" "é😀\"\n" → unknown`,
		`{:process 0 :type :invoke :f :read :value [7 nil]} {:process 0 :type :ok :f :read :value [7 2]}
		 {:process 0 :type :invoke :f :cas :value [7 [2 3]]} {:process 0 :type :info :f :cas :value :timed-out}`: "read 7 → 2; cas 7 2 3 → unknown",
		"3\t:invoke\t:cas\t[1 2]\n3\t:info\t:cas\t[1 2]\t:timeout\n":                                                  "cas 1 2 → unknown",
		"2020-01-02 10:00:00,123{GMT}\tINFO\t[jepsen worker 3] jepsen.print: 3\t:invoke\t:write\t4\n":                 "write 4 → unknown",
		`{"process":1,"type":"invoke","f":"put","value":9007199254740993}`:                                            "put 9007199254740993 → unknown",
		`{"process":1,"type":"invoke","f":"get"}` + "\n" + `{"process":2,"type":"invoke","f":"cas","value":[null,1]}`: "read → unknown; cas nil 1 → unknown",
	} {
		assert.Equal(t, want, described(read(t, text, Options{})), text)
	}
}

func TestAKeyedCASInEveryFormAndFormat(t *testing.T) {
	for _, value := range []string{`["a", 1, 2]`, `["a", [1, 2]]`} {
		for _, entry := range []string{
			`{:process 0 :type :TYPE :f :cas :value VALUE}`,
			`{"process":0,"type":"TYPE","f":"cas","value":VALUE}`,
			`INFO jepsen.util - 0 :TYPE :cas VALUE`,
		} {
			line := func(typ string) string { return strings.NewReplacer("TYPE", typ, "VALUE", value).Replace(entry) + "\n" }
			for typ, outcome := range map[string]string{"ok": "ok", "fail": "failed", "info": "unknown"} {
				assert.Equal(t, "cas a 1 2 → "+outcome, described(read(t, line("invoke")+line(typ), Options{})), line(typ))
			}
		}
	}
	repeatsItsKey := `[{"process":0,"type":"invoke","f":"cas","key":"a","value":["a",1,2]},{"process":0,"type":"ok","f":"cas","value":[1,2]}]`
	assert.Equal(t, "cas a 1 2 → ok", described(read(t, repeatsItsKey, Options{})))
}

func TestAnArrayHoweverItIsLaidOut(t *testing.T) {
	var entries []json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(sample(t, "array.json")), &entries))
	oneLine, err := json.Marshal(entries)
	require.NoError(t, err)
	indented, err := json.MarshalIndent(entries, "", "\t")
	require.NoError(t, err)
	for text, line := range map[string]int{string(oneLine): 1, string(indented): 16} {
		file := read(t, text, Options{})
		assert.Equal(t, "json", file.Format)
		assert.Equal(t, "write 3 → ok; read → 3", described(file))
		assert.Equal(t, line, file.History[1].Line)
		assert.Less(t, file.History[0].Return, file.History[1].Call)
	}
}

func TestTransactionsOfOneStep(t *testing.T) {
	for text, want := range map[string]string{
		`[{"process":0,"type":"invoke","f":"txn","value":[["r",7,null]]},{"process":0,"type":"ok","f":"txn","value":[["r",7,2]]}]`: "read 7 → 2",
		"0\t:invoke\t:txn\t[[:w 7 2]]\n0\t:info\t:txn\t:timed-out\n":                                                               "write 7 2 → unknown",
		"{:process 0 :type :invoke :value [[:w 7 2]]} {:process 0 :type :fail :value [[:w 7 2]]}":                                  "write 7 2 → failed",
	} {
		assert.Equal(t, want, described(read(t, text, Options{})), text)
	}
}

func TestOtherProgramsLinesAnywhereInALog(t *testing.T) {
	log := sample(t, "coloured.log")
	for _, other := range []string{"4711", "200 : OK", `{"level":"info"}`, "{:nodes [1 2]}", "(node:7) Warning", "#1 [internal] load", "\x1b[1mEverything looks good!\x1b[0m"} {
		file := read(t, other+"\n"+strings.Replace(log, "\n", "\n"+other+"\n", 1)+other, Options{})
		assert.Equal(t, "write 1 → ok; write 2 → ok; read → 2", described(file), other)
		assert.Equal(t, 3, file.SkippedLines, other)
	}
}

func TestWhatIsNotJudgedIsCounted(t *testing.T) {
	file := read(t, sample(t, "failed-write.log")+"2 :invoke :read nil\n2 :ok :read nil\n", Options{NilIsUnobserved: true})
	assert.Equal(t, "write 7 → failed; read → 7", described(file))
	assert.Equal(t, []int{1, 1, 1}, []int{file.NilReads, file.Nemesis, file.SkippedLines})
}

func TestAModelCanBeChosen(t *testing.T) {
	assert.Equal(t, "put 7 → failed; get → 7", described(read(t, sample(t, "failed-write.log"), Options{Model: KV})))
	_, err := Read(strings.NewReader(sample(t, "stale-read.edn")), Options{Model: KV})
	assert.EqualError(t, err, "line 5: the kv model has no cas; the register model has")
}

func TestFlawsNameTheirLine(t *testing.T) {
	const (
		edn  = "{:process 0 :type :invoke :f :put :key 1 :value 2}\n"
		json = `{"process":0,"type":"invoke","f":"get"}` + "\n"
		log  = "INFO jepsen.util - 0 :invoke :read nil\n"
	)
	for _, c := range []struct{ text, want string }{
		{edn + "{:process 1 :type :ok :f :put}", `line 2: process "1" has no open call`},
		{edn + "{:process 0 :type :ok :f :get}", "line 2: the completion is of get, but its call on line 1 is of put"},
		{edn + "{:process 0 :type :fail :f :put :key 2}", `line 2: the completion is for key "2"`},
		{edn + "{:process 0 :type :ok :f :put :value 3}", "line 2: the completion has another value"},
		{edn + "\n" + edn, `line 3: process "0" makes a second call while its call on line 1 is open`},
		{edn + "{:process 1 :type :invoke :f :pop}", `line 2: unknown operation "pop"`},
		{edn + "{:process 1 :type :begin :f :get}", `line 2: unknown type "begin"`},
		{edn + "{:process 1 :type :invoke :f :cas :value 1}", "line 2: the value of cas must be a pair"},
		{edn + "{:process 1 :type :invoke :f :cas :value [1 2 3 4]}", "line 2: the value of cas must be a pair"},
		{edn + "{:process 1 :type :invoke :f :cas :key 7 :value [1 2 3]}", `line 2: a cas of three values is [key old new], but its first value is "1"`},
		{log + "1 :invoke :cas [1 2 3]\n", "line 2: the value of the cas on line 2 begins with a key, but the call on line 1 has no key"},
		{"0 :invoke :cas [1 2]\n1 :invoke :write [1 2]\n", "line 2: the cas on line 1 is [old new] with no key"},
		{"0 :invoke :cas [1 2 3]\n0 :ok :cas [4 2 3]\n", `line 2: the completion is for key "4"`},
		{"0 :invoke :cas [1 2 3]\n0 :ok :cas [1 2 4]\n", "line 2: the completion has another value"},
		{edn + "{:process 1 :process 2}", "line 2: the map has two values for :process"},
		{edn + "{:process 0\n:type :ok", "line 2: the entry is cut off"},
		{edn + `{:value "ab`, "line 2: the entry is cut off"},
		{"[" + edn + edn[:20] + "\n]", "line 2: the ] on line 3 closes nothing"},
		{"[" + edn, "line 2: the file is cut off"},
		{edn + "42", "line 2: expected a map"},
		{edn + "{:value " + strings.Repeat("[", 100), "line 2: the entry is nested deeper"},
		{edn + `{:value "` + strings.Repeat("x", maxEntrySize), "line 2: the entry is longer"},
		{json + json[:20], "line 2: the entry is not one whole JSON object"},
		{json + `{"process":0,"type":"ok","f":"get","val":1}`, "line 2: the entry has no value"},
		{json + `{"process":0,"type":"ok","f":"get","refusal":"BUSY"}`, `line 2: unknown refusal "BUSY"`},
		{json + `{"process":1,"type":"invoke","f":"add","value":1.5}`, "line 2: the value of add must be a whole number"},
		{json + "{\"value\":\"\xe9\"}", "line 2: the entry is not UTF-8"},
		{json + `{"x":` + strings.Repeat("[", 100), "line 2: the entry is nested deeper"},
		{json + `{"value":"` + strings.Repeat("x", maxEntrySize), "line 2: the entry is longer"},
		{"[" + json, "line 2: the file is cut off: the bracket on line 1"},
		{"[" + json + json + "]", "line 2: the entry is not one whole JSON object"},
		{"[" + json + ",\n\n7]", "line 4: expected an object"},
		{"[" + json + ",\r\n{\n\"process\": 1}]", `line 3: the entry has no "type"`},
		{json + json[:20] + "\n" + json, "line 2: the entry is not one whole JSON object"},
		{edn + "{:process 1 :type :invoke :f :txn :value [[:r 1 nil] [:w 2 3]]}", "line 2: this transaction has 2 steps"},
		{edn + "{:process 1 :type :invoke :f :txn :value [[:append 1 2]]}", "line 2: this transaction works on a list"},
		{edn + "{:process 1 :type :invoke :f :txn :value []}", "line 2: a transaction must hold one step"},
		{edn + "{:process 1 :type :invoke :f :txn :value [[:d 1 2]]}", `line 2: unknown step "d"`},
		{`{"format":"raftlab-history","version":2}`, `line 1: format "raftlab-history", version "2" is unknown`},
		{edn + "{:process 1 :type :invoke :f :put :value 1 :version 0}", "line 1: this put has no version"},
		{log + "1 :invoke :add 1\n", "line 2: add with read looks like a Jepsen counter"},
		{log + "1 :invoke :cas [1 2]\n2 :invoke :append 1\n", "line 3: append belongs to the kv model"},
		{log + "INFO jepsen.util - 0 :ok :read\n", "line 2: the entry is cut off"},
		{log + "INFO jepsen.util - 0 :o\n" + log, "line 2: the entry is cut off"},
		{log + "INFO jeps", "line 2: the entry is cut off"},
		{log[:len(log)-1] + "\r" + log, "line 1: a line ends with CR alone"},
		{json[:len(json)-1] + "\r" + json, `line 2: process "0" makes a second call`},
		{"Dear diary,\nnothing happened.\n", "line 1: no operation was recognised"},
		{"; only a comment\n", "line 1: no operation was recognised"},
	} {
		_, err := Read(strings.NewReader(c.text), Options{})
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	broken := errors.New("the disk is gone")
	for _, name := range []string{"lost-write.jsonl", "stale-read.edn", "failed-write.log"} {
		text := sample(t, name) + strings.Repeat("\n", 100_000)
		_, err := Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)), Options{})
		assert.ErrorIs(t, err, broken, name)
	}
}

func TestAStreamPastTheLimitIsRefused(t *testing.T) {
	_, err := io.ReadAll(&boundedReader{r: strings.NewReader("ab"), size: MaxSize - 1})
	assert.ErrorIs(t, err, ErrTooLarge)
}
