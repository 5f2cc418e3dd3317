"""Count terms, and pairs of terms."""
