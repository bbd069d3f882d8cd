"""Recognizing what a sheet's headers and cells mean: columns, results and times."""
