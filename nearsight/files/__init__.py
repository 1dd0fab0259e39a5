"""People's files as they are: pictures, folders, archives and spreadsheets."""
