"""The first sheet: what this is, the answers, the master check, the contents and the key."""

from workbook_builder.layout import (
    GENERAL,
    VERDICT,
    Cell,
    Chart,
    Headline,
    Layout,
    Panel,
    Role,
    Sheet,
    quoted,
)
from workbook_builder.layout.parts import Look
from workbook_builder.sheets.checks import checks
from workbook_builder.sheets.draft import Draft

_KEY: dict[Look, str] = {
    "input": "Yours to change (blue, in a box)",
    "fixed": "Fixed when the workbook was built",
    "body": "A formula",
    "helper": "A formula that only serves others (italic)",
    "result": "A result (bold)",
}


class Overview:
    """Make it after every other sheet; it puts itself first."""

    def __init__(self, draft: Draft, title: str, credit: str) -> None:
        every_check = checks(draft)
        self.draft, self.title = draft, title
        self.sheet = Sheet("Overview", "")
        self.headlines: list[Headline] = []
        self.panel: Panel = self.sheet.panel("A1")
        self.panel.title(title)
        self.panel.note(credit, width=130)
        self.panel.skip()
        verdict = self.panel.line(
            "All checks pass", VERDICT, f"{every_check}", every_check.value, name="all_checks_pass"
        )
        self.headlines.append(Headline("All checks pass", verdict, GENERAL))
        self.sheet.verdicts.append(verdict.place.area)
        self.panel.remark(verdict, "If FALSE, the Checks sheet says what to do")

    def section(self, title: str) -> None:
        self.panel.skip()
        line = self.panel.next_line
        self.panel.heading(title, "")
        self.sheet.text(line._replace(column=3), "", "header_left")

    def given(self, label: str, number: str, cell: Cell, remark: str = "From Inputs") -> None:
        self.panel.remark(self.panel.line(label, number, f"{cell}", cell.value), remark)

    def answer(self, label: str, number: str, cell: Cell, remark: str) -> Cell:
        shown = self.panel.line(label, number, f"{cell}", cell.value, look="result")
        self.panel.remark(shown, remark)
        self.headlines.append(Headline(label, shown, number))
        return shown

    def answer_if(
        self, condition: Cell, labels: tuple[str, str], number: str, cell: Cell, remark: str
    ) -> None:
        """An answer that earns the first label only while `condition` holds."""
        line = self.panel.skip()
        label = self.sheet.cell(
            line,
            GENERAL,
            f"IF({condition},{quoted(labels[0])},{quoted(labels[1])})",
            labels[not condition.value],
            look="label",
        )
        shown = self.panel.beside(label, number, f"{cell}", cell.value, look="result")
        self.panel.remark(shown, remark)
        self.headlines.append(Headline(label.value, shown, number))

    def finish(self, *charts: Chart) -> Layout:
        self.section("Contents")
        for sheet in self.draft.sheets:
            line = self.panel.skip()
            target = sheet.place("A1")
            self.sheet.add(line.area, Role.TEXT, GENERAL, sheet.name, look="link", link=target)
            self.sheet.text(line._replace(column=2), sheet.summary, "note")
        self.section("Key")
        for look, meaning in _KEY.items():
            line = self.panel.skip()
            self.sheet.text(line, meaning)
            self.sheet.text(
                line._replace(column=2), "Formula" if look == "body" else look.title(), look
            )
        side = self.sheet.panel("E4")
        for chart in charts:
            side.chart(chart)
        return Layout(self.title, [self.sheet, *self.draft.sheets], self.headlines)
