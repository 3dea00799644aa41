"""The implementation of qo. Importing it lets Python find the Hy modules inside."""

import hy  # noqa: F401
