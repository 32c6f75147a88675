"""Each workflow's solution steps, and what its checks imply (`checks`)."""
