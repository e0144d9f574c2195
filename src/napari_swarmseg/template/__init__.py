"""The Template dock: trace a structure, train its templates, adjust them and try them."""
