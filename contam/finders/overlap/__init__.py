"""The search for copies of items: what is sought, and what makes a copy a leak."""
