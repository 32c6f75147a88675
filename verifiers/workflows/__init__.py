"""What can be checked in each workflow (`subjects`), its `guards`, and its `harms`."""
