package rubric

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSampleOfVersion1Opens(t *testing.T) {
	r, err := Load("testdata/rubric-v1.toml")
	require.NoError(t, err)
	assert.Equal(t, "all-or-nothing", r.Credit)
	assert.Equal(t, "unscored", r.BeyondCourse)
	assert.ElementsMatch(t, []string{"snapshots", "windows"}, r.Require)
	assert.Equal(t, map[string]float64{
		"elections": 1, "replication": 2.5, "persistence": 3, "snapshots": 4, "rsm": 0,
		"kv": 6, "kv-snapshots": 7, "sessions": 8, "expiry": 9, "windows": 11,
	}, r.Weights)
}

func TestTheSampleOfVersion2Opens(t *testing.T) {
	r, err := Load("testdata/rubric-v2.toml")
	require.NoError(t, err)
	want := Default()
	want.BasicTests, want.Tests = "ordinary", map[string]float64{"kv/speed": 0.5}
	want.Costs.Safety, want.Costs.Race.Least, want.wasPerFault = Cost{Least: 6, Most: new(40.0)}, 1, true
	assert.Equal(t, want, r)
}

func TestTheSampleOfVersion3Opens(t *testing.T) {
	r, err := Load("testdata/rubric-v3.toml")
	require.NoError(t, err)
	want := Default()
	want.Layout, want.Costs.Safety = "mit-2025", Cost{Least: 6, Most: new(40.0)}
	assert.Equal(t, want, r)
}
