"""Results files in; reports on scores and on scaling out."""
