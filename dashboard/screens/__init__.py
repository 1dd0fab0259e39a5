"""A folder for each page, with a script of the same name and the page's sections."""
