"""The EHR's screens for appeals: the denials queue, its accounts, and dispute letters."""
