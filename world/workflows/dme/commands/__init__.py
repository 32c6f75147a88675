"""The commands of the workflow `dme`, and the jobs in which the other side answers them."""
