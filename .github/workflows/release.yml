name: Release
on: workflow_dispatch
permissions:
  contents: write
concurrency: release
jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
      - name: Make the release
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          make release
          git push --atomic --follow-tags origin main
          version=$(.venv/bin/cz version --project)
          .venv/bin/cz changelog --dry-run "$version" > "$RUNNER_TEMP/notes.md"
          gh release create "v$version" --notes-file "$RUNNER_TEMP/notes.md" dist/*.whl
      # Here and not in a workflow of its own: what this token pushes starts no other.
      - name: Merge it back into develop, where that branch exists
        run: |
          if git show-ref --quiet refs/remotes/origin/develop; then
            git switch develop
            git merge --no-edit main
            git push origin develop
          fi
