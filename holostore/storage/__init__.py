"""All of holostore's SQL. Functions take an open connection, and leave transactions to their callers."""
