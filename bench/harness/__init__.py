"""Times programs, compares their outputs and reports against the targets."""
