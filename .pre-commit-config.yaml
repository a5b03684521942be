# Install with: make hooks
default_install_hook_types: [commit-msg, pre-push]
repos:
  - repo: local
    hooks:
      - id: conventional-commit
        name: The message is a conventional commit
        entry: .venv/bin/cz check --allow-abort --commit-msg-file
        language: system
        stages: [commit-msg]
      - id: production-days
        name: Production is pushed to from Monday to Thursday
        entry: .venv/bin/python scripts/production_days.py
        language: system
        stages: [pre-push]
        always_run: true
        pass_filenames: false
        fail_fast: true
      - id: checks
        name: Lint, types, dead code and tests
        entry: make lint test
        language: system
        stages: [pre-push]
        always_run: true
        pass_filenames: false
