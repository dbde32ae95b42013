"""The notes on Graph Group Discrimination and Deep Graph Infomax, re-derived."""
