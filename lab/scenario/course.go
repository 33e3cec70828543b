package scenario

// courseParts gives the part of MIT's labs that a stage belongs to: up to 2023, in
// 2024, and from 2025. A scenario has a row of its own if it is in another part than its stage.
var courseParts = map[string][3]string{
	"elections":           {"2A", "3A", "3A"},
	"replication":         {"2B", "3B", "3B"},
	"persistence":         {"2C", "3C", "3C"},
	"snapshots":           {"2D", "3D", "3D"},
	"rsm":                 {"", "", "4A"},
	"rsm/snapshot":        {"", "", "4C"},
	"rsm/random":          {"", "", "4C"},
	"rsm/search":          {"", "", "4C"},
	"kv":                  {"3A", "4A", "4B"},
	"kv-snapshots":        {"3B", "4B", "4C"},
	"kvsrv":               {"", "2", "2"},
	"lock":                {"", "", "2"},
	"controller":          {"4A", "5A", ""},
	"shardkv":             {"4B", "5B", "5A"},
	"shardkv/static":      {"4B", "5A", "5A"},
	"shardkv/wrong-group": {"4B", "5A", "5A"},
	"shard-deletion":      {"4B", "5B", ""},
	"shard-availability":  {"4B", "5B", ""},
	"mover":               {"", "", "5C"},
	"mover/deletion":      {"", "", "5A"},
	"mover/availability":  {"", "", "5A"},
	"mover/basic":         {"", "", "5B"},
	"mover/recovery":      {"", "", "5B"},
}

// CoursePart returns the part of MIT's labs of a year that asks for what the
// scenario tests, such as "3B". It is "" if no part does.
func (s Scenario) CoursePart(year int) string {
	parts, found := courseParts[s.Name]
	if !found {
		parts = courseParts[string(s.Stage)]
	}
	switch {
	case year < s.Since:
		return ""
	case year <= 2023:
		return parts[0]
	case year == 2024:
		return parts[1]
	}
	return parts[2]
}
