"""Puts model back ends and the reply cache, behind one interface."""
