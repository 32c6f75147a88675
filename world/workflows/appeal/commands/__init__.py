"""The commands of the workflow `appeal`, and the jobs in which the other side answers them."""
