"""Exact polyhedra, linear programs and groups. Nothing here knows of losses."""
