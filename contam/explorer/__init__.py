"""The local web app of `contam serve`."""
