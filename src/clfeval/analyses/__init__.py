"""A module or folder for each analysis: from a backend to a result that the report can show."""
