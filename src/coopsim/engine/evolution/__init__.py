"""Who is replaced by whose child: fitness, the update rule's turns, and births."""
