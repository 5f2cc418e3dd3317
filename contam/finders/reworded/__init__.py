"""Find items whose rare words, names and numbers stand together in other wording."""
