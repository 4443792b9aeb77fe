"""Making and marking a class of 200, against LibreOffice only recalculating the same files."""

from pathlib import Path

import openpyxl

from benchmarks.timing import OURS, Timing, compare, peer, timed

STUDENTS = 200


def run(folder: Path) -> None:
    roster, pack, returned = folder / "roster.csv", folder / "class", folder / "returned"
    roster.write_text("id\n" + "".join(f"s{number:03}\n" for number in range(STUDENTS)))
    made = timed(*OURS, "teach", "--roster", roster, "-o", pack, runs=1)
    returned.mkdir()
    for key in (pack / "keys").iterdir():
        _in_their_own_words(key, returned / key.name)
    marked = timed(*OURS, "grade", returned, "--keys", pack / "keys", runs=1)

    def recalculating(files: Path) -> float:
        return timed(*peer("with_libreoffice.py", folder, *sorted(files.iterdir())), runs=1).seconds

    both = Timing(recalculating(pack / "students") + recalculating(pack / "keys"))
    compare(f"teach: {STUDENTS} exercises and keys", made, {"LibreOffice, recalculating": both})
    theirs = Timing(recalculating(returned))
    compare(f"grade: {STUDENTS} submissions", marked, {"LibreOffice, recalculating": theirs})


def _in_their_own_words(key: Path, submission: Path) -> None:
    """No answer is spelt as the key's, so that every one has to be tried on other numbers."""
    book = openpyxl.load_workbook(key)
    del book["Worked Answers"]
    for sheet in book:
        for prompted in sheet.data_validations.dataValidation:
            for area in prompted.sqref.ranges if prompted.prompt else ():
                for row, column in area.cells:
                    sheet.cell(row, column).value = f"=({sheet.cell(row, column).value[1:]})"
    book.save(submission)
