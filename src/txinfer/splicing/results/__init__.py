"""What a fit is written as: tables, BSEEJ's CSV and the report."""
