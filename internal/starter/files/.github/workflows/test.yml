# GitHub runs the tests each time you push. The run fails until you have finished
# the seven main stages, and its log ends with your progress. To test only the
# stages that you have finished, change the last line. For example:
#
#   go test -race ./raft -run 'elections|replication'
name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go test -race -timeout 30m ./...
