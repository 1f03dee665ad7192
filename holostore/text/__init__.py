"""Reading text. Everything here is pure: no store and no clock."""
