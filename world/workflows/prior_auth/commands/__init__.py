"""The commands of the workflow `prior-auth`, and the jobs in which the other side answers them."""
