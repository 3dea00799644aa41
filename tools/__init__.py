"""What builds and checks qo. Importing it lets coverage.py find its plugin, which is in Hy."""

import hy  # noqa: F401
