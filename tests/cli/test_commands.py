import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support import programs
from tests.support.editing import Package
from workbook_builder.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_the_main_job(run):
    assert "$362.21" in run("build").stdout
    result = run("check", "output/distribution_of_CLV_contractual.xlsx", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["findings"]) == (0, "pass", [])
    assert report["formula_cells"] > 1_326_000 > report["recalculated"] > 15_000


def test_init_edit_build(run):
    assert run("templates").stdout.count("paper ") == 1
    assert run("init", "paper").exit_code == 0
    spec = Path("paper.toml")
    spec.write_text(spec.read_text().replace("net_cash_flow = 100", "net_cash_flow = 200"))
    assert run("init", "paper").exit_code == 2
    assert "$724.41" in run("build", spec, "--set", "trials=0").stdout
    assert Path("output/paper.xlsx").exists()


def test_a_wrong_workbook_exits_with_1(run, small):
    Package(small).set("Calculating E(CLV)", "D8", "D7").save(small)
    result = run("check", small)
    assert result.exit_code == 1
    assert "'Calculating E(CLV)'!D8" in result.stdout
    assert "formula expected: =D7*C8" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("build --set discount_rate=10", '0.10 or "10%"'),
        ("build --set trials", "KEY=VALUE"),
        ("build papr", "Did you mean paper?"),
        ("build missing.toml", "Cannot read"),
        ("check missing.xlsx", "Cannot read"),
        ("check .", "Cannot read"),
        ("check b.xlsx --engine libreoffice", "Install it"),
        ("check b.xlsx --engine excel", "Choose from"),
        ("check b.xlsx --scenarios -1", "out of range"),
    ],
)
def test_bad_input_exits_with_2(run, words, message):
    result = run(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_help_does_not_load_numpy():
    code = "import sys, workbook_builder.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_output_survives_a_narrow_encoding(tmp_path):
    command = [sys.executable, "-m", "workbook_builder", "build", "--set", "trials=0"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"362.21" in subprocess.check_output(command, cwd=tmp_path, env=narrow)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal(built):
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "workbook_builder", "check", built()]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment
    ) as p:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(reader, 1000)
        p.kill()
    os.close(reader)
    assert b"Reading" in shown or b"Recalculating" in shown


def test_the_bytes_do_not_depend_on_the_number_of_threads(tmp_path):
    data = ("--data", programs.ROOT / "examples" / "cohorts.csv", "--period", "month")
    for threads in "12":
        command = [
            sys.executable,
            "-m",
            "workbook_builder",
            "build",
            *data,
            "-o",
            f"{threads}.xlsx",
        ]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert (tmp_path / "1.xlsx").read_bytes() == (tmp_path / "2.xlsx").read_bytes()
