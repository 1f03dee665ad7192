"""The Hermes memory provider. Only this package imports Hermes."""
