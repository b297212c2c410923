"""Campaigns: count the edges that an input takes, and say what it was compared with."""
