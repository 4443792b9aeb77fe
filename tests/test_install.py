"""Installed outside the checkout, the product does the same."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import programs

pytestmark = pytest.mark.skipif(
    not os.environ.get("WORKBOOK_BUILDER_FULL_TESTS"), reason="downloads a build back end"
)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_the_same_bytes(source, tmp_path, built):
    def run(*words, **options):
        return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout

    clone, site, pip = tmp_path / "clone", tmp_path / "site", (sys.executable, "-m", "pip")
    left_out = shutil.ignore_patterns(".*", "build", "output", "*.egg-info", "__pycache__")
    shutil.copytree(programs.ROOT, clone, ignore=left_out)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, clone)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        for words in (("init",), ("add", "."), (*author, "commit", "-m", "test")):
            run("git", *words, cwd=clone)
        requirement = f"git+{clone.as_uri()}"
    run(*pip, "install", "--no-deps", "--target", site, requirement)

    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    command = (sys.executable, "-m", "workbook_builder")
    run(*command, "build", "--set", "trials=0", "-o", "b.xlsx", **elsewhere)
    assert (tmp_path / "b.xlsx").read_bytes() == built(trials=0).read_bytes()
    assert run(*command, "check", "b.xlsx", **elsewhere).startswith("PASS")
    for package, folder in (("workbook_builder",) * 2, ("workbook_builder_templates", "templates")):
        shipped, kept = (
            {p.relative_to(root) for p in root.rglob("*.*") if "__pycache__" not in p.parts}
            for root in (site / package, clone / folder)
        )
        assert shipped == kept
