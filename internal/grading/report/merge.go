package report

import (
	"fmt"
	"slices"
	"strings"
)

// Merge reads reports and joins them. It refuses what would give a class
// wrong grades in silence: other settings, a missing shard, a name twice.
func Merge(files ...string) (*Report, error) {
	merged := &Report{Version: Version, Picked: true, HasRoster: true, Submissions: []Submission{}}
	origins := map[string]string{}
	shards := map[Shard]bool{}
	for i, file := range files {
		r, err := Read(file)
		if err != nil {
			return nil, err
		}
		if i > 0 && r.Settings != merged.Settings {
			return nil, fmt.Errorf("%s and %s were graded differently: %s", files[0], file, strings.Join(settingChanges(merged.Settings, r.Settings), "; "))
		}
		for _, s := range r.Submissions {
			if other, seen := origins[s.Name]; seen {
				return nil, fmt.Errorf("the submission %q is in both %s and %s", s.Name, other, file)
			}
			origins[s.Name] = file
		}
		shards[r.Shard] = true
		merged.Settings, merged.Picked, merged.HasRoster = r.Settings, merged.Picked && r.Picked, merged.HasRoster && r.HasRoster
		if r.Gradebook != nil {
			merged.Gradebook = r.Gradebook
		}
		merged.Caveats = append(merged.Caveats, r.Caveats...)
		merged.PassedOver = append(merged.PassedOver, r.PassedOver...)
		merged.Submissions = append(merged.Submissions, r.Submissions...)
	}
	for shard := range shards {
		for sibling := (Shard{1, shard.Count, shard.Class}); sibling.Index <= shard.Count; sibling.Index++ {
			if !shards[sibling] {
				return nil, fmt.Errorf("shard %d/%d is missing, or was graded from another list of submissions", sibling.Index, sibling.Count)
			}
		}
	}
	slices.Sort(merged.Caveats)
	merged.Caveats = slices.Compact(merged.Caveats)
	slices.SortStableFunc(merged.PassedOver, func(a, b PassedOver) int { return strings.Compare(a.Name, b.Name) })
	merged.PassedOver = slices.Compact(merged.PassedOver)
	slices.SortFunc(merged.Submissions, func(a, b Submission) int { return strings.Compare(a.Name, b.Name) })
	merged.FlagCopies()
	merged.FillMissing()
	return merged, nil
}
