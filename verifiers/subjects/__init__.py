"""Subjects: the kinds of record that a check can be about, such as `claim`. `registry` lists them all."""
