package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBundlesAreThoseOfTheModules(t *testing.T) {
	files, err := bundle("../../view/page")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		kept, err := os.ReadFile(file.Path)
		require.NoError(t, err)
		isFresh := bytes.Equal(kept, file.Contents)
		assert.True(t, isFresh, "%s is out of date; run go generate ./internal/view/page", file.Path)
	}
}
