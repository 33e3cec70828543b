# Grades the class in submissions/ on several machines, and merges the reports.
# Save it as .github/workflows/grade.yml in a private repository.
name: Grade the class
on: workflow_dispatch
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - name: Refuse a public repository
        if: ${{ !github.event.repository.private }}
        run: |
          echo "Anyone could read the submissions, the grades and the reference. Make this repository private."
          exit 1
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "@GO_NUMBER@"
          cache: false
      - name: Install raftlab
        run: |
          @INSTALL@
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Grade
        run: |
          cat > "$RUNNER_TEMP/rubric.toml" <<'END OF RUBRIC'
          @RUBRIC@
          END OF RUBRIC
          raftlab grade submissions --as class --seed @SEED@ --rubric "$RUNNER_TEMP/rubric.toml" \
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} \
            --format json --output shard-${{ matrix.shard }}.json || [ $? -ne 2 ]
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
  merge:
    needs: grade
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "@GO_NUMBER@"
          cache: false
      - name: Install raftlab
        run: |
          @INSTALL@
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Merge
        run: |
          raftlab merge shard-*.json --format json --output grades.json || [ $? -ne 2 ]
          raftlab merge grades.json --format csv --output grades.csv || [ $? -ne 2 ]
      - uses: actions/upload-artifact@v7
        with:
          name: grades
          path: grades.*
