"""The Grade dock: judge the fits of a study by eye, and correct them."""
