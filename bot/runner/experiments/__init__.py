"""One module for each question that is settled by running something."""
