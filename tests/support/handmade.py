"""A CLV workbook as someone else would lay it out, with room for the classic mistakes."""

import openpyxl

MAP = """
model = "paper"
[inputs]
bg_gamma = "Model!B1"
bg_delta = "Model!B2"
discount_rate = "Model!B3"
net_cash_flow = "Model!B4"
[outputs]
expected_clv = "Summary!C4"
expected_rlv = "Summary!C5"
"""
RIGHT = {
    "retention": "=($B$2+A{n}-1)/($B$1+$B$2+A{n}-1)",
    "survival": "=C{above}*B{n}",
    "discount": "=(1+$B$3)^-A{n}",
    "clv": "=Model!B4*SUMPRODUCT(Model!C7:C{last},Model!D7:D{last})",
    "rlv": "=Model!B4*SUMPRODUCT(Model!C12:C{last},Model!D12:D{last})/Model!C11/Model!D12",
}


def handmade(path, periods=230, **formulas):
    formulas = RIGHT | formulas
    book = openpyxl.Workbook()
    model, summary = book.active, book.create_sheet("Summary")
    model.title = "Model"
    for row in ("Gamma", 0.76), ("Delta", 1.286), ("Discount rate:", 0.1), ("Annual margin", 100):
        model.append(row)
    model.append([])
    model.append(["t", "Retention", "Survival", "Discount factor"])
    for t, n in enumerate(range(7, 7 + periods)):
        row = [formulas[k].format(n=n, above=n - 1) for k in ("retention", "survival", "discount")]
        model.append([t, *row] if t else [0, None, 1, row[-1]])
    for row, label, key in (4, "Customer lifetime value", "clv"), (5, "Residual value", "rlv"):
        summary.cell(row, 2, label)
        summary.cell(row, 3, formulas[key].format(last=6 + periods))
    book.save(path)
    return path
