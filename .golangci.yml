version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - wastedassign
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T" }]
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
        - name: var-declaration
    # The import rules of docs/architecture.md. Tests may import more.
    depguard:
      rules:
        labrpc:
          list-mode: strict
          files: ["**/labrpc/**", "!$test"]
          allow: [$gostd, github.com/raftlab/raftlab/labrpc]
        raft:
          list-mode: strict
          files: ["${base-path}/raft/**", "!$test"]
          allow: [$gostd, github.com/raftlab/raftlab/labrpc, github.com/raftlab/raftlab/raft]
        kvraft:
          list-mode: strict
          files: ["${base-path}/kvraft/**", "!$test"]
          allow:
            - $gostd
            - golang.org/x/sync
            - github.com/raftlab/raftlab/labrpc
            - github.com/raftlab/raftlab/raft
            - github.com/raftlab/raftlab/kvraft
        linearizability:
          list-mode: strict
          files: ["${base-path}/linearizability/*.go", "!$test"]
          allow: [$gostd, golang.org/x/sync, github.com/anishathalye/porcupine]
        lab:
          list-mode: strict
          files: ["${base-path}/lab/**", "!$test"]
          allow:
            - $gostd
            - golang.org/x/sync
            - github.com/raftlab/raftlab/lab
            - github.com/raftlab/raftlab/raft/raftapi
            - github.com/raftlab/raftlab/kvraft/kvapi
            - github.com/raftlab/raftlab/linearizability$
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
