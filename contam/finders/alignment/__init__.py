"""The compiled half of the scan: seeds, anchors, alignment and what tokens are worth. It knows nothing of items."""
