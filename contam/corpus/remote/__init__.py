"""Files at URLs: requests that are tried again, ranges of bytes, and fetching ahead of the reader."""
