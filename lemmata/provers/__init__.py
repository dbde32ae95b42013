"""Decides one claim, with the provers that are outside the kernel."""
