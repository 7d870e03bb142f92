"""Ezaki and others (2016): moody conditional cooperation from reinforcement alone."""
