"""The one grader: the probability that a passage answers a question, or explains a topic."""
