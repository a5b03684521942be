"""The hooks and the release command, on a throwaway repository."""

import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from scripts.production_days import objection

ROOT = Path(__file__).parents[1]
VERSIONED = ("pyproject.toml", "sdk/python/pyproject.toml", "sdk/typescript/package.json")


@pytest.fixture
def shell(tmp_path):
    for name in (*VERSIONED, ".pre-commit-config.yaml", "scripts/production_days.py", ".gitignore"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / ".venv").symlink_to(sys.prefix)

    def run(command):
        return subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)

    setup = "git init -q && git config user.name T && git config user.email t@example.com"
    assert run(f"{setup} && git add . && .venv/bin/pre-commit install").returncode == 0
    return run


def test_only_conventional_commits_are_taken_and_they_make_the_release(shell, tmp_path):
    assert shell("git commit -m 'did some things'").returncode != 0
    assert shell("git commit -m 'feat: send faxes'").returncode == 0
    bump = shell(".venv/bin/cz bump --yes")
    assert bump.returncode == 0, bump.stderr
    version = shell("git describe").stdout.strip().removeprefix("v")
    assert "send faxes" in (tmp_path / "CHANGELOG.md").read_text()
    for name in VERSIONED:
        assert f'"{version}"' in (tmp_path / name).read_text()


def test_the_push_hook_runs_the_checks(shell):
    shell("git commit -m 'feat: a' && git init -q --bare remote.git")
    shell(r"printf 'lint:\n\ttrue\ntest:\n\techo the tests fail; false\n' > Makefile")
    pushed = shell("git push remote.git HEAD:refs/heads/main")
    assert (pushed.returncode, "the tests fail" in pushed.stdout) == (1, True)


def test_production_is_closed_from_friday_to_sunday():
    week = [datetime(2027, 1, 4) + timedelta(days=n) for n in range(7)]
    assert [bool(objection("refs/heads/production", day)) for day in week] == [False] * 4 + [
        True
    ] * 3
    assert not any(objection("refs/heads/main", day) for day in week)
