"""The commands of the workflow `clinical`, and the jobs in which the other side answers them."""
