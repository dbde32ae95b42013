"""What is known at each place of a document, and its displays as steps to check."""
