from workbook_builder.cli import run

run()
