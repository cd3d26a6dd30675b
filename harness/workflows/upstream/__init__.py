"""`upstream`: what the windows of all vendors say together about the history that they share."""
