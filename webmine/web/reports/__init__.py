"""The files that are written for people to read: report, digest and handout."""
