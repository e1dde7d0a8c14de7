"""marked.xlsx: the user's own workbook, with the marks beside its cases."""
