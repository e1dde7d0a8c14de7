"""Presets, overrides and plug-ins: from what a user asks for to plain values."""
