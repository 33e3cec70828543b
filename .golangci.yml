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
    # The import rules of docs/design/architecture.md. Tests may import more.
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
        kvsrv:
          list-mode: strict
          files: ["${base-path}/kvsrv/**", "!$test"]
          allow: [$gostd, github.com/raftlab/raftlab/labrpc]
        shardkv:
          list-mode: strict
          files: ["${base-path}/shardkv/**", "!$test"]
          allow:
            - $gostd
            - github.com/raftlab/raftlab/labrpc
            - github.com/raftlab/raftlab/raft
            - github.com/raftlab/raftlab/kvraft
            - github.com/raftlab/raftlab/shardkv
        linearizability:
          list-mode: strict
          files: ["${base-path}/linearizability/*.go", "!$test"]
          allow: [$gostd, golang.org/x/sync, github.com/anishathalye/porcupine]
        lab:
          list-mode: strict
          files: ["${base-path}/lab/**", "${base-path}/internal/lab/**", "!$test"]
          allow:
            - $gostd
            - golang.org/x/sync
            - github.com/raftlab/raftlab/lab
            - github.com/raftlab/raftlab/internal/lab
            - github.com/raftlab/raftlab/raft/raftapi
            - github.com/raftlab/raftlab/kvraft/kvapi
            - github.com/raftlab/raftlab/shardkv/shardapi
            - github.com/raftlab/raftlab/linearizability$
        traces:
          list-mode: strict
          files: ["${base-path}/traces/**", "!$test"]
          allow:
            - $gostd
            - github.com/raftlab/raftlab/internal/lesson
            - github.com/raftlab/raftlab/internal/fileio
            - github.com/raftlab/raftlab/lab/record
            - github.com/raftlab/raftlab/lab/script
        lesson:
          list-mode: lax
          files: ["${base-path}/internal/lesson/**", "${base-path}/internal/fileio/**", "!$test"]
          deny:
            - { pkg: github.com/raftlab/raftlab/traces, desc: "lessons' parts lie below traces" }
            - { pkg: github.com/raftlab/raftlab/internal/view, desc: "views lie above traces" }
            - { pkg: github.com/raftlab/raftlab/internal/grading, desc: "lessons do not depend on the grader" }
        check:
          list-mode: strict
          files: ["${base-path}/internal/lab/check/**", "!$test"]
          allow: [$gostd, github.com/raftlab/raftlab/lab/record]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
