"""Piecewise-linear expressions and conditions, and exact search over them. Nothing here knows of losses."""
