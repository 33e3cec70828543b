package historyfile_test

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

func Example() {
	file, err := historyfile.Read(strings.NewReader(`
		{:process 0, :type :invoke, :f :write, :value 3}
		{:process 0, :type :ok,     :f :write, :value 3}
		{:process 1, :type :invoke, :f :read,  :value nil}
		{:process 1, :type :ok,     :f :read,  :value nil}
	`), historyfile.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(file.Format, file.Model)
	fmt.Println(linearizability.Check(file.History, linearizability.Options{}).Summary())
	// Output:
	// edn register
	// stale read: saw nil; possible: 3
}
