"""Write their_model.xlsx: a hand-made CLV workbook, with one classic mistake, to practise on."""

import xlsxwriter

with xlsxwriter.Workbook("their_model.xlsx") as book:
    sheet = book.add_worksheet("Model")
    sheet.write_column("A1", ["Gamma", "Delta", "Discount rate", "Annual margin"])
    sheet.write_column("B1", [0.76, 1.286, 0.1, 100])
    sheet.write_row("D1", ["Lifetime value", "=B4*NPV(B3,C7:C306)"])
    sheet.write_row("A6", ["t", "Retention", "Survival"])
    sheet.write_row("A7", [0, None, 1])
    for t, row in enumerate(range(8, 307), 1):
        retention = f"=($B$2+A{row}-1)/($B$1+$B$2+A{row}-1)"
        sheet.write_row(f"A{row}", [t, retention, f"=C{row - 1}*B{row}"])
