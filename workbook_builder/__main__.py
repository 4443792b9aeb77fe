from workbook_builder.cli import main

main(prog_name="workbook-builder")
