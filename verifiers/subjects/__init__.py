"""Subjects: the kinds of record that a check can speak of, such as `claim`. `registry` lists them all."""
