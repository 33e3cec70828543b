# Grades a student's repository on each push, for GitHub Classroom.
# Save it as .github/workflows/classroom.yml in the assignment's template.
name: Autograding Tests
on: [push, workflow_dispatch, repository_dispatch]
permissions:
  checks: write
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    if: github.actor != 'github-classroom[bot]'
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
      - name: Grade
        id: raftlab
        run: |
          cat > "$RUNNER_TEMP/rubric.toml" <<'END OF RUBRIC'
          @RUBRIC@
          END OF RUBRIC
          raftlab grade . --as submission --rubric "$RUNNER_TEMP/rubric.toml" \
            --format classroom --output "$RUNNER_TEMP/result.json" || [ $? -ne 2 ]
          echo "result=$(base64 -w0 "$RUNNER_TEMP/result.json")" >> "$GITHUB_OUTPUT"
      - uses: classroom-resources/autograding-grading-reporter@v1
        env:
          RAFTLAB_RESULTS: ${{ steps.raftlab.outputs.result }}
        with:
          runners: raftlab
