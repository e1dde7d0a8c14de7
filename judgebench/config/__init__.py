"""Turns what a user asks for into plain values, through presets, overrides and plug-ins."""
